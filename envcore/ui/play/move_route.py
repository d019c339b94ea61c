"""A move in Play, answered with what to paint. No rerun follows, as that would draw it again."""

from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st
from starlette.routing import Route

from envcore.core.data import Frozen, Json, validated
from envcore.core.episode import Episode, new_id
from envcore.core.scenario import Name
from envcore.runtime.service import EpisodeService
from envcore.ui.play import reward_panel
from envcore.ui.shared.direct import direct_route
from envcore.ui.views import view_of

_ADDRESS = "/playing/move"


@dataclass
class Tab:
    """How far one browser tab has seen its episode, by a rerun or by the reply to a move."""

    id: str = field(default_factory=new_id)
    steps_shown: int = 0
    needs_a_rerun: bool = False
    """Something stands beside the board that is about this step, such as a proposal."""

    @property
    def address(self) -> str:
        return f"{_ADDRESS}/{self.id}"

    def shows(self, episode: Episode) -> None:
        self.steps_shown = len(episode.steps)


class _Move(Frozen):
    episode: Name
    step: int
    action: Json


_tabs = WeakValueDictionary[str, Tab]()


def this_tab() -> Tab:
    tab: Tab = st.session_state.setdefault("play tab", Tab())
    return _tabs.setdefault(tab.id, tab)


def move_route(shared_service: EpisodeService) -> Route:
    return direct_route(_ADDRESS + "/{tab}", shared_service, _answer)


def _answer(service: EpisodeService, body: Json, tab: str) -> Json:
    move = validated(_Move, body)
    # The browser may be a moment behind the page. With no board, it sends the move by a rerun.
    if (known := _tabs.get(tab, Tab())).needs_a_rerun:
        return {}
    service.move(move.episode, move.action, move.step)
    episode = service.view(move.episode)
    if not episode.is_open:
        return {}
    known.shows(episode)
    view = view_of(episode.scenario.env)
    return {"board": view.board(episode), "reward": reward_panel.content(episode, view)}
