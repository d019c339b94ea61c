export default function ({ parentElement, data, setStateValue }) {
  const panel = parentElement.querySelector(".pt-stack");
  const [above, below] = panel.children;
  const show = (content) => {
    panel.shown = content;
    setMarkup(above, content.above);
    setMarkup(below, content.below);
  };
  // A rerun that a move overtook has drawn the rest of the page for an earlier step.
  if (isBehind(data, panel.shown)) setStateValue("ahead", [data.episode, panel.shown.step]);
  else show(data);
  const onMove = (event) => isBehind(event.detail, panel.shown) || show(event.detail);
  window.addEventListener(REWARD_EVENT, onMove);
  return () => window.removeEventListener(REWARD_EVENT, onMove);
}
