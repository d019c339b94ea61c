"""Moves of several steps, and what can be done about the last one: retry, edit or undo it."""

from collections.abc import Sequence

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui.shared import context
from envcore.ui.shared.shell import once
from envcore.ui.views.base import Move, View

_UNSENT = "unsent actions"


def take_in_turn(episode: Episode, actions: Sequence[Json], move: Move) -> bool:
    """If one fails, the rest wait for its retry. False if the first is refused."""
    for number, action in enumerate(actions):
        count = len(episode.steps) + number
        move(episode.id, count, action)
        if context.has_an_error_to_show():
            return number > 0
        if rest := actions[number + 1 :]:
            after = context.service().view(episode.id)
            is_taken = after.is_open and len(after.steps) == count + 1
            if not is_taken or after.steps[-1].observation.get("failure"):
                st.session_state[_UNSENT] = episode.id, count + 1, rest
                break
    return True


def offer(episode: Episode, view: View, move: Move) -> None:
    if not (offered := view.follow_ups(episode)):
        return
    episode_id, count, rest = st.session_state.get(_UNSENT, (None, 0, ()))
    rest = rest if (episode_id, count) == (episode.id, len(episode.steps)) else ()

    def take(actions: Sequence[Json]) -> None:
        take_in_turn(episode, [*actions, *rest], move)

    with once("follow-ups"):
        for one in offered:
            if one.opens_form:
                st.button(
                    one.label, on_click=st.session_state.update, args=({"draft": one.actions[0]},)
                )
            else:
                st.button(one.label, on_click=take, args=(one.actions,))
