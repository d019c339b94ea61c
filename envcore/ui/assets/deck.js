// The deck holds the next items in the browser, so that no key waits for the server.

const MARKS_A_CALL = 100;
const CARDS_KEPT_NEAR = 8;
const SUGGESTED_AHEAD = 3;
// Long enough for the next item to be painted first.
const FRAME_MS = 20;
const RETRY_MS = 700;
const TIMEOUT_MS = 20000;
const PROGRESS_MS = 1500;
// How often a deck that has run out asks whether an item has come back.
const IDLE_MS = 15000;
// How often a deck whose answers are refused asks whether that still holds.
const REFUSED_MS = 3000;
const REFUSALS = [401, 403, 409];

class Deck {
  constructor(data, name) {
    this.data = data;
    this.settles = data.caller.role === "settle";
    this.pile = new Pile(name);
    this.cards = new Map();
    this.view = new DeckView(this);
    this.isFirst = true;
    window.addEventListener("keydown", (event) => this.view.root.isConnected && this.view.keys.handle(event), true);
    // Someone else may have signed in from another tab.
    window.addEventListener("focus", () => this.syncIn(0));
  }

  // By address too, because Streamlit may take the page down to draw it again.
  get isOnShow() {
    const isHere = this.view.root.isConnected || this.address === location.href;
    return isHere && window.playthroughDeck === this;
  }

  get card() {
    return this.cards.get(this.pile.at);
  }

  get rows() {
    return this.card?.rows ?? this.data.rows;
  }

  answers() {
    return { ...this.card?.given, ...this.pile.mark().answers };
  }

  isComplete() {
    const answers = this.answers();
    return this.pile.mark().ambiguous || this.rows.every((row) => answers[row.field]);
  }

  // A key answers only for an item that is on show.
  press(command) {
    const [name] = command;
    const isIdle = !this.card && (this.isFirst || (name !== "undo" && name !== "move"));
    if (this.refusal && name !== "move") return;
    this.problem = isIdle && !this.isFinished ? "No item was on show, so that key did nothing." : undefined;
    if (!isIdle) this.run(command);
    this.refresh();
  }

  run([name, ...given]) {
    const { pile } = this;
    const mark = pile.mark();
    switch (name) {
      case "choose":
        return this.choose({ [given[0]]: given[1] });
      case "pick": {
        const { at } = pile;
        this.choose({ [given[0]]: given[1] });
        // It ends in Enter, so it confirms too.
        const confirms = pile.at === at && pile.isOpen(at) && this.rows.every((row) => this.answers()[row.field]);
        return confirms && this.run(["confirm"]);
      }
      case "accept":
        return this.card.suggestion && this.choose(this.suggested());
      case "confirm":
        if (mark.status === "open") return this.isComplete() && this.finish({ answers: this.answers() });
        return (pile.at = pile.order.find(pile.isOpen));
      case "skip":
        pile.change({ status: "skipped", answers: {}, ambiguous: false, ...this.seen() });
        return pile.advance();
      case "flag": {
        const isEmptied = mark.ambiguous && this.rows.some((row) => !mark.answers[row.field]);
        const reopens = isEmptied || mark.status === "skipped";
        return pile.change({ ambiguous: !mark.ambiguous, ...(reopens && { status: "open" }) });
      }
      case "note":
        return pile.change({ note: given[0] });
      case "tool": {
        const wanted = this.card.tools[given[0]];
        this.view.askForId(given[0], wanted);
        return wanted.suggested && this.lookUp(given[0], wanted.suggested);
      }
      case "move":
        return pile.move(given[0]);
      case "undo":
        return pile.undo();
    }
  }

  suggested() {
    return Object.fromEntries(this.rows.map(({ field }) => [field, this.card.suggestion.action[field]]));
  }

