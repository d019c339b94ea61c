// Draws the deck. Every key goes to `deck.press` as a command.

const div = (className, ...children) => element("div", { className }, ...children);
const spoken = (value) => value.replaceAll("_", " ");

class DeckView {
  constructor(deck) {
    this.deck = deck;
    this.keys = new Keys();
    this.progress = element("span", { className: "pt-quiet" });
    this.meter = div("");
    this.status = element("span", { role: "status" });
    this.item = div("");
    this.found = div("");
    this.pane = element("div", { className: "pt-message", tabIndex: 0 }, this.found, this.item);
    this.aside = div("pt-aside");
    this.bar = div("pt-bar");
    this.hint = element("div", { className: "pt-quiet pt-clipped pt-hint" });
    this.problem = element("div", { className: "pt-notice pt-warn", role: "alert" });
    const leave = this.keys.button("Stop for now", null, () => deck.leave());
    Object.assign(leave, { hidden: deck.settles, title: "Hands the items that you hold back to the queue." });
    window.addEventListener("pagehide", () => document.activeElement === this.note && this.note.onchange());
    this.root = div(
      `pt-deck pt-${deck.data.caller.role}-deck`,
      div("pt-deck-head", div("pt-meter", this.meter), this.progress, this.status, leave),
      this.problem,
      div("pt-card", this.pane, this.aside),
      this.bar,
      this.hint,
    );
  }

  button(label, key, command, options) {
    return this.keys.button(label, key, () => this.deck.press(command), options);
  }

  build(rows) {
    const { data, settles } = this.deck;
    this.keys.presses.clear();
    this.options = [];
    this.pickers = new Pickers(this.keys);
    const line = (title, ...controls) => [
      div("pt-field", title),
      element("div", { className: "pt-row", role: "group", ariaLabel: title }, ...controls),
    ];
    const cells = rows.flatMap((row) => {
      const { field, title, options } = row;
      if (row.isTyped) return [div("pt-field pt-typed-field", title), this.pickers.add(row, (value) => this.deck.press(["pick", field, value]))];
      const buttons = options.map(({ label, key, value }) => {
        const button = this.button(label, key, ["choose", field, value]);
        Object.assign(button.dataset, { field, value });
        return button;
      });
      this.options.push(...buttons);
      return line(title, ...buttons);
    });
    this.toolInput = this.input("Id to look up", 200, (text) => this.deck.lookUp(this.tool, text));
    this.note = this.input("Note", data.noteLength, () => {});
    this.note.onchange = () => this.deck.press(["note", this.note.value]);
    const tools = data.tools.map(({ label, key, value }) => this.button(label, key, ["tool", value]));
    const writeNote = this.keys.button("Note", "N", () => this.note.focus());
    cells.push(...line(tools.length ? "Look up" : "", ...tools, this.toolInput, writeNote, this.note));

    this.flag = this.button("Ambiguous", "U", ["flag"]);
    this.flag.hidden = this.flag.disabled = settles;
    this.accept = this.button("Take the suggestion", "Y", ["accept"]);
    this.confirm = this.button("Confirm", "Enter", ["confirm"], { primary: true });
    cells.push(...line(
      "",
      this.button("Undo", "Backspace", ["undo"]),
      this.button("Back", "ArrowLeft", ["move", -1], { repeats: true }),
      this.button("Next", "ArrowRight", ["move", 1], { repeats: true }),
      this.button(settles ? "Leave out" : "Skip", "K", ["skip"]),
      this.flag, this.accept, this.confirm,
    ));
    for (const [key, top] of [["ArrowDown", 80], ["ArrowUp", -80]]) {
      this.keys.button("", key, () => this.pane.scrollBy({ top }), { repeats: true });
    }
    this.bar.replaceChildren(...cells);
    this.root.style.cssText = data.room;
  }

  input(label, maxLength, enter) {
    const input = element("input", { className: "pt-input", ariaLabel: label, maxLength });
    input.onkeydown = (event) => {
      if (event.key === "Enter") enter(input.value);
      if (event.key === "Enter" || event.key === "Escape") input.blur();
    };
    return input;
  }

  askForId(tool, { input, suggested }) {
    this.tool = tool;
    Object.assign(this.toolInput, { hidden: false, value: suggested, placeholder: spoken(input) });
    if (!suggested) this.toolInput.focus();
  }

