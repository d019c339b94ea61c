"""Parts of a world that take a step without waiting for a rerun. The rest of the page follows."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import streamlit as st
from streamlit.components.v2.bidi_component.state import ComponentResult

from envcore.core.episode import Episode
from envcore.ui.play.move_route import Part, this_tab
from envcore.ui.shared import context
from envcore.ui.shared.components import component
from envcore.ui.shared.markup import tag
from envcore.ui.views.base import Move, subject_key


class Parts(NamedTuple):
    episode: Episode
    move: Move
    address: str | None = None
    """Where gestures are posted. Without one, they go through a rerun."""

    def draw(
        self,
        name: str,
        part: Part,
        script: str,
        triggers: Sequence[str] = (),
        width: Literal["stretch", "content"] = "stretch",
    ) -> ComponentResult:
        """assets/SCRIPT.js builds on part.js. `triggers` are what it reports besides steps."""
        episode, key = self.episode, f"{name}-{subject_key(self.episode)}"

        def on_gesture() -> None:
            if part.action_of and (sent := st.session_state.get(key, {}).get("gesture")):
                with context.reported():
                    self.move(episode.id, sent["step"], part.action_of(sent["action"]))

        if self.address:
            this_tab().being_drawn[episode.id, key] = part
        data = {
            "episode": episode.id,
            "step": len(episode.steps),
            "key": key,
            "address": self.address,
            "markup": part.markup(episode),
        }
        callbacks: dict[str, Any] = {
            f"on_{one}_change": lambda: None for one in ("moved", *triggers)
        }
        return component(script, tag("div.world"), "moves", "part")(
            key=key, data=data, width=width, on_gesture_change=on_gesture, **callbacks
        )
