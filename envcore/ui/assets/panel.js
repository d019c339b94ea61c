// A side panel's button is posted as a move. If that gives no board, Streamlit gets the click.

import { FormStamps } from "./form_stamps.js";
import { afterPainting, postGesture } from "./part.js";
import { refuseWhileUnfinished } from "./unfinished_inputs.js";

/**
 * @typedef {{
 *   parentElement: HTMLElement,
 *   data: {
 *     episode: string, step: number, key: string, address: string | null,
 *     buttonPrefix: string, wasRefused: boolean,
 *   },
 *   setStateValue: (name: string, value: unknown) => void,
 *   setTriggerValue: (name: string, value: unknown) => void,
 * }} PanelComponent
 */

// Longer than the route waits for a stamp. After this, Streamlit gets the click.
const POST_PATIENCE_MS = 3000;
const USER_INPUT = ["pointerdown", "mousedown", "click", "keydown", "beforeinput"];

/** @type {WeakMap<HTMLElement, Panel>} */
const panels = new WeakMap();

// Returns the function that ends it.
function ignoreUserInput() {
  const ignoring = new AbortController();
  /** @param {Event} event */
  const ignore = (event) => {
    event.stopPropagation();
    event.preventDefault();
  };
  for (const type of USER_INPUT) window.addEventListener(type, ignore, { capture: true, signal: ignoring.signal });
  return () => ignoring.abort();
}

class Panel {
  listening = new AbortController();
  /** @type {"ready" | "posting" | "passing the click on"} */
  state = "ready";

  /** @param {PanelComponent} component */
  constructor(component) {
    this.component = component;
    const [{ address }, { signal }] = [component.data, this.listening];
    refuseWhileUnfinished((event) => this.buttonAt(event)?.button, signal);
    if (!address) return;
    const stamps = new FormStamps((stamp) => component.setStateValue("stamp", stamp), signal);
    /** @param {MouseEvent} event */
    const onClick = (event) => {
      const pressed = this.buttonAt(event);
      // The page prevents the second click of a double click.
      if (!pressed || event.defaultPrevented || this.state === "passing the click on") return;
      event.stopPropagation();
      if (this.state === "ready") this.post(address, pressed, stamps);
    };
    document.addEventListener("click", onClick, { capture: true, signal });
    // The server reads the form while the button is held.
    document.addEventListener("pointerdown", (event) => this.buttonAt(event) && stamps.current(), { signal });
  }

  /** @param {Event} event */
  buttonAt(event) {
    const prefix = `st-key-${this.component.data.buttonPrefix}`;
    const button = /** @type {Element} */ (event.target).closest("button");
    const classes = button?.closest(`[class*="${prefix}"]`)?.classList ?? [];
    const name = [...classes].find((one) => one.startsWith(prefix))?.slice(prefix.length);
    return button && name ? { button, name } : null;
  }

  /**
   * @param {string} address
   * @param {{ button: HTMLElement, name: string }} pressed
   * @param {FormStamps} stamps
   */
  async post(address, { button, name }, stamps) {
    const { episode, step, key } = this.component.data;
    this.state = "posting";
    // Streamlit may yet get the click. By then an edit would have joined it, and Escape lost it.
    const stopIgnoring = ignoreUserInput();
    button.ariaBusy = "true";
    const action = { button: name, stamp: await stamps.current() };
    const board = await Promise.race([
      postGesture(address, { episode, step, part: key, action }),
      new Promise((resolve) => setTimeout(resolve, POST_PATIENCE_MS)),
    ]);
    stopIgnoring();
    button.ariaBusy = null;
    if (board || !button.isConnected) {
      const close = button.closest(".stDialog")?.querySelector('button[aria-label="Close"]');
      /** @type {HTMLElement | undefined} */ (close)?.click();
      afterPainting(() => this.redrawPage());
    } else {
      // A move names its step, so it applies once even if it is sent both ways.
      this.state = "passing the click on";
      button.click();
      this.state = "ready";
    }
  }

  redrawPage() {
    this.component.setTriggerValue("closed", true);
  }

  onRemoved() {
    this.listening.abort();
    // After a conflict, the page behind the panel is out of date.
    if (this.component.data.wasRefused && this.state === "ready") this.redrawPage();
  }
}

/** @param {PanelComponent} component */
export default function (component) {
  const panel = panels.get(component.parentElement) ?? new Panel(component);
  panels.set(component.parentElement, panel);
  panel.component = component;
  // The cleanup also comes before each new run, which the panel outlasts.
  return () => component.parentElement.isConnected || panel.onRemoved();
}
