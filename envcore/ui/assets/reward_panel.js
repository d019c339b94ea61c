export default function ({ parentElement, data }) {
  const [above, plot, below] = parentElement.querySelector(".pt-stack").children;
  setMarkup(above, data.above);
  setMarkup(below, data.below);
  showChart(plot, data.chart);
}
