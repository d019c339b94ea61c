"""The last step's reward, beside the world in Play."""

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui.charts import plots
from envcore.ui.shared import provenance, rewards
from envcore.ui.shared.components import chart, component
from envcore.ui.shared.markup import Content, joined, tag
from envcore.ui.views import View

_FRAME = tag("div.stack", tag("div.stack"), tag("div.plot"), tag("div.stack"))
_KEY, _DRAWN = "reward-panel", "steps drawn"


def draw(episode: Episode, view: View) -> None:
    component("reward_panel", _FRAME, "plot", "moves")(
        key=_KEY, data=content(episode, view), on_shown_change=lambda: None
    )
    st.session_state[_DRAWN] = len(episode.steps)


def steps_shown(episode_id: str) -> int:
    """How far this browser has seen the episode, by a rerun or by the reply to a move."""
    shown_id, count = st.session_state.get(_KEY, {}).get("shown") or (None, 0)
    return int(max(st.session_state.get(_DRAWN, 0), count if shown_id == episode_id else 0))


def content(episode: Episode, view: View) -> Json:
    step = episode.steps[-1] if episode.steps else None
    if step:
        above: Content = (rewards.headline(episode, step), view.feedback(episode, step))
    else:
        above = view.introduction(episode)
    figure = plots.waterfall(step) if step and step.components else None
    below = [rewards.reasons(step), provenance.of_step(view.env, step)] if step else None
    return {
        "episode": episode.id,
        "step": len(episode.steps),
        "above": joined(above),
        "chart": chart(figure, "Waterfall of this step's reward components"),
        "below": joined(below),
    }
