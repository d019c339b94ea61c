// A part of a world. A gesture on one is posted as a move, and the reply repaints them all.

const PARTS_EVENT = "playthrough-parts";

/**
 * @typedef {{ episode: string, step: number, markup: string }} Shown
 * @typedef {{
 *   parentElement: HTMLElement,
 *   data: Shown & { key: string, address: string | null },
 *   setTriggerValue: (name: string, value: unknown) => void,
 * }} PartComponent
 */

/** @type {WeakMap<HTMLElement, Shown>} */
const partsShown = new WeakMap();

/**
 * Gives the board after the move, which is painted by then. Without one, only a rerun can say what happened.
 * @param {string} address
 * @param {{ episode: string, step: number, part: string, action: object }} move
 */
export async function postGesture(address, move) {
  const board = await postMove(address, move);
  // Nothing here tries again, so from now on it is Streamlit's connection that counts.
  if (board === null) tellConnection("back");
  if (board) window.dispatchEvent(new CustomEvent(PARTS_EVENT, { detail: board }));
  return board;
}

/**
 * Streamlit's own controls follow by a rerun, which must not hold back the painting.
 * @param {() => void} askForRerun
 */
export function afterPainting(askForRerun) {
  requestAnimationFrame(() => setTimeout(askForRerun));
}

export class Part {
  /**
   * @param {PartComponent} component
   * @param {(root: HTMLElement, markup: string) => void} paint
   */
  constructor(component, paint = setMarkup) {
    this.component = component;
    this.paint = paint;
    this.root = /** @type {HTMLElement} */ (component.parentElement.querySelector(".pt-world"));
    this.show(component.data);
  }

  /** @param {Shown} content */
  show(content) {
    if (isBehind(content, partsShown.get(this.root))) return;
    partsShown.set(this.root, content);
    this.paint(this.root, content.markup);
  }

  /** @param {object} gesture */
  async play(gesture) {
    const { data, setTriggerValue } = this.component;
    const { episode, step } = partsShown.get(this.root) ?? data;
    const move = { episode, step, part: data.key, action: gesture };
    const board = data.address && (await postGesture(data.address, move));
    // A move names its step, so it applies once even if it is sent both ways.
    if (!board) return setTriggerValue("gesture", move);
    afterPainting(() => setTriggerValue("moved", board.step));
  }

  // Returns the function that stops listening.
  listen() {
    /** @param {Event} event */
    const onMove = (event) => {
      const { episode, step, markups } = /** @type {CustomEvent} */ (event).detail;
      const { data } = this.component;
      if (episode === data.episode && data.key in markups) this.show({ episode, step, markup: markups[data.key] });
    };
    window.addEventListener(PARTS_EVENT, onMove);
    return () => window.removeEventListener(PARTS_EVENT, onMove);
  }
}
