// Plotly figures, updated in place.

const latest = new WeakMap();

function plotly(address) {
  window.playthroughPlotly ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: address });
    script.onload = () => resolve(window.Plotly);
    // With the server away there is no chart, and the next one asks again.
    script.onerror = () => {
      window.playthroughPlotly = undefined;
      resolve(undefined);
    };
    document.head.append(script);
  });
  return window.playthroughPlotly;
}

function themed(layout, plot) {
  const style = getComputedStyle(plot);
  const line = "rgba(128, 136, 155, 0.22)";
  const axis = { gridcolor: line, zerolinecolor: "rgba(128, 136, 155, 0.6)" };
  return {
    ...layout,
    width: plot.clientWidth,
    font: { family: style.fontFamily, color: style.color, size: 12 },
    paper_bgcolor: "rgba(0, 0, 0, 0)",
    plot_bgcolor: "rgba(0, 0, 0, 0)",
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
}

async function draw(plot) {
  const Plotly = await plotly(latest.get(plot).library);
  if (!Plotly) return;
  // The words of a step are painted first, and of several quick steps only the last is drawn.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const { figure } = latest.get(plot);
  if (!figure) return Plotly.purge(plot);
  const layout = themed(figure.layout, plot);
  const drawing = JSON.stringify([figure.data, layout]);
  if (!plot.isConnected || !plot.clientWidth || drawing === plot.drawing) return;
  plot.drawing = drawing;
  const [traces, fresh] = JSON.parse(drawing);
  await Plotly.react(plot, traces, fresh, { displayModeBar: false, staticPlot: fresh.hovermode === false });
  plot.removeAllListeners?.("plotly_click");
  plot.on?.("plotly_click", followPoint);
}

// A point's `customdata` is the address that it leads to.
function followPoint({ points: [{ customdata }] }) {
  if (!customdata) return;
  history.pushState({}, "", customdata);
  dispatchEvent(new PopStateEvent("popstate"));
}

// With no figure yet, this only loads Plotly, so that the first one is quick too.
function showChart(plot, chart) {
  if (!latest.has(plot)) new ResizeObserver(() => draw(plot)).observe(plot);
  latest.set(plot, chart);
  plot.style.height = `${chart.figure?.layout.height ?? 0}px`;
  plot.role = "img";
  plot.ariaLabel = chart.description;
  if (!chart.figure) plot.drawing = undefined;
  return draw(plot);
}
