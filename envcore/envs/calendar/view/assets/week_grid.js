// Gestures on the week grid. It reports days and minutes; the server knows the zones.

const grids = new WeakMap();
const SNAP = 15;
const DAY = 24 * 60;
// A press that moves less than this many pixels is a click.
const CLICK_SLOP = 5;

const clock = (minutes) =>
  [Math.floor(minutes / 60), minutes % 60].map((n) => String(n).padStart(2, "0")).join(":");

class WeekGrid {
  constructor(root) {
    this.root = root;
    root.classList.add("pt-playable");
    root.onpointerdown = (event) => this.press(event);
    root.onpointermove = (event) => this.drag(event);
    root.onpointerup = (event) => this.release(event);
    root.onpointercancel = () => this.end();
    // A panel is gone before the second click of a double click on its button, which lands here.
    root.onmousedown = (event) => {
      if (event.detail > 1) this.end();
    };
    // All-day events, and the keyboard.
    root.onclick = (event) => {
      const target = event.target.closest(".pt-event");
      if (target && (!event.detail || !target.closest(".pt-day"))) this.open(target);
    };
    root.onkeydown = (event) => event.key === "Escape" && this.end();
  }

  minuteAt(column, event) {
    const box = column.getBoundingClientRect();
    return Math.min(Math.max(((event.clientY - box.top) / box.height) * DAY, 0), DAY - 1);
  }

  press(event) {
    const column = event.target.closest(".pt-day");
    if (!column || event.button) return;
    const target = event.target.closest(".pt-event");
    this.gesture = { column, target, at: this.minuteAt(column, event), x: event.x, y: event.y };
    this.root.setPointerCapture(event.pointerId);
  }

  // Where the new or the moved event would lie.
  placement(event) {
    const { column, target, at, moved } = this.gesture;
    const now = this.minuteAt(column, event);
    if (!target) {
      const from = Math.floor(Math.min(at, now) / SNAP) * SNAP;
      const to = Math.ceil(Math.max(at, now) / SNAP) * SNAP;
      return { column, from, minutes: moved ? Math.max(to - from, SNAP) : 30 };
    }
    const columns = [...this.root.querySelectorAll(".pt-day")];
    const under = columns.findLast((day) => day.getBoundingClientRect().left <= event.clientX);
    const top = Number(target.dataset.from);
    const from = Math.round((top + now - at) / SNAP) * SNAP;
    const stays = (under ?? columns[0]) === column && Math.abs(from - top) < 1;
    return { column: under ?? columns[0], from, minutes: Number(target.dataset.minutes), stays };
  }

  drag(event) {
    const gesture = this.gesture;
    if (!gesture) return;
    gesture.moved ||= Math.hypot(event.x - gesture.x, event.y - gesture.y) > CLICK_SLOP;
    if (!gesture.moved) return;
    const { column, from, minutes } = this.placement(event);
    const [start, top] = [((from % DAY) + DAY) % DAY, Math.max(from, 0)];
    this.outline ??= element("div", { className: "pt-outline" });
    this.outline.textContent = `${clock(start)}–${clock((start + minutes) % DAY)}`;
    this.outline.style.top = `${(top / DAY) * 100}%`;
    this.outline.style.height = `${((from + minutes - top) / DAY) * 100}%`;
    column.append(this.outline);
  }

  release(event) {
    if (!this.gesture) return;
    const { target, moved } = this.gesture;
    const { column, from, minutes, stays } = this.placement(event);
    const place = { day: column.dataset.day, from, minutes };
    this.end();
    if (!target) return this.send("create", place);
    if (!moved) return this.open(target);
    const { calendar, event: id } = target.dataset;
    if (!stays) this.part.play({ ...place, calendar, event: id });
  }

  open(target) {
    this.send("open", { calendar: target.dataset.calendar, event: target.dataset.event });
  }

  end() {
    this.gesture = undefined;
    this.outline?.remove();
  }
}

export default function (component) {
  const part = new Part(component);
  if (!grids.has(part.root)) grids.set(part.root, new WeekGrid(part.root));
  Object.assign(grids.get(part.root), { part, send: component.setTriggerValue });
  return part.listen();
}
