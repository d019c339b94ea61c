// Proof that the server has read a native form as it is now.
//
// Every message from Streamlit's page holds the values of all inputs. A stamp is a number among
// those values. So if no message has followed the one that brought a stamp, the rerun that read the
// stamp read the values that a click would send now.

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

  /**
   * @param {(stamp: number) => void} send
   * @param {AbortSignal} signal
   */
  constructor(send, signal) {
    this.send = send;
    // At these moments an input sends its value, and a stamp goes along at no cost.
    const moments = { change: ".stDialog *", click: '[role="option"]', focusout: '.stDialog [role="spinbutton"]' };
    for (const [type, selector] of Object.entries(moments)) {
      /** @param {Event} event */
      const onEvent = (event) => /** @type {Element} */ (event.target).closest(selector) && this.stamp();
      document.addEventListener(type, onEvent, { capture: true, signal });
    }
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
