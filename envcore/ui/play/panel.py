"""A side panel around a native form. Its buttons take a step without waiting for a rerun."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

import streamlit as st

from envcore.core.data import Json
from envcore.core.errors import PlaythroughError
from envcore.ui.play.follow_ups import take_in_turn
from envcore.ui.play.move_route import this_tab
from envcore.ui.play.offers import Offers
from envcore.ui.play.parts import Parts
from envcore.ui.shared import context
from envcore.ui.shared.components import component
from envcore.ui.shared.markup import notice, tag

_SCRIPTS = ("moves", "part", "form_stamps", "unfinished_inputs")


class Panel:
    """One opening of it, for one step."""

    def __init__(self, parts: Parts) -> None:
        self.key = uuid4().hex
        """For the keys of its inputs, so that no value is left from the last opening."""
        self._episode, self._move, self._address = parts
        self._offers = Offers()
        self._being_offered: dict[str, Json] = {}
        self._refusal: str | None = None
        self._was_just_refused = False

    def open(self, title: str, form: Callable[["Panel"], None]) -> None:
        if self._address:
            this_tab().offers = {(self._episode.id, self.key): self._offers}
        st.dialog(title, position="right", width="medium")(self._draw)(form)

    def button(self, label: str, actions: Sequence[Json], **style: Any) -> bool:
        """A press takes `actions` in turn. True if it was pressed and the panel is still open."""
        name = label.replace(" ", "-")
        if len(actions) == 1:
            self._being_offered[name] = actions[0]
        is_pressed = st.button(label, key=self._button_prefix + name, **style)
        if is_pressed and actions:
            self._take(actions)
        return is_pressed

    def show_problems(self, problems: Sequence[str] = ()) -> None:
        """Without any, why the last press was refused."""
        if said := " ".join(problems) or self._refusal:
            notice(said, tone="bad")

    @property
    def _button_prefix(self) -> str:
        """With the step, so that a press made before a conflict was shown does not count after."""
        return f"once-send-{self.key}-{len(self._episode.steps)}-"

    def _draw(self, form: Callable[["Panel"], None]) -> None:
        data = {
            "episode": self._episode.id,
            "step": len(self._episode.steps),
            "key": self.key,
            "address": self._address,
            "buttonPrefix": self._button_prefix,
            "wasRefused": self._refusal is not None,
        }
        with st.container(key="unseen-panel"):
            told = component("panel", tag("div"), *_SCRIPTS)(
                key=f"panel-{self.key}",
                data=data,
                on_stamp_change=lambda: None,
                on_closed_change=lambda: None,
            )
        if told.closed:
            st.rerun()
        self._being_offered, self._was_just_refused = {}, False
        form(self)
        # Only now, since Streamlit forgets what was typed in the inputs that a run did not reach.
        if self._was_just_refused:
            st.rerun(scope="fragment")
        self._offers.replace(told.stamp or 0, self._being_offered)

    def _take(self, actions: Sequence[Json]) -> None:
        if take_in_turn(self._episode, actions, self._move):
            st.rerun()
        self._refusal, self._was_just_refused = context.take_error(), True
        # Another press is meant for the episode as it is now. A correction's is not stored.
        with suppress(PlaythroughError):
            if context.service().store.listings.named([self._episode.id]):
                self._episode = context.service().view(self._episode.id)
