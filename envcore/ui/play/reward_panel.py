"""The last step's reward, beside the world in Play."""

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.ui.charts.colours import colours_in
from envcore.ui.charts.waterfall import waterfall
from envcore.ui.shared import provenance, rewards
from envcore.ui.shared.components import component
from envcore.ui.shared.markup import Content, joined, tag
from envcore.ui.views import View

_FRAME = tag("div.stack", tag("div.stack"), tag("div.stack"))
_KEY = "reward-panel"


def draw(episode: Episode, view: View) -> None:
    component("reward_panel", _FRAME, "moves")(
        key=_KEY, data=content(episode, view), on_ahead_change=lambda: None
    )


def content(episode: Episode, view: View) -> Json:
    step = episode.steps[-1] if episode.steps else None
    if step:
        above: Content = (rewards.headline(episode, step), view.feedback(episode, step))
    else:
        above = view.introduction(episode)
    return {
        "episode": episode.id,
        "step": len(episode.steps),
        "above": joined(above),
        "below": joined(_breakdown(episode, step, view) if step else None),
    }


def _breakdown(episode: Episode, step: Step, view: View) -> Content:
    colours = colours_in(episode.steps)
    chart = waterfall(step, colours) if step.components else None
    return chart, rewards.reasons(step, colours), provenance.of_step(view.env, step)