  draw() {
    const { deck } = this;
    const { card, rows } = deck;
    const mark = deck.pile.mark();
    if (this.rows !== rows && JSON.stringify(this.rows) !== JSON.stringify(rows)) this.build(rows);
    this.rows = rows;
    const key = card ? mark.key : "";
    const isAnotherItem = this.root.dataset.item !== key;
    if (isAnotherItem) {
      this.root.dataset.item = key;
      this.toolInput.hidden = true;
    }
    if (card) setMarkup(this.item, card.markup);
    else this.drawEmpty();
    setMarkup(this.found, Object.values(card?.found ?? {}).join(""));
    setMarkup(this.aside, card?.aside ?? "");

    const answers = deck.answers();
    const suggested = card?.suggestion?.action;
    for (const button of this.options) {
      const { field, value } = button.dataset;
      button.ariaPressed = String(answers[field] === value);
      button.classList.toggle("pt-suggested", suggested?.[field] === value);
    }
    const fields = rows.map((row) => row.field);
    this.pickers.draw({ item: key, text: card?.text ?? "", fields, answers, suggested });
    this.flag.ariaPressed = String(mark.ambiguous);
    this.accept.hidden = !suggested;
    this.confirm.hidden = !card || (mark.status === "open" && !deck.isComplete());
    this.confirm.lastChild.textContent = mark.status === "open" ? "Confirm" : "Carry on";
    if (document.activeElement !== this.note) this.note.value = mark.note;
    this.hint.textContent = this.hintFor(mark);
    this.drawStatus();
    // Last, because it lays the page out, and any later change would do so again.
    if (isAnotherItem) this.pane.scrollTop = 0;
  }

  drawEmpty() {
    const { progress, isFinished, isFirst, refusal } = this.deck;
    const waiting = refusal && !isFirst ? "Press ← to see your answers." : "Waiting for the next item…";
    const text = isFinished ? (progress?.ending ?? "") : waiting;
    const parts = [div(`pt-notice pt-${isFinished ? "good" : "neutral"}`, text)];
    if (isFinished && progress?.skipped) {
      const label = `Bring back the ${progress.skipped} that I skipped`;
      parts.push(this.keys.button(label, null, () => this.deck.bringBack()));
    }
    this.item.markup = undefined;
    this.item.replaceChildren(div("pt-stack pt-ending", ...parts));
  }

  hintFor(mark) {
    const { pile, cards, card } = this.deck;
    const isTyped = this.pickers.all.length > 0;
    if (card && mark.status === "done" && !this.deck.refusal) return `You have done this one. ${isTyped ? "Another choice" : "A key"} changes it at once.`;
    if (card && mark.status === "skipped" && !this.deck.refusal) return "You passed over this one. You can still answer.";
    if (card?.suggestionError) return card.suggestionError;
    const last = pile.mark(pile.history.findLast(({ key }) => !pile.isOpen(key))?.key ?? null);
    const how = this.deck.settles ? "Choose where they differ, then press Enter." : "One key for each row, and the next item comes.";
    const typing = "While you type in the box, press Esc before a letter key. / goes back to it.";
    if (last.status === "open") return card ? (isTyped ? typing : how) : "";
    const said = Object.values(last.answers).map(spoken).join(", ");
    const title = cards.get(last.key)?.title;
    return `Last: ${last.status === "done" ? said : "skipped"}${title ? ` — ${title}` : ""}`;
  }

  drawStatus() {
    const { pile, progress, outage, refusal, problem, hasSaved } = this.deck;
    const unsent = pile.outbox.marks.length;
    let [tone, text] = hasSaved ? ["good", "✓ Saved"] : ["", ""];
    if (unsent) [tone, text] = ["neutral", `Saving ${unsent}…`];
    if (outage) [tone, text] = ["warn", unsent ? `${unsent} kept in this browser` : "Offline"];
    if (refusal && unsent) [tone, text] = ["warn", `${unsent} kept in this browser`];
    Object.assign(this.status, { textContent: text, className: tone && `pt-chip pt-${tone}` });
    const refused = refusal && (unsent ? `Not stored. ${refusal} What you answered is kept here, and sent then.` : refusal);
    this.problem.textContent = outage ? `${outage} Trying again.` : (refused ?? problem ?? "");

    const done = pile.order.slice(-60).map((key) => pile.mark(key));
    const times = done.filter((mark) => mark.status === "done" && mark.seconds).map((m) => m.seconds);
    const median = times.sort((one, other) => one - other)[times.length >> 1];
    const pace = times.length >= 3 ? ` · ${median.toFixed(1)} s an item` : "";
    this.progress.textContent = (progress?.text ?? "") + pace;
    this.meter.style.width = `${(progress?.share ?? 0) * 100}%`;
  }
}
