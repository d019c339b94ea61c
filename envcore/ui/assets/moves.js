// A move goes over plain HTTP and is painted from the reply.

const REWARD_EVENT = "playthrough-reward";

// A rerun can arrive after the reply to a later move.
function isBehind(data, shown) {
  return data.episode === shown?.episode && data.step < shown.step;
}

function tellConnection(state) {
  window.dispatchEvent(new CustomEvent("playthrough-connection", { detail: state }));
}

// Gives the board after the move. Without one, only a rerun can say what happened.
// Null means that the server was not reached.
async function postMove(address, move) {
  const response = await fetch(address, { method: "POST", body: JSON.stringify(move) }).catch(() => null);
  tellConnection(response ? "back" : "lost");
  if (!response) return null;
  try {
    const { board, reward } = await response.json();
    if (reward) window.dispatchEvent(new CustomEvent(REWARD_EVENT, { detail: reward }));
    return board;
  } catch {
    return undefined;
  }
}
