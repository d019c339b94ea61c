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
    pushedAt = 0;
    history.pushState({}, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
  };

  // `st.switch_page` makes two history entries, the first with the old page and the new query, and
  // a change of several parameters makes one for each. They are merged, so that Back returns to
  // where the visitor was.
  const pushState = history.pushState.bind(history);
  let pushedAt = 0;
  history.pushState = (state, title, address) => {
    const url = new URL(address, location.href);
    const isSamePage = url.pathname === location.pathname;
    const within = url.search === location.search ? 1000 : isSamePage ? 100 : 0;
    const isSameMove = Date.now() - pushedAt < within;
    pushedAt = isSamePage ? Date.now() : 0;
    if (isSameMove) history.replaceState(state, title, address);
    else pushState(state, title, address);
  };

  document.addEventListener("click", ignoreSecondClick, true);
  document.addEventListener("click", followLink);
}
