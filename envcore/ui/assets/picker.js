// A field with too many values for single keys: type to filter, and Enter to choose.

import { ValueSearch } from "./value_search.js";

/** @import { Choice } from "./value_search.js" */
/** @typedef {{ field: string, title: string, options: Choice[] }} TypedRow */

// Drawing a thousand rows would take longer than the next item may.
const ROWS_AT_ONCE = 13;
const EXAMPLES_SHOWN = 2;

export class Picker {
  /** @type {Choice[]} */
  found = [];
  /** @type {{ root: HTMLElement, code: Text, label: Text }[]} */
  rows = [];
  at = -1;
  // Until then, Backspace is not one deletion too many, and may undo.
  hasTyped = false;
  isScrolled = false;
  emailText = "";

  /**
   * @param {TypedRow} row
   * @param {(value: string) => void} choose
   */
  constructor(row, choose) {
    this.field = row.field;
    this.choose = choose;
    this.choices = new Map(row.options.map((choice) => [choice.value, choice]));
    this.search = new ValueSearch(row.options);
    const id = `pt-values-${row.field}`;
    this.input = element("input", {
      className: "pt-input",
      role: "combobox",
      ariaLabel: row.title,
      autocomplete: "off",
      spellcheck: false,
      maxLength: 120,
      placeholder: `Type to find one of ${row.options.length.toLocaleString("en")}`,
    });
    this.input.setAttribute("aria-controls", id);
    this.input.oninput = () => {
      this.hasTyped = true;
      this.filter();
    };
    this.chosen = element("span", { className: "pt-chip pt-accent pt-clipped" });
    this.suggested = element("span", { className: "pt-chip pt-warn pt-clipped" });
    this.list = element("div", { id, className: "pt-values", role: "listbox", ariaLabel: row.title, tabIndex: -1 });
    this.list.onscroll = () => {
      const { scrollTop, clientHeight, scrollHeight } = this.list;
      this.isScrolled = scrollTop > 0;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.drawMore();
    };
    this.about = element("div", { className: "pt-about-value" });
    this.panel = element("div", { className: "pt-value-panel" }, this.list, this.about);
    const line = element("div", { className: "pt-row" }, this.input, this.chosen, this.suggested);
    this.root = element("div", { className: "pt-picker" }, line, this.panel);
    this.filter();
  }

  /**
   * @param {string | undefined} value
   * @param {string | undefined} suggestion
   * @param {boolean} isOpen
   */
  show(value, suggestion, isOpen) {
    /** @param {string} name */
    const label = (name) => this.choices.get(name)?.label ?? name;
    this.chosen.textContent = value ? `✓ ${label(value)}` : "";
    this.suggested.textContent = suggestion ? `Suggested: ${label(suggestion)}` : "";
    this.panel.hidden = !isOpen;
    this.input.ariaExpanded = String(isOpen);
  }

  clear() {
    this.hasTyped = false;
    if (!this.input.value && this.at < 0) return;
    this.input.value = "";
    this.filter();
  }

  /**
   * With nothing typed, nothing is marked, so a stray Enter gives no label.
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key was one of its own.
   */
  press({ key }) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (by) this.mark(Math.min(Math.max(this.at + by, 0), this.found.length - 1), true);
    else if (key === "Enter" && this.at >= 0) this.take(this.found[this.at]);
    else return key === "Enter" && Boolean(this.input.value);
    return true;
  }

  /** @param {Choice} choice */
  take(choice) {
    this.clear();
    this.choose(choice.value);
  }

  filter() {
    this.found = this.search.find(this.input.value);
    this.drawRows(0, ROWS_AT_ONCE);
    // Setting it lays the whole page out at once.
    if (this.isScrolled) this.list.scrollTop = 0;
    this.mark(this.input.value.trim() && this.found.length ? 0 : -1);
  }

  drawMore() {
    this.drawRows(this.rows.length, this.rows.length + ROWS_AT_ONCE);
  }

  /**
   * Rows are kept and given new text, because styling new ones is the slow part.
   * @param {number} start
   * @param {number} end
   */
  drawRows(start, end) {
    const count = Math.min(end, this.found.length);
    while (this.rows.length > count) this.rows.pop()?.root.remove();
    for (let n = start; n < count; n++) {
      this.rows[n] ??= this.addRow(n);
      this.rows[n].code.data = this.found[n].code;
      this.rows[n].label.data = this.found[n].label;
    }
  }

  /** @param {number} n */
  addRow(n) {
    const [code, label] = [new Text(), new Text()];
    const root = element(
      "div",
      { id: `${this.list.id}-${n}`, role: "option", ariaSelected: "false" },
      element("kbd", { ariaHidden: "true" }, code),
      element("span", { className: "pt-clipped" }, label),
    );
    root.onmousedown = (event) => event.preventDefault();
    root.onclick = (event) => event.detail <= 1 && this.take(this.found[n]);
    // Only looks: a resting mouse must not change what Enter chooses.
    root.onmousemove = () => this.describe(this.found[n]);
    root.onmouseleave = () => this.describe(this.found[this.at]);
    this.list.append(root);
    return { root, code, label };
  }

  /**
   * @param {number} at
   * @param {boolean} scrolls
   */
  mark(at, scrolls = false) {
    this.list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    this.at = at;
    if (at >= this.list.children.length) this.drawMore();
    const row = this.list.children[at];
    row?.setAttribute("aria-selected", "true");
    if (scrolls) row?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", row?.id ?? "");
    this.describe(this.found[at]);
  }

  /** @param {Choice | undefined} choice */
  describe(choice) {
    if (!choice) {
      const how = "Type part of a name, or the letters beside it, and press Enter. ↑ and ↓ move.";
      const text = this.found.length ? how : "No value matches. Try fewer letters.";
      this.about.replaceChildren(element("div", { className: "pt-quiet" }, text));
      return;
    }
    // An example may be the very email that is being labelled.
    const examples = choice.examples.filter((text) => text !== this.emailText);
    this.about.replaceChildren(
      element("b", {}, choice.label),
      element("div", {}, choice.description),
      ...examples.slice(0, EXAMPLES_SHOWN).map((text) => element("q", { className: "pt-quiet", dir: "auto" }, text)),
    );
  }
}