  choose(chosen) {
    const [before, { status }] = [this.answers(), this.pile.mark()];
    const answers = { ...before, ...chosen };
    const isWhole = (some) => this.rows.every((row) => some[row.field]);
    if (status !== "done") {
      // A lead starts with some rows filled in, so only Enter can tell that they have finished.
      if (isWhole(answers) && !isWhole(before) && !this.settles) this.finish({ answers });
      else this.pile.change({ answers, status: "open" });
    } else if (JSON.stringify(answers) !== JSON.stringify(before)) {
      this.pile.change({ answers, ...this.seen() });
    }
  }

  seen() {
    const { suggestion, edition } = this.card;
    return { saw_suggestion: this.pile.mark().saw_suggestion || Boolean(suggestion), edition };
  }

  finish(changes) {
    const seconds = Math.round(performance.now() - this.shownAt) / 1000;
    this.pile.change({ ...changes, ...this.seen(), seconds, status: "done" });
    this.pile.advance();
    this.shownAt = performance.now();
  }

  // After any change: draw, and only then do the slower things.
  refresh() {
    const { pile } = this;
    if (this.shown !== this.card) [this.shown, this.shownAt] = [this.card, performance.now()];
    this.view.draw();
    pile.remember();
    const hasNews = pile.outbox.marks.length || this.missingCards().length;
    if (!this.outage && !this.refusal && hasNews) this.syncIn(FRAME_MS);
    if (this.data.suggests && !this.refusal) this.fetchSuggestions();
  }

  missingCards() {
    return this.pile.near(CARDS_KEPT_NEAR).filter((key) => !this.cards.has(key));
  }

  async call(operation, fields) {
    const body = JSON.stringify({ ...this.data.caller, ...fields });
    const options = { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const away = () => Promise.reject(new Error("The server does not answer."));
    const response = await fetch(`${this.data.address}/${operation}`, options).catch(away);
    const reply = await response.json().catch(away);
    if (!response.ok) throw Object.assign(new Error(reply.detail), { isRefusal: REFUSALS.includes(response.status) });
    return reply;
  }

  syncIn(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sync(), milliseconds);
  }

  // One call at a time, so that marks arrive in the order in which they were typed.
  async sync() {
    const { pile, cards } = this;
    if (this.isSyncing || (!this.isOnShow && !pile.outbox.marks.length)) return;
    this.isSyncing = true;
    const wasRefused = Boolean(this.refusal);
    const marks = wasRefused ? [] : pile.outbox.marks.slice(0, MARKS_A_CALL);
    const wants = this.missingCards();
    const leaves = this.isLeaving || !this.isOnShow;
    const editions = Object.fromEntries([...cards].map(([key, card]) => [key, card.edition]));
    try {
      // What was done earlier is asked for once, when everything has been handed in or refused.
      const is_first = this.isFirst && (wasRefused || marks.length === pile.outbox.marks.length);
      const known = { has: [...cards.keys()], editions, layout_version: this.data.layoutVersion };
      const reply = await this.call("sync", { marks, is_first, wants, leaves, ...known });
      pile.outbox.acknowledge(marks.length);
      [this.outage, this.refusal] = [undefined, reply.refusal];
      if (marks.length) this.hasSaved = !reply.problems.length;
      this.problem = reply.problems[0] ?? this.problem;
      if (leaves && this.isLeaving && (this.refusal || !pile.outbox.marks.length)) return location.assign("label");
      if (!leaves && (is_first || !this.isFirst)) this.receive(reply, wants);
      if (this.isLeaving) this.syncIn(0);
      else if (this.refusal) this.syncIn(this.missingCards().length ? RETRY_MS : REFUSED_MS);
    } catch (error) {
      if (error.isRefusal) [this.outage, this.refusal] = [undefined, error.message];
      else this.outage = error.message;
      if (this.isLeaving && wasRefused) return location.assign("label");
      this.syncIn(error.isRefusal && wasRefused ? REFUSED_MS : RETRY_MS);
    }
    this.isSyncing = false;
    this.refresh();
  }

