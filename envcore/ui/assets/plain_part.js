// A part with nothing to work but, at most, one button. Its value, if any, is the gesture as JSON.

import { Part } from "./part.js";

/**
 * @param {HTMLElement} root
 * @param {string} markup
 */
function paint(root, markup) {
  const hadFocus = root.contains(document.activeElement);
  setMarkup(root, markup);
  if (hadFocus) root.querySelector("button")?.focus({ preventScroll: true });
}

/** @param {import("./part.js").PartComponent} component */
export default function (component) {
  const part = new Part(component, paint);
  part.root.onclick = (event) => {
    const button = /** @type {HTMLElement} */ (event.target).closest("button");
    // The second click of a double click would be a second step.
    if (button && event.detail < 2) part.play(JSON.parse(button.value || "{}"));
  };
  // So would each repeat of a held Enter.
  part.root.onkeydown = (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  };
  return part.listen();
}
