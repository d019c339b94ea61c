// Buttons with keyboard shortcuts, shared by our components.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// `markup` was built by `envcore.ui.markup`, so users' text in it is escaped.
function setMarkup(node, markup) {
  if (node.markup === markup) return;
  const before = node.querySelector("[data-scroll]");
  const [place, scrolled] = [before?.dataset.scroll, before?.scrollTop];
  node.innerHTML = node.markup = markup;
  // `data-scroll` is the share of a pane that starts above the fold. While it stays the same, so
  // does the place that the reader has scrolled to.
  const pane = node.querySelector("[data-scroll]");
  if (!pane) return;
  const start = pane.dataset.scroll * pane.lastElementChild.offsetHeight;
  pane.scrollTop = pane.dataset.scroll === place ? scrolled : start;
}

class Keys {
  static SHOWN = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space", Backspace: "⌫" };
  presses = new Map();

  // A button that changes something ignores a held key and the second click of a double click.
  button(label, key, press, { repeats = false, primary = false } = {}) {
    const className = primary ? "pt-key pt-primary" : "pt-key";
    const button = element("button", { className }, element("span", {}, label));
    if (key) {
      button.prepend(element("kbd", { ariaHidden: "true" }, Keys.SHOWN[key] ?? key));
      button.ariaKeyShortcuts = key === " " ? "Space" : key;
      this.presses.set(key.toLowerCase(), { press, repeats, button });
    }
    button.onclick = (event) => {
      // A click leaves the focus free, so that Enter and Space keep their meaning.
      if (event.detail) button.blur();
      if (repeats || event.detail <= 1) press();
    };
    return button;
  }

  handle = (event) => {
    if (document.querySelector('[role="dialog"]') || this.intercept?.(event)) return;
    const target = event.target;
    const bound = this.presses.get(event.key?.toLowerCase());
    if (!bound || event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = target.matches?.("input:not([type=range]), textarea, select");
    // Enter and Space belong to a control that was reached with Tab.
    const activates = ["Enter", " "].includes(event.key) && target.matches?.("button, a, summary");
    if (typing || activates) return;
    event.preventDefault();
    event.stopPropagation();
    if (bound.button.disabled || (event.repeat && !bound.repeats)) return;
    if (!bound.repeats) target.blur?.();
    bound.press();
  };

  // Returns the function that stops listening.
  listen() {
    window.addEventListener("keydown", this.handle, true);
    return () => window.removeEventListener("keydown", this.handle, true);
  }
}
