// Steps through frames, in Replay and in the page that replays an episode offline.

const AUTOPLAY_MS = 2000;

class Transport {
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
    this.part("transport").append(this.back, this.autoplay, this.next, this.slider, this.counter, this.mistake);
    this.part("world").onclick = (event) => {
      const step = Number(event.target.closest("[data-step]")?.dataset.step);
      if (!step || step === this.position) return;
      this.clickedStep = step;
      this.go(step);
    };
    this.part("timeline").onclick = (event) => this.goToClickedStep(event);
  }

  // What follows from `data` and is the same at every position.
  describe() {
    const { last, mistakes, chart } = this.data;
    this.slider.max = last;
    this.mistake.disabled = !mistakes.length;
    this.mistake.lastChild.textContent = mistakes.length ? "Next mistake" : "No mistakes";
    showChart(this.part("plot"), chart);
  }

  go(wanted) {
    const { last } = this.data;
    const position = (this.position = Math.min(Math.max(wanted, 1), last));
    this.slider.value = position;
    this.counter.textContent = position === this.data.result ? "result" : `step ${position} of ${this.data.result ? last - 1 : last}`;
    this.back.disabled = position === 1;
    this.next.disabled = position === last;
    if (position === last) this.pause();
    this.showFrame();
    this.markTimeline();
  }

  showFrame() {
    const frame = this.frames[this.position];
    this.part("stage").style.opacity = frame ? "" : 0.5;
    if (!frame) return;
    const folds = () => [...this.part("details").querySelectorAll("summary")];
    const opened = folds().filter((fold) => fold.parentElement.open).map((fold) => fold.textContent);
    setMarkup(this.part("world"), this.data.transcript ?? frame.world);
    setMarkup(this.part("details"), frame.details);
    for (const fold of folds()) fold.parentElement.open ||= opened.includes(fold.textContent);
    this.markSpeech();
    if (this.data.presents) fitStage(this.part("stage"));
  }

  // In a conversation, the step is marked and brought into view, unless it was just clicked.
  markSpeech() {
    const pane = this.part("transcript");
    const marked = pane?.querySelector("[aria-current]");
    const speech = pane?.querySelector(`[data-step="${Math.min(this.position, this.data.steps)}"]`);
    if (!speech || speech === marked) return;
    marked?.removeAttribute("aria-current");
    speech.ariaCurrent = "step";
    const room = Math.max(pane.clientHeight - speech.offsetHeight, 0);
    if (this.clickedStep !== this.position) pane.scrollTop = speech.offsetTop - room * 0.6 - 8;
    this.clickedStep = undefined;
  }

  get slots() {
    return this.data.chart.figure.layout.xaxis.range[1] - 0.5;
  }

  // A band over the chart, so that stepping never redraws it.
  markTimeline() {
    const { steps, chart } = this.data;
    const mark = this.part("timeline-mark");
    mark.hidden = !chart.figure || this.position > steps;
    if (mark.hidden) return;
    const { l, r, t, b } = chart.figure.layout.margin;
    const width = `(100% - ${l + r}px) / ${this.slots}`;
    const left = `calc(${l}px + ${width} * ${this.position - 1})`;
    Object.assign(mark.style, { left, width: `max(2px, ${width})`, top: `${t}px`, bottom: `${b}px` });
  }

  goToClickedStep(event) {
    if (!this.data.chart.figure) return;
    const { l, r, b } = this.data.chart.figure.layout.margin;
    const box = this.part("timeline").getBoundingClientRect();
    const share = (event.clientX - box.left - l) / (box.width - l - r);
    if (event.clientY < box.bottom - b) this.go(Math.ceil(share * this.slots));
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
    }, this.data.presents ? 2 * AUTOPLAY_MS : AUTOPLAY_MS);
    this.autoplay.lastChild.textContent = "Pause";
    if (this.position === this.data.last) this.go(1);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = undefined;
    this.autoplay.lastChild.textContent = "Autoplay";
  }
}
