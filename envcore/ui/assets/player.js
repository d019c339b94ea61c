// Steps through frames that the server has drawn ahead. The position lives in the URL.

const players = new WeakMap();
// More frames are asked for when the position comes this close to one that is missing.
const LOOK_AHEAD = 4;

class Player extends Transport {
  constructor(root) {
    super(root);
    const takeOver = () => this.component.setTriggerValue("take_over", this.position);
    this.takeOver = this.keys.button("Take over from here", "T", takeOver, { primary: true });
    this.part("transport").append(this.takeOver);
  }

  update(component) {
    const previous = this.data;
    const data = (this.data = component.data);
    this.component = component;
    if (previous?.edition !== data.edition) this.frames = {};
    Object.assign(this.frames, data.frames);
    this.askedFor = undefined;

    this.describe();
    this.takeOver.hidden = data.presents;
    this.takeOver.disabled = Boolean(data.obstacle) || data.presents;
    this.takeOver.title = data.obstacle ?? "Play this step yourself. This episode stays as it is.";

    const same = previous?.episode === data.episode;
    if (!same) this.pause();
    const following = same && data.steps > previous.steps && this.position >= previous.steps;
    if (following) this.go(data.steps);
    else this.followUrl();
    if (data.presents && !(same && previous.presents) && !this.timer) this.toggleAutoplay();
  }

  followUrl = () => {
    const query = new URLSearchParams(location.search);
    if (query.get("episode") === this.data.episode) this.go(parseInt(query.get("step")) || 1);
  };

  go(wanted) {
    super.go(wanted);
    this.fetchAhead();
    const url = new URL(location.href);
    url.searchParams.set("step", this.position);
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  fetchAhead() {
    if (this.askedFor !== undefined && Math.abs(this.askedFor - this.position) <= LOOK_AHEAD) return;
    const first = Math.max(this.position - LOOK_AHEAD, 1);
    const last = Math.min(this.position + LOOK_AHEAD, this.data.last);
    for (let position = first; position <= last; position++) {
      if (this.frames[position]) continue;
      this.askedFor = this.position;
      return this.component.setTriggerValue("frames_near", this.position);
    }
  }
}

export default function (component) {
  const root = component.parentElement;
  if (!players.has(root)) players.set(root, new Player(root));
  const player = players.get(root);
  player.update(component);
  const stopListening = player.keys.listen();
  const stopFitting = component.data.presents && keepFitted(player.part("stage"));
  window.addEventListener("popstate", player.followUrl);
  return () => {
    if (stopFitting) stopFitting();
    stopListening();
    window.removeEventListener("popstate", player.followUrl);
  };
}
