// Steps through frames that the server has drawn ahead. The position lives in the URL.

const players = new WeakMap();
const AUTOPLAY_MS = 2000;
// More frames are asked for when the position comes this close to one that is missing.
const LOOK_AHEAD = 4;

class Player {
  constructor(root) {
    const keys = (this.keys = new Keys());
    const repeats = { repeats: true };
    this.part = (name) => root.querySelector(`.pt-${name}`);
    this.slider = element("input", { type: "range", min: 1, ariaLabel: "Step" });
    this.slider.oninput = () => this.go(Number(this.slider.value));
    this.counter = element("output", {});
    this.back = keys.button("Back", "ArrowLeft", () => this.go(this.position - 1), repeats);
    this.next = keys.button("Next", "ArrowRight", () => this.go(this.position + 1), repeats);
    this.autoplay = keys.button("Autoplay", " ", () => this.toggleAutoplay());
    this.autoplay.style.width = "8.6rem";
    this.mistake = keys.button("Next mistake", "M", () => this.goToMistake(), repeats);
    const takeOver = () => this.component.setTriggerValue("take_over", this.position);
    this.takeOver = keys.button("Take over from here", "T", takeOver, { primary: true });
    this.part("transport").append(
      this.back, this.autoplay, this.next, this.slider, this.counter, this.mistake, this.takeOver,
    );
    this.part("timeline").onclick = (event) => this.goToClickedStep(event);
  }

  update(component) {
    const previous = this.data;
    const data = (this.data = component.data);
    this.component = component;
    if (previous?.edition !== data.edition) this.frames = {};
    Object.assign(this.frames, data.frames);
    this.askedFor = undefined;

    this.slider.max = data.last;
    this.mistake.disabled = !data.mistakes.length;
    this.mistake.lastChild.textContent = data.mistakes.length ? "Next mistake" : "No mistakes";
    this.takeOver.disabled = Boolean(data.obstacle);
    this.takeOver.title = data.obstacle ?? "Play this step yourself. This episode stays as it is.";
    showChart(this.part("plot"), data.chart);

    const same = previous?.episode === data.episode;
    if (!same) this.pause();
    const following = same && data.steps > previous.steps && this.position >= previous.steps;
    if (following) this.go(data.steps);
    else this.followUrl();
  }

  followUrl = () => {
    const query = new URLSearchParams(location.search);
    if (query.get("episode") === this.data.episode) this.go(parseInt(query.get("step")) || 1);
  };

  go(wanted) {
    const { last } = this.data;
    const position = (this.position = Math.min(Math.max(wanted, 1), last));
    this.slider.value = position;
    this.counter.textContent = `step ${position} of ${last}`;
    this.back.disabled = position === 1;
    this.next.disabled = position === last;
    if (position === last) this.pause();
    this.showFrame();
    this.markTimeline();
    this.fetchAhead();
    const url = new URL(location.href);
    url.searchParams.set("step", position);
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  showFrame() {
    const frame = this.frames[this.position];
    this.part("stage").style.opacity = frame ? "" : 0.5;
    if (!frame) return;
    const wasOpen = this.part("raw")?.open;
    setMarkup(this.part("world"), frame.world);
    setMarkup(this.part("details"), frame.details);
    if (wasOpen) this.part("raw")?.setAttribute("open", "");
  }

  // A band over the chart, so that stepping never redraws it.
  markTimeline() {
    const { steps, chart } = this.data;
    const mark = this.part("timeline-mark");
    mark.hidden = !chart.figure || this.position > steps;
    if (mark.hidden) return;
    const { l, r, t, b } = chart.figure.layout.margin;
    const width = `(100% - ${l + r}px) / ${steps}`;
    const left = `calc(${l}px + ${width} * ${this.position - 1})`;
    Object.assign(mark.style, { left, width: `calc(${width})`, top: `${t}px`, bottom: `${b}px` });
  }

  goToClickedStep(event) {
    const { l, r, b } = this.data.chart.figure.layout.margin;
    const box = this.part("timeline").getBoundingClientRect();
    const share = (event.clientX - box.left - l) / (box.width - l - r);
    if (event.clientY < box.bottom - b) this.go(Math.ceil(share * this.data.steps));
  }

  fetchAhead() {
    if (this.askedFor !== undefined && Math.abs(this.askedFor - this.position) <= LOOK_AHEAD) return;
    const first = Math.max(this.position - LOOK_AHEAD, 1);
    const last = Math.min(this.position + LOOK_AHEAD, this.data.last);
    for (let position = first; position <= last; position++) {
      if (this.frames[position]) continue;
      this.askedFor = this.position;
      return this.component.setTriggerValue("frames_near", this.position);
    }
  }

  goToMistake() {
    const { mistakes } = this.data;
    this.go(mistakes.find((step) => step > this.position) ?? mistakes[0]);
  }

  toggleAutoplay() {
    if (this.timer) return this.pause();
    this.timer = setInterval(() => {
      if (this.slider.isConnected) this.go(this.position + 1);
      else this.pause();
    }, AUTOPLAY_MS);
    this.autoplay.lastChild.textContent = "Pause";
    if (this.position === this.data.last) this.go(1);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = undefined;
    this.autoplay.lastChild.textContent = "Autoplay";
  }
}

export default function (component) {
  const root = component.parentElement;
  if (!players.has(root)) players.set(root, new Player(root));
  const player = players.get(root);
  player.update(component);
  const stopListening = player.keys.listen();
  window.addEventListener("popstate", player.followUrl);
  return () => {
    stopListening();
    window.removeEventListener("popstate", player.followUrl);
  };
}
