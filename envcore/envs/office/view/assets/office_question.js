// The office's chat box. Enter or its button asks the requester, which is a step.

import { Part } from "../../../../ui/assets/part.js";

// Until the reply, the box still holds the question that is on its way.
let isAsking = false;

/**
 * A question leaves the box only once it has been asked, so a refused one is not lost.
 * @param {HTMLElement} root
 * @param {string} markup
 */
function paint(root, markup) {
  const [before, hadFocus] = [root.querySelector("textarea"), root.contains(document.activeElement)];
  setMarkup(root, markup);
  const box = root.querySelector("textarea");
  if (!box || !before || box === before) return;
  const [typed, asked] = [before.value.trimStart(), box.dataset.asked ?? ""];
  box.value = typed.startsWith(asked) ? typed.slice(asked.length).trimStart() : before.value;
  if (hadFocus) box.focus();
}

/** @param {import("../../../../ui/assets/part.js").PartComponent} component */
export default function (component) {
  const part = new Part(component, paint);
  const ask = async () => {
    const question = part.root.querySelector("textarea")?.value.trim();
    if (!question || isAsking) return;
    isAsking = true;
    await part.play({ question });
    isAsking = false;
  };
  part.root.onclick = (event) => /** @type {HTMLElement} */ (event.target).closest("button") && ask();
  part.root.onkeydown = (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Escape") target.blur();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) ask();
  };
  return part.listen();
}
