if (!window.playthroughListening) {
  window.playthroughListening = true;
  const TOP_BAR = 'a[data-testid="stTopNavLink"]';
  let guarded = false;

  // A step is often redrawn between the two clicks of a double click, so the server alone would
  // take the second for a new step.
  const ignoreSecondClick = (event) => {
    if (!event.isTrusted) return;
    if (event.detail <= 1) {
      guarded = Boolean(event.target.closest('[class*="st-key-once-"]'));
    } else if (guarded) {
      event.stopPropagation();
      event.preventDefault();
    }
  };

  // Our links change page without a reload, which would lose the session. So does the top bar's
  // link to the page on show, which Streamlit ignores even where the address has a query.
  const followLink = (event) => {
    const inTopBar = event.target.closest(TOP_BAR);
    const leadsOut = inTopBar?.pathname === location.pathname && location.search;
    const link = leadsOut ? inTopBar : event.target.closest("a.pt-link");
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

  // Streamlit remembers the theme only for the path that was loaded first.
  const themeKey = (path) => `stActiveTheme-${path}-v2`;
  const loadedAs = themeKey(new URL(performance.getEntriesByType("navigation")[0].name).pathname);
  let theme = localStorage.getItem(loadedAs);
  const shareTheme = () => {
    const chosen = localStorage.getItem(loadedAs);
    if (!chosen || chosen === theme) return;
    theme = chosen;
    for (const { pathname } of document.querySelectorAll(TOP_BAR)) localStorage.setItem(themeKey(pathname), theme);
  };

  const leavePresenting = (event) => event.key === "Escape" && document.querySelector("a.pt-presenting")?.click();

  // A select box keeps the focus after a choice, and would take the keys that play.
  const releaseSelectBox = (event) => {
    const hasChosen = event.type === "click" ? event.target.closest('[role="option"]') : ["Enter", "Escape"].includes(event.key);
    if (!hasChosen || document.querySelector(".stDialog")) return;
    const box = document.querySelector(':is(.st-key-agent, .st-key-zone-switch) [aria-expanded="true"]');
    if (box) setTimeout(() => box.blur(), 50);
  };

  // Streamlit's shortcuts listen on the document, and do not know every kind of input.
  const keepKeysInDialog = (event) => {
    if (event.key?.length === 1 && document.querySelector(".stDialog")) event.stopPropagation();
  };

  for (const choosing of ["click", "keydown"]) document.addEventListener(choosing, releaseSelectBox, true);
  document.documentElement.addEventListener("keydown", keepKeysInDialog);
  for (const leaving of ["blur", "pagehide"]) window.addEventListener(leaving, shareTheme);
  document.addEventListener("keydown", leavePresenting);
  document.addEventListener("click", ignoreSecondClick, true);
  document.addEventListener("click", followLink);
}
