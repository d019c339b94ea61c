"""A move in Play, answered with what to paint, which is quicker than a rerun."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakValueDictionary

import streamlit as st
from starlette.routing import Route

from envcore.core.data import Frozen, Json, validated
from envcore.core.episode import Episode, new_id
from envcore.core.scenario import Name
from envcore.runtime.service import EpisodeService
from envcore.ui.play import reward_panel
from envcore.ui.play.offers import Offers
from envcore.ui.shared.direct import direct_route
from envcore.ui.views import view_of

_ADDRESS = "/playing/move"


class Part(NamedTuple):
    """A piece of the world on a page. Its functions are also called where Streamlit is not."""

    markup: Callable[[Episode], str]
    action_of: Callable[[Json], Json] | None = None
    """The action that a gesture on it stands for."""


@dataclass
class Tab:
    """How far one browser tab has seen its episode, by a rerun or by the reply to a move."""

    id: str = field(default_factory=new_id)
    steps_shown: int = 0
    needs_a_rerun: bool = False
    """Something stands beside the board that is about this step, such as a proposal."""
    parts: dict[tuple[str, str], Part] = field(default_factory=dict)
    """Those that the last rerun drew, by episode and key."""
    being_drawn: dict[tuple[str, str], Part] = field(default_factory=dict)
    offers: dict[tuple[str, str], Offers] = field(default_factory=dict)
    """Those of the panel that was opened last, by episode and key."""

    @property
    def address(self) -> str:
        return f"{_ADDRESS}/{self.id}"

    def shows(self, episode: Episode) -> None:
        self.steps_shown = len(episode.steps)

    def action_of(self, episode_id: str, key: str, gesture: Json) -> Json | None:
        target = self.parts.get((episode_id, key)) or self.offers.get((episode_id, key))
        return target.action_of(gesture) if target and target.action_of else None

    @contextmanager
    def drawing_parts(self) -> Iterator[None]:
        """They replace the earlier ones all at once, since a move can come during a rerun."""
        self.being_drawn = {}
        yield
        self.parts = self.being_drawn


class _Move(Frozen):
    episode: Name
    step: int
    action: Json
    part: Name | None = None
    """If it is given, `action` is a gesture on this part or panel."""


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
    action = known.action_of(move.episode, move.part, move.action) if move.part else move.action
    if action is None:
        return {}
    service.move(move.episode, action, move.step)
    episode = service.view(move.episode)
    if not episode.is_open:
        return {}
    known.shows(episode)
    view = view_of(episode.scenario.env)
    board = _repainted(episode, known) if move.part else view.board(episode)
    return {"board": board, "reward": reward_panel.content(episode, view)}


def _repainted(episode: Episode, tab: Tab) -> Json:
    markups = {
        key: part.markup(episode) for (of, key), part in tab.parts.items() if of == episode.id
    }
    return {"episode": episode.id, "step": len(episode.steps), "markups": markups}
