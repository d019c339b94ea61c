// The office's lists. A click on a row asks the server to open it, which is a step.

import { Part } from "../../../../ui/assets/part.js";

/**
 * @param {HTMLElement} root
 * @param {string} markup
 */
function paint(root, markup) {
  const list = () => root.querySelector(".pt-office-list");
  const [top, rows] = [list()?.scrollTop ?? 0, list()?.firstElementChild?.textContent];
  setMarkup(root, markup);
  // Opening something leaves the list where it was.
  if (list()?.firstElementChild?.textContent === rows) list()?.scrollTo({ top });
}

/** @param {import("../../../../ui/assets/part.js").PartComponent} component */
export default function (component) {
  const part = new Part(component, paint);
  part.root.onclick = (event) => {
    const row = /** @type {HTMLElement} */ (event.target).closest("[data-open]");
    // The second click of a double click would be a second step.
    if (row && event.detail < 2) part.play({ id: row.getAttribute("data-open") });
  };
  return part.listen();
}
