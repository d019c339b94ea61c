// On a stage nothing may need scrolling, so a pane's content shrinks until it fits.

const FITTED_PANES = ".pt-message, .pt-office-pane, .pt-details, .pt-result-slide";
const SMALLEST_FIT = 0.5;
const FIT_HALVINGS = 6;

/** @param {HTMLElement} pane */
function fitPane(pane) {
  /** @param {number} scale */
  const fitsAt = (scale) => {
    pane.style.setProperty("--pt-fit", String(scale));
    return pane.scrollHeight <= pane.clientHeight && pane.scrollWidth <= pane.clientWidth;
  };
  if (fitsAt(1)) return;
  let [low, high] = [SMALLEST_FIT, 1];
  for (let count = 0; count < FIT_HALVINGS; count++) {
    const middle = (low + high) / 2;
    if (fitsAt(middle)) low = middle;
    else high = middle;
  }
  fitsAt(low);
}

/** @param {HTMLElement} stage */
export function fitStage(stage) {
  for (const pane of stage.querySelectorAll(FITTED_PANES)) {
    if (pane instanceof HTMLElement) fitPane(pane);
  }
  for (const week of stage.querySelectorAll("[data-scroll]")) {
    if (week instanceof HTMLElement && week.lastElementChild instanceof HTMLElement) {
      week.scrollTop = Number(week.dataset.scroll) * week.lastElementChild.offsetHeight;
    }
  }
}

/**
 * Returns the function that stops it.
 * @param {HTMLElement} stage
 */
export function keepFitted(stage) {
  const observer = new ResizeObserver(() => fitStage(stage));
  observer.observe(stage);
  document.fonts.ready.then(() => fitStage(stage));
  return () => observer.disconnect();
}
