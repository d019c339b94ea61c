// Marks that the server has not acknowledged. Each has its own entry in localStorage, so that they
// outlive the page and two tabs never overwrite each other's.

class Outbox {
  // Of those that hold marks in this browser.
  static names() {
    const names = Object.keys(localStorage).map((key) => key.match(/^playthrough outbox (.*) \S+$/)?.[1]);
    return new Set(names.filter(Boolean));
  }

  constructor(name) {
    this.prefix = `playthrough outbox ${name} `;
    const mine = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    this.marks = mine.sort().map((key) => JSON.parse(localStorage[key]));
    this.clock = Number(this.marks.at(-1)?.id.split("-")[0] ?? 0);
  }

  add(mark) {
    // Ids sort in the order of typing, even if the clock is put back.
    this.clock = Math.max(this.clock + 1, Date.now());
    const id = `${this.clock}-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
    this.marks.push({ ...mark, id });
    localStorage.setItem(this.prefix + id, JSON.stringify(this.marks.at(-1)));
  }

  acknowledge(count) {
    for (const { id } of this.marks.splice(0, count)) localStorage.removeItem(this.prefix + id);
  }
}
