// A part with nothing to work but, at most, one button. Its value, if any, is the gesture as JSON.

import { Part } from "./part.js";

/** @param {import("./part.js").PartComponent} component */
export default function (component) {
  const part = new Part(component);
  part.root.onclick = (event) => {
    const button = /** @type {HTMLElement} */ (event.target).closest("button");
    // The second click of a double click would be a second step.
    if (button && event.detail < 2) part.play(JSON.parse(button.value || "{}"));
  };
  return part.listen();
}
