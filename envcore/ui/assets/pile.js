// The items that one person has done and has in hand, and what they have typed for each.

const UNDO_DEPTH = 200;
const BLANK = { status: "open", answers: {}, ambiguous: false, note: "", saw_suggestion: false, seconds: 0 };

class Pile {
  constructor(name) {
    this.outbox = new Outbox(name);
    this.storageKey = `playthrough pile ${name}`;
    const kept = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "{}");
    this.marks = new Map(kept.drafts);
    this.history = kept.history ?? [];
    this.order = [];
    this.at = undefined;
  }

  mark(key = this.at) {
    return this.marks.get(key) ?? { ...BLANK, key };
  }

  isOpen = (key) => this.mark(key).status === "open";

  // `hand` is the server's word, which is older than whatever is still in the outbox.
  receive(earlier, hand, drafts) {
    for (const mark of earlier) this.marks.set(mark.key, { ...BLANK, ...mark });
    const unsent = new Set();
    for (const { id, ...mark } of this.outbox.marks) {
      unsent.add(mark.key);
      if (!this.order.includes(mark.key)) this.marks.set(mark.key, mark);
    }
    // One that was skipped and has been dealt again.
    for (const key of hand) {
      if (!this.isOpen(key) && !unsent.has(key)) this.marks.delete(key);
    }
    // Those that have come back for a new field, with the answers that were given.
    for (const draft of drafts) {
      if (!this.marks.has(draft.key)) this.marks.set(draft.key, { ...BLANK, ...draft });
    }
    const stays = (key) => !this.isOpen(key) || key === this.at || unsent.has(key) || hand.includes(key);
    this.order = [...new Set([...earlier.map((mark) => mark.key), ...this.order.filter(stays), ...unsent, ...hand])];
    this.at ??= this.order.find(this.isOpen);
  }

  change(changes) {
    const before = this.mark();
    this.history = [...this.history.slice(-UNDO_DEPTH), before];
    this.put({ ...before, ...changes });
  }

  undo() {
    const before = this.history.pop();
    if (!before) return;
    if (!this.order.includes(before.key)) this.order.push(before.key);
    this.at = before.key;
    this.put(before);
  }

  put(mark) {
    if (mark.status !== "open" || !this.isOpen(mark.key)) this.outbox.add({ ...mark, revises: !this.isOpen(mark.key) });
    this.marks.set(mark.key, mark);
  }

  advance() {
    const later = this.order.slice(this.order.indexOf(this.at) + 1);
    this.at = later.find(this.isOpen) ?? this.order.find(this.isOpen);
  }

  move(by) {
    const position = this.at === undefined ? this.order.length : this.order.indexOf(this.at);
    this.at = this.order[Math.max(position + by, 0)] ?? this.order.find(this.isOpen);
  }

  near(reach) {
    const position = this.at === undefined ? this.order.length : this.order.indexOf(this.at);
    return this.order.slice(Math.max(position - reach, 0), position + reach);
  }

  remember() {
    const drafts = [...this.marks].filter(([key]) => this.isOpen(key));
    sessionStorage.setItem(this.storageKey, JSON.stringify({ drafts, history: this.history }));
  }
}
