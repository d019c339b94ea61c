// A move goes over plain HTTP and is painted from the reply. No rerun follows.

const REWARD_EVENT = "playthrough-reward";

// A rerun can arrive after the reply to a later move.
function isBehind(data, shown) {
  return data.episode === shown?.episode && data.step < shown.step;
}

// Gives the board after the move. Without one, only a rerun can say what happened.
async function postMove(address, move) {
  try {
    const response = await fetch(address, { method: "POST", body: JSON.stringify(move) });
    const { board, reward } = await response.json();
    if (reward) window.dispatchEvent(new CustomEvent(REWARD_EVENT, { detail: reward }));
    return board;
  } catch {
    return undefined;
  }
}
