export default function ({ parentElement, data }) {
  showChart(parentElement.querySelector(".pt-plot"), data);
}
