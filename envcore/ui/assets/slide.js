// One slide of markup, fitted to the screen.

import { fitStage, keepFitted } from "./stage_fit.js";

/** @param {{ parentElement: HTMLElement, data: string }} component */
export default function ({ parentElement, data }) {
  const slide = parentElement.querySelector(".pt-slide");
  if (!(slide instanceof HTMLElement)) return undefined;
  setMarkup(slide, data);
  fitStage(slide);
  return keepFitted(slide);
}
