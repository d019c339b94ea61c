// Which of a bar's pickers has the keyboard, and which keys pass through it to the bar.

import { Picker } from "./picker.js";

/** @import { TypedRow } from "./picker.js" */
/** @typedef {Record<string, string | undefined>} Answers */

export class Pickers {
  /** @type {Picker[]} */
  all = [];
  /** @type {Picker | undefined} The one that letters go to. */
  active;
  /** @type {Picker | undefined} The one whose values are listed. */
  open;
  position = "";
  item = "";

  /** @param {Keys} keys */
  constructor(keys) {
    this.keys = keys;
    keys.intercept = (event) => this.all.length > 0 && this.intercept(event);
  }

  /**
   * @param {TypedRow} row
   * @param {(value: string) => void} choose
   */
  add(row, choose) {
    const picker = new Picker(row, (value) => {
      this.position = "";
      choose(value);
    });
    picker.input.onfocus = () => this.activate(picker);
    this.all.push(picker);
    return picker.root;
  }

  /**
   * The keyboard goes to the first field that has no answer.
   * @param {{ item: string, text: string, fields: string[], answers: Answers, suggested?: Answers }} shown
   */
  draw({ item, text, fields, answers, suggested }) {
    if (!this.all.length) return;
    const next = fields.find((field) => !answers[field]);
    const position = JSON.stringify([item, next]);
    for (const picker of this.all) picker.emailText = text;
    // What was typed while the item was on its way is meant for it.
    if (this.item && item !== this.item) for (const picker of this.all) picker.clear();
    if (position !== this.position) {
      const hasSingleKeys = fields.length > this.all.length;
      this.active = this.all.find(({ field }) => (next ? field === next : !hasSingleKeys));
    }
    [this.item, this.position] = [item, position];
    this.open = this.active ?? this.open ?? this.all[0];
    this.redraw = () => {
      for (const picker of this.all) picker.show(answers[picker.field], suggested?.[picker.field], picker === this.open);
    };
    this.redraw();
    const holder = this.all.find(({ input }) => input === document.activeElement);
    if (holder && !this.active) holder.input.blur();
    if (holder || document.activeElement === document.body) this.active?.input.focus({ preventScroll: true });
  }

  /** @param {Picker} picker */
  activate(picker) {
    this.active = this.open = picker;
    this.redraw?.();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the bar's own keys must leave it alone.
   */
  intercept(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
    const picker = this.all.find(({ input }) => input === target);
    if (picker) return this.pressIn(picker, event);
    if (!(target instanceof Element) || target.closest("input, textarea, select")) return false;
    const isLetter = key?.length === 1 && key !== " ";
    if (key === "/") event.preventDefault();
    // After a click on the email, a word must not be read as a row of commands.
    else if (!(this.active && isLetter)) return false;
    event.stopPropagation();
    (this.active ?? this.open)?.input.focus({ preventScroll: true });
    return true;
  }

  /**
   * @param {Picker} picker
   * @param {KeyboardEvent} event
   */
  pressIn(picker, event) {
    const { key, repeat } = event;
    const passes = ["Enter", "ArrowLeft", "ArrowRight", ...(picker.hasTyped ? [] : ["Backspace"])];
    if (key === "Escape") {
      this.active = undefined;
      picker.clear();
      picker.input.blur();
    } else if (!picker.press(event)) {
      if (picker.input.value || !passes.includes(key)) return true;
      const bound = this.keys.presses.get(key.toLowerCase());
      if (bound && (bound.repeats || !repeat)) bound.press();
    }
    event.preventDefault();
    return true;
  }
}
