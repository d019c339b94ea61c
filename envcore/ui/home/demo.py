"""You against the agent: one inbox, played by the visitor and then by the built-in agents."""

from itertools import count

import streamlit as st

from envcore import registry
from envcore.core.episode import Episode
from envcore.evaluation.runs.baseline import play_alongside
from envcore.ui.shared import context

RIVAL = "heuristic"


def start_demo() -> None:
    """On the first seed that is new to this player, so that visitors share a leaderboard."""
    service, env = context.service(), registry.environment(registry.DEFAULT)
    played = service.store.listings.seeds_played(context.player(), env.name, env.default_task)
    options = {"seed": next(n for n in count(1) if n not in played), "player": context.player()}
    episode = service.start(env.name, options, context.CHANNEL)
    st.switch_page("pages/play.py", query_params={"episode": episode.id, "against": RIVAL})


def follow_demo(episode: Episode) -> None:
    """The agents play only afterwards, so that their episodes give nothing away."""
    if st.query_params.get("against") != RIVAL:
        return
    if episode.is_open:
        st.session_state["demo"] = episode.id
        return
    just_ended = st.session_state.get("demo") == episode.id
    if just_ended or st.button("Compare with the agent", type="primary"):
        ids = {
            a: play_alongside(context.shared_service(), episode, a)
            for a in ("oracle", "random", RIVAL)
        }
        st.switch_page("pages/compare.py", query_params={"a": episode.id, "b": ids[RIVAL]})


def end_demo() -> None:
    """Once Compare has opened, or Back could never return to the episode."""
    st.session_state.pop("demo", None)
