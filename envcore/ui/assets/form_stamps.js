// Proof that the server has read a native form as it is now.
//
// Every message from Streamlit's page holds the values of all inputs. A stamp is a number among
// those values. So if no message has followed the one that brought a stamp, the rerun that read the
// stamp read the values that a click would send now.

const TYPING_PAUSE_MS = 250;
const TEXT_BOX = ".stDialog :is(.stTextInput input, .stTextArea textarea)";
// When the other inputs send their values. A stamp that goes along costs no rerun of its own.
const SENDING_MOMENTS = {
  change: '.stDialog :is(.stNumberInput input, [type="checkbox"], [type="radio"])',
  click: '[role="option"], .stDialog .stNumberInput button',
  focusout: '.stDialog [role="spinbutton"]',
};

let messagesSent = 0;
const sendMessage = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  messagesSent += 1;
  sendMessage.call(this, message);
};

// Streamlit gathers changes, and sends them from a timer with no delay.
const changesSent = () => new Promise((resolve) => setTimeout(resolve));

export class FormStamps {
  latest = 0;
  messagesCovered = messagesSent;
  /** @type {number | undefined} Set while there is text that has not been sent. */
  pause;

  /**
   * @param {(stamp: number) => void} send
   * @param {AbortSignal} signal
   */
  constructor(send, signal) {
    this.send = send;
    /** @type {(type: string, selector: string, handle: (event: Event) => void) => void} */
    const listen = (type, selector, handle) => {
      /** @param {Event} event */
      const onEvent = (event) => /** @type {Element} */ (event.target).closest(selector) && handle(event);
      document.addEventListener(type, onEvent, { capture: true, signal });
    };
    for (const [type, selector] of Object.entries(SENDING_MOMENTS)) listen(type, selector, () => this.stamp());
    listen("input", TEXT_BOX, (event) => this.onTyping(/** @type {InputEvent} */ (event)));
    listen("focusout", TEXT_BOX, () => this.onLeavingText());
  }

  /**
   * A box sends its text when it loses the focus, which is too late if that is the press of the
   * button. So it is told of a loss at a pause in the typing, while the focus stays where it is.
   * @param {InputEvent} event
   */
  onTyping({ target, isComposing }) {
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      if (isComposing || target !== document.activeElement) return;
      for (const type of ["focusout", "focusin"]) target?.dispatchEvent(new FocusEvent(type, { bubbles: true }));
    }, TYPING_PAUSE_MS);
  }

  onLeavingText() {
    if (this.pause === undefined) return;
    clearTimeout(this.pause);
    this.pause = undefined;
    this.stamp();
  }

  async stamp() {
    this.latest += 1;
    this.send(this.latest);
    await changesSent();
    this.messagesCovered = messagesSent;
  }

  // The stamp of the form as it is on screen.
  async current() {
    await changesSent();
    if (this.messagesCovered !== messagesSent) await this.stamp();
    return this.latest;
  }
}
