// In a shift: picking an email from the queue, opening it, and waiting.

class QueueKeys {
  constructor(root, keys, submit) {
    this.world = root.querySelector(".pt-world");
    this.submit = submit;
    const repeats = { repeats: true };
    this.buttons = [
      keys.button("", "ArrowUp", () => this.move(-1), repeats),
      keys.button("Pick", "ArrowDown", () => this.move(1), repeats),
      keys.button("Open", "ArrowRight", () => this.open()),
      keys.button("Wait", "T", () => submit({ wait: true })),
    ];
    this.buttons[0].ariaLabel = "Pick the one above";
    this.world.onclick = (event) => {
      const row = event.target.closest("[data-open]");
      if (!row || event.detail > 1) return;
      this.picked = row.dataset.open;
      this.open();
    };
  }

  get rows() {
    return [...this.world.querySelectorAll("[data-open]")];
  }

  get row() {
    return this.rows.find((row) => row.dataset.open === this.picked) ?? this.rows[0];
  }

  draw() {
    const { row: picked } = this;
    for (const row of this.rows) row.classList.toggle("pt-picked", row === picked);
    this.buttons[2].disabled = !picked;
    picked?.scrollIntoView({ block: "nearest" });
  }

  move(by) {
    this.picked = (this.rows[this.rows.indexOf(this.row) + by] ?? this.row)?.dataset.open;
    this.draw();
  }

  open() {
    if (this.row && !this.row.matches(".pt-current")) this.submit({ open: this.row.dataset.open });
  }
}
