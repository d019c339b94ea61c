// Choices are made in the browser and sent as one action, so no key waits for a rerun or is lost.

const bars = new WeakMap();
// After this long without an answer, the connection is taken to have dropped the action.
const PATIENCE_MS = 4000;
const RETRY_MS = 1000;

class DecisionBar {
  constructor(root) {
    this.root = root;
    this.chosen = {};
    this.waiting = [];
    this.sentAt = 0;
    this.keys = new Keys();
  }

  update(data) {
    const previous = this.data;
    if (isBehind(data, previous)) return;
    this.data = data;
    setMarkup(this.root.querySelector(".pt-world"), data.mailbox);
    // On a phone the list lies on its side, and shows the last email's result beside this one.
    const list = this.root.querySelector(".pt-mail-list");
    if (!data.isShift) list.scrollLeft = list.querySelector(".pt-current")?.previousElementSibling?.offsetLeft ?? 0;
    if (previous?.episode !== data.episode) {
      this.waiting = [];
      this.chosen = {};
      this.build();
    } else if (previous.step !== data.step && !this.sentAt) {
      this.chosen = {}; // Someone else took the step that these choices were for.
    }
    if (previous?.episode !== data.episode || previous.step !== data.step) {
      this.sentAt = 0;
      this.typedId = undefined;
      if (this.waiting.length) this.deliver(this.waiting.shift());
    }
    if (data.draft) {
      const { tool_input, open, wait, ...choices } = data.draft;
      this.chosen = choices;
      this.typedId = Object.values(tool_input ?? {})[0]?.toString();
    }
    this.draw();
  }

  build() {
    this.keys.presses.clear();
    this.queue = this.data.isShift ? new QueueKeys(this.root, this.keys, (action) => this.submit(action)) : undefined;
    this.names = {};
    this.options = [];
    this.pickers = new Pickers(this.keys);
    const cells = this.data.rows.flatMap((row) => {
      this.names[row.field] = element("div", { className: row.isTyped ? "pt-field pt-typed-field" : "pt-field" }, row.title);
      if (row.isTyped) return [this.names[row.field], this.pickers.add(row, (value) => this.pick(row, value))];
      const buttons = row.options.map((option) => {
        const button = this.keys.button(option.label, option.key, () => this.choose(row, option));
        Object.assign(button.dataset, { field: row.field, value: option.value });
        return button;
      });
      this.options.push(...buttons);
      const group = { className: "pt-row", role: "group", ariaLabel: row.title };
      return [this.names[row.field], element("div", group, ...buttons)];
    });
    const input = { className: "pt-input", ariaLabel: "Id to look up", maxLength: 200 };
    this.idInput = element("input", input);
    this.idInput.oninput = () => (this.typedId = this.idInput.value);
    this.idInput.onfocus = this.idInput.onblur = () => this.draw();
    this.idInput.onkeydown = (event) => {
      if (event.key === "Enter") this.lookUp();
      if (event.key === "Escape") this.idInput.blur();
    };
    this.lookUpButton = this.keys.button("Look up now", "L", () => this.lookUp());
    if (this.names.use_tool) cells.at(-1).append(this.idInput, this.lookUpButton);

    const decide = this.keys.button("Decide", "Enter", () => this.decide(), { primary: true });
    this.hint = element("span", { className: "pt-quiet", role: "status" });
    cells.push(element("div", {}), element("div", { className: "pt-row" }, decide, ...(this.queue?.buttons ?? []), this.hint));
    this.root.querySelector(".pt-bar").replaceChildren(...cells);
    this.root.querySelector(".pt-world").style.cssText = this.data.room;
  }

  draw(insist = false) {
    this.queue?.draw();
    for (const button of this.options) {
      button.ariaPressed = String(this.chosen[button.dataset.field] === button.dataset.value);
    }
    const missing = this.missing();
    for (const [field, name] of Object.entries(this.names)) {
      name.classList.toggle("pt-missing", insist && missing.includes(field));
    }
    const fields = this.data.rows.map((row) => row.field);
    // Letters that are typed while a move is on its way belong to the next email.
    const item = this.sentAt ? "" : `${this.data.step}`;
    this.pickers.draw({ item, text: "", fields, answers: this.chosen });
    const tool = this.data.tools[this.chosen.use_tool];
    this.idInput.hidden = this.lookUpButton.hidden = !tool;
    if (tool) {
      this.idInput.value = this.typedId ?? tool.suggested;
      this.idInput.placeholder = tool.input.replace("_", " ");
    }
    if (document.activeElement === this.idInput) this.hint.textContent = "Enter looks it up; Esc goes back.";
    else if (!this.data.email) this.hint.textContent = "";
    else if (missing.length) this.hint.textContent = `Still to choose: ${missing.join(", ")}.`;
    else this.hint.textContent = tool ? "The tool is used with this decision." : "";
  }

  missing() {
    const rows = this.data.rows.filter((row) => row.required && !this.chosen[row.field]);
    return rows.map((row) => row.field);
  }

  choose(row, option) {
    if (!row.required) this.typedId = undefined;
    const undoes = !row.required && this.chosen[row.field] === option.value;
    if (undoes) delete this.chosen[row.field];
    else this.chosen[row.field] = option.value;
    this.draw();
  }

  // It ends in Enter, so it decides once nothing is missing.
  pick(row, value) {
    this.choose(row, { value });
    if (!this.missing().length) this.decide();
  }

  decide() {
    const isIdle = !this.data.email && !this.sentAt;
    if (isIdle) return this.queue.open();
    if (this.missing().length) return this.draw(Object.keys(this.chosen).length > 0);
    const choices = this.chosen;
    this.chosen = {};
    this.submit(choices);
  }

  lookUp() {
    const { use_tool, ...labels } = this.chosen;
    if (!use_tool) return;
    if (!(this.typedId ?? this.data.tools[use_tool].suggested)) return this.idInput.focus();
    this.chosen = labels;
    this.submit({ use_tool });
  }

  submit(choices) {
    const entry = { choices, id: this.typedId };
    if (choices.open || choices.wait) this.chosen = {};
    this.typedId = undefined;
    this.idInput.blur();
    if (this.sentAt && Date.now() - this.sentAt < PATIENCE_MS) {
      this.waiting.push(entry);
    } else {
      this.waiting = [];
      this.deliver(entry);
    }
    // After the action has left: repainting first would hold it back for a frame.
    setTimeout(() => this.draw());
  }

  async deliver({ choices, id }) {
    const tool = this.data.tools[choices.use_tool];
    const input = tool ? { tool_input: { [tool.input]: id ?? tool.suggested } } : {};
    this.sentAt = Date.now();
    const { episode, step, address } = this.data;
    const move = { episode, step, action: { ...choices, ...input } };
    let board = address && (await postMove(address, move));
    if (address && board === null) this.send("move", move);
    while (address && board === null) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      const isPast = !this.root.isConnected || this.data.episode !== episode || this.data.step !== step;
      if (isPast) return tellConnection("back");
      this.sentAt = Date.now();
      board = await postMove(address, move);
    }
    if (!this.root.isConnected) return;
    // A move names its step, so it applies once even if it is sent both ways.
    if (!board) return this.send("move", move);
    if (episode === this.data.episode) this.update({ ...board, address, rows: this.data.rows });
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  if (!bars.has(parentElement)) bars.set(parentElement, new DecisionBar(parentElement));
  const bar = bars.get(parentElement);
  bar.send = setTriggerValue;
  bar.update(data);
  return bar.keys.listen();
}
