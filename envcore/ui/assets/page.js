if (!window.playthroughListening) {
  window.playthroughListening = true;
  let guarded = false;

  // A step is often redrawn between the two clicks of a double click, so the server alone would
  // take the second for a new step.
  const ignoreSecondClick = (event) => {
    if (event.detail <= 1) {
      guarded = Boolean(event.target.closest('[class*="st-key-once-"]'));
    } else if (guarded) {
      event.stopPropagation();
      event.preventDefault();
    }
  };

  // Our links change page without a reload, which would lose the session.
  const followLink = (event) => {
    const link = event.target.closest("a.pt-link");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
  };

  document.addEventListener("click", ignoreSecondClick, true);
  document.addEventListener("click", followLink);
}
