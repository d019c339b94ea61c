// Says so when the server cannot be reached. Streamlit's own sign is small, and comes late.

const CHECK_EVERY_MS = 1000;
// A laptop with no network still reaches a server on itself.
const IS_LOCAL = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

const lost = Object.assign(document.createElement("div"), {
  className: "pt-connection-lost",
  role: "alert",
  textContent: "The connection is lost. Every step so far is saved, and play goes on when it is back.",
});
let moveIsWaiting = false;

function showConnection() {
  const state = document.querySelector(".stApp")?.getAttribute("data-test-connection-state");
  const isCut = (!navigator.onLine && !IS_LOCAL) || moveIsWaiting || state === "PINGING_SERVER" || state === "DISCONNECTED_FOREVER";
  if (isCut && !lost.isConnected) document.body.append(lost);
  if (!isCut) lost.remove();
}

if (!document.documentElement.dataset.watchesConnection) {
  document.documentElement.dataset.watchesConnection = "true";
  window.addEventListener("playthrough-connection", (event) => {
    moveIsWaiting = event instanceof CustomEvent && event.detail === "lost";
    showConnection();
  });
  setInterval(showConnection, CHECK_EVERY_MS);
}