  // What others typed in this browser and could not send goes in under their own names.
  async handInForOthers() {
    const { project, role, who } = this.data.caller;
    for (const name of Outbox.names()) {
      const [caller, outbox] = [JSON.parse(name), new Outbox(name)];
      if (caller.project !== project || caller.role !== role || caller.who === who) continue;
      try {
        while (outbox.marks.length) {
          const marks = outbox.marks.slice(0, MARKS_A_CALL);
          const { problems } = await this.call("hand_in", { ...caller, marks });
          outbox.acknowledge(marks.length);
          if (problems.length) this.problem = `Of the answers that ${caller.who} left here: ${problems[0]}`;
        }
      } catch (error) {
        this.problem = `This browser keeps ${outbox.marks.length} unsent by ${caller.who}. ${error.message}`;
      }
      this.view.draw();
    }
  }

  receive({ earlier, hand, drafts, layout, cards: fresh }, wanted) {
    const { pile, cards } = this;
    if (this.isFirst) this.handInForOthers();
    this.isFirst = false;
    Object.assign(this.data, layout);
    for (const [key, card] of Object.entries(fresh)) cards.set(key, card);
    pile.order = pile.order.filter((key) => cards.has(key) || !wanted.includes(key));
    pile.receive(earlier, hand, drafts);
    const near = pile.near(CARDS_KEPT_NEAR);
    for (const key of cards.keys()) {
      if (!pile.isOpen(key) && !near.includes(key)) cards.delete(key);
    }
    this.isFinished = !pile.order.some(pile.isOpen) && !pile.outbox.marks.length;
    if (this.isFinished) {
      this.progress &&= { ...this.progress, ending: "" };
      this.syncIn(IDLE_MS);
    }
    this.fetchProgress();
  }

  // Counting takes longer than claiming, so it is asked for apart, and less often.
  fetchProgress() {
    if (this.progressTimer && !this.isFinished) return;
    clearTimeout(this.progressTimer);
    this.progressTimer = setTimeout(async () => {
      this.progressTimer = undefined;
      this.progress = await this.call("progress").catch(() => this.progress);
      this.view.draw();
    }, this.progress && !this.isFinished ? PROGRESS_MS : 0);
  }

  fetchSuggestions() {
    const coming = [this.pile.at, ...this.pile.order.filter(this.pile.isOpen)];
    for (const key of coming.slice(0, SUGGESTED_AHEAD + 1)) {
      const card = this.cards.get(key);
      if (!card || card.asked) continue;
      card.asked = this.call("suggest", { key })
        .then((suggestion) => (card.suggestion = suggestion))
        .catch((error) => (card.suggestionError = `No suggestion: ${error.message}`))
        .then(() => this.view.draw());
    }
  }

  async lookUp(tool, tool_input) {
    const { card } = this;
    try {
      const { markup } = await this.call("look_up", { key: this.pile.at, tool, tool_input });
      card.found = { ...card.found, [tool]: markup };
      this.view.pane.scrollTop = 0;
    } catch (error) {
      this.problem = error.message;
    }
    this.view.draw();
  }

  // Through `sync`, so that no call that is still under way deals the items again.
  leave() {
    this.isLeaving = true;
    this.syncIn(0);
  }

  async bringBack() {
    await this.call("bring_back").catch((error) => (this.problem = error.message));
    this.syncIn(0);
  }
}

export default function ({ parentElement, data }) {
  const name = JSON.stringify(data.caller);
  const decks = (window.playthroughDecks ??= new Map());
  if (!decks.has(name)) decks.set(name, new Deck(data, name));
  const deck = (window.playthroughDeck = decks.get(name));
  Object.assign(deck, { data, address: location.href });
  const home = parentElement.querySelector(".pt-deck-home");
  if (home.firstChild !== deck.view.root) home.replaceChildren(deck.view.root);
  deck.refresh();
  deck.syncIn(0);
}
