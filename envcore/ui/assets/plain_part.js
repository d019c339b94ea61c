// A part with nothing to work but, at most, one button.

import { Part } from "./part.js";

/** @param {import("./part.js").PartComponent} component */
export default function (component) {
  const part = new Part(component);
  part.root.onclick = (event) => {
    // The second click of a double click would be a second step.
    if (/** @type {HTMLElement} */ (event.target).closest("button") && event.detail < 2) part.play({});
  };
  return part.listen();
}
