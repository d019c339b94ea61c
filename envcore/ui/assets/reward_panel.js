const INPUTS = ["keydown", "pointerdown"];

export default function ({ parentElement, data, setStateValue }) {
  const panel = parentElement.querySelector(".pt-stack");
  const [above, plot, below] = panel.children;
  const show = (content) => {
    if (isBehind(content, panel.shown)) return;
    panel.shown = content;
    setMarkup(above, content.above);
    setMarkup(below, content.below);
    return showChart(plot, content.chart);
  };
  // The rerun would hold the chart back, so it waits, unless the player acts first.
  const catchUp = () => {
    if (!panel.isAhead) return;
    panel.isAhead = false;
    setStateValue("shown", [panel.shown.episode, panel.shown.step]);
  };
  const onMove = async (event) => {
    panel.isAhead = true;
    await show(event.detail);
    requestAnimationFrame(() => setTimeout(catchUp));
  };
  show(data);
  const listening = new AbortController();
  const { signal } = listening;
  window.addEventListener(REWARD_EVENT, onMove, { signal });
  for (const input of INPUTS) window.addEventListener(input, catchUp, { signal, capture: true });
  return () => listening.abort();
}
