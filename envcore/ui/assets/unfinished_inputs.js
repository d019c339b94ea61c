// Streamlit drops half a date, or text that was typed in a list but not chosen, when its input loses
// the focus. A press that took the focus would then send something else than the form had shown.

const DATE_OR_TIME = ".stDateInput, .stTimeInput, .stDateTimeInput";

/**
 * What is left to do in the input that has the focus, if anything.
 * @param {string} lastTyped
 */
function leftToDo(lastTyped) {
  const input = document.activeElement;
  const label = input?.closest(".stElementContainer")?.querySelector("label")?.textContent;
  const parts = [...(input?.closest(DATE_OR_TIME)?.querySelectorAll('[role="spinbutton"]') ?? [])];
  const emptyCount = parts.filter((part) => part.hasAttribute("data-placeholder")).length;
  if (emptyCount > 0 && emptyCount < parts.length) return `Fill in the rest of “${label}”.`;
  const isSearching = input instanceof HTMLInputElement && input.ariaExpanded === "true";
  return isSearching && lastTyped && input.value === lastTyped ? `Choose from the list in “${label}”.` : null;
}

/**
 * Such a press does nothing but say so, beside its button.
 * @param {(event: Event) => HTMLElement | undefined} buttonAt
 * @param {AbortSignal} signal
 */
export function refuseWhileUnfinished(buttonAt, signal) {
  const notice = element("div", { className: "pt-notice pt-bad", role: "alert" });
  let lastTyped = "";
  /** @param {Event} event */
  const onPress = (event) => {
    const button = buttonAt(event);
    const problem = button && leftToDo(lastTyped);
    // The notice comes and goes only at the end of a press, since it may move the button.
    if (event.type === "click") notice.remove();
    if (!problem) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    if (event.type !== "click") return;
    notice.textContent = problem;
    button.closest(".stHorizontalBlock")?.append(notice);
  };
  /** @param {Event} event */
  const onTyping = ({ target }) => {
    lastTyped = target instanceof HTMLInputElement ? target.value : "";
  };
  const options = { capture: true, signal };
  for (const type of ["pointerdown", "mousedown", "click"]) window.addEventListener(type, onPress, options);
  window.addEventListener("input", onTyping, options);
}
