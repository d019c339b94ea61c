// On a stage nothing may need scrolling, so a pane's content is as large as will fit.

const FITTED_PANES = ".pt-message, .pt-office-pane, .pt-office-list, .pt-details, .pt-result-slide";
const [SMALLEST_FIT, LARGEST_FIT] = [0.5, 1.25];
const CROWDED_BELOW = 0.85;
const FIT_HALVINGS = 6;

/**
 * Returns the scale that it took.
 * @param {HTMLElement} pane
 */
function fitPane(pane) {
  /** @param {number} scale */
  const fitsAt = (scale) => {
    pane.style.setProperty("--pt-fit", String(scale));
    return pane.scrollHeight <= pane.clientHeight && pane.scrollWidth <= pane.clientWidth;
  };
  const largest = pane.matches(".pt-stage > .pt-details") ? 1 : LARGEST_FIT;
  if (fitsAt(largest)) return largest;
  let [low, high] = [SMALLEST_FIT, largest];
  for (let count = 0; count < FIT_HALVINGS; count++) {
    const middle = (low + high) / 2;
    if (fitsAt(middle)) low = middle;
    else high = middle;
  }
  fitsAt(low);
  return low;
}

/** @param {HTMLElement} stage */
export function fitStage(stage) {
  for (const pane of stage.querySelectorAll(FITTED_PANES)) {
    if (!(pane instanceof HTMLElement)) continue;
    // A long text first takes the room of what stands around it.
    pane.classList.remove("pt-crowded");
    if (fitPane(pane) >= CROWDED_BELOW) continue;
    pane.classList.add("pt-crowded");
    fitPane(pane);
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
