// The timeline as plain SVG: Plotly would add five megabytes to every file.
function showChart(plot, { figure }) {
  if (!figure) return;
  const { margin, height, xaxis } = figure.layout;
  const [bars, line] = [figure.data.slice(0, -1), figure.data.at(-1)];
  const reach = new Map();
  const boxes = bars.flatMap(({ x, y, width, marker }) => x.map((step, n) => {
    const side = `${step} ${y[n] < 0}`;
    const from = reach.get(side) ?? 0;
    reach.set(side, from + y[n]);
    return { step, width, from, to: from + y[n], fill: marker.color };
  }));
  const values = [0, 0.01, ...reach.values(), ...line.y];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const across = (plot.clientWidth - margin.l - margin.r) / (xaxis.range[1] - 0.5);
  const left = (step) => margin.l + (step - 0.5) * across;
  const top = (value) => margin.t + ((high - value) / (high - low)) * (height - margin.t - margin.b);
  const shapes = boxes.map(({ step, width, from, to, fill }) =>
    `<rect x="${left(step - width / 2)}" width="${width * across}" y="${top(Math.max(from, to))}"
      height="${Math.abs(top(from) - top(to))}" fill="${fill}" opacity="${to < 0 ? 0.6 : 1}"/>`);
  const points = line.x.map((step, n) => (line.y[n] === null ? "|" : `${left(step)},${top(line.y[n])}`));
  const stretches = points.join(" ").split("|").map((part) => part.trim()).filter(Boolean).map((part) =>
    `<polyline points="${part.split(" ")[0]} ${part}" fill="none" stroke="${line.line.color}"
      stroke-width="${part.includes(" ") ? 2 : 6}" stroke-linecap="round"/>`);
  const clearOfZero = [low, high].filter((value) => Math.abs(top(value) - top(0)) > 12);
  const ticks = [0, ...clearOfZero].map((value) =>
    `<text x="0" y="${top(value) + 4}" fill="currentColor" font-size="11">${value.toFixed(2)}</text>`);
  const legend = figure.data.map(({ name, marker, line }) =>
    `<span><span class="pt-swatch" style="background:${(marker ?? line).color}"></span> ${name}</span>`);
  plot.style.height = `${height}px`;
  plot.innerHTML = `<svg height="${height - margin.b + 12}" role="img" aria-label="Rewards by step">
    <path d="M${margin.l} ${top(0)}H${plot.clientWidth}" stroke="gray"/>${shapes.join("")}${ticks.join("")}
    ${stretches.join("")}
    </svg><div class="pt-row pt-quiet">${legend.join("")}</div>`;
}

const transport = new Transport(document.querySelector("main"));
Object.assign(transport, { data: DATA, frames: DATA.frames });
transport.describe();
transport.keys.listen();
transport.go(1);
addEventListener("resize", () => transport.describe());
