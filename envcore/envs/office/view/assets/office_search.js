// The office's search box. Enter searches, which is a step.

import { Part } from "../../../../ui/assets/part.js";

/**
 * @param {HTMLElement} root
 * @param {string} markup
 */
function paint(root, markup) {
  const [before, hadFocus] = [root.querySelector("input"), root.contains(document.activeElement)];
  setMarkup(root, markup);
  const box = root.querySelector("input");
  if (box && box !== before && hadFocus) {
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }
}

/** @param {import("../../../../ui/assets/part.js").PartComponent} component */
export default function (component) {
  const part = new Part(component, paint);
  part.root.onkeydown = (event) => {
    const box = /** @type {HTMLInputElement} */ (event.target);
    if (event.key === "Escape") box.blur();
    const isNew = box.value.trim() !== box.defaultValue;
    if (event.key === "Enter" && isNew && !event.repeat && !event.isComposing) part.play({ query: box.value.trim() });
  };
  return part.listen();
}
