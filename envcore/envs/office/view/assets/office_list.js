// The office's lists. A click on a row asks the server to open it, which is a step.

/**
 * @param {{
 *   parentElement: HTMLElement,
 *   data: { markup: string, step: number },
 *   setTriggerValue: (name: string, value: object) => void,
 * }} component
 */
export default function ({ parentElement, data, setTriggerValue }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector(".pt-world"));
  const list = () => root.querySelector(".pt-office-list");
  const [top, rows] = [list()?.scrollTop ?? 0, list()?.firstElementChild?.textContent];
  if (root.dataset.step !== String(data.step)) {
    root.dataset.step = String(data.step);
    root.innerHTML = data.markup;
    // Opening something leaves the list where it was.
    if (list()?.firstElementChild?.textContent === rows) list()?.scrollTo({ top });
  }
  root.onclick = (event) => {
    const row = /** @type {HTMLElement} */ (event.target).closest("[data-open]");
    // The second click of a double click would be a second step.
    if (row && event.detail < 2) {
      setTriggerValue("open", { id: row.getAttribute("data-open"), step: data.step });
    }
  };
}
