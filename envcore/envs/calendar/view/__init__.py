"""Calendar scenarios on a week grid."""

from zoneinfo import ZoneInfo

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.scenario import Task
from envcore.envs.calendar.caldav.limits import runs_live
from envcore.envs.calendar.caldav.settings import is_configured
from envcore.envs.calendar.failures import FAULTS
from envcore.envs.calendar.tasks.setup import SANDBOX, guidelines
from envcore.envs.calendar.view import controls, sentences
from envcore.envs.calendar.view.board import board
from envcore.envs.calendar.view.follow_ups import follow_ups
from envcore.envs.calendar.view.step_frame import step_frame, wrong_time_on_the_grid
from envcore.store.collections import CollectionSummary
from envcore.ui.play.parts import Parts
from envcore.ui.shared import context
from envcore.ui.shared.markup import Content, tag
from envcore.ui.views.base import FollowUp, Move, View


class CalendarView(View):
    def guidelines(self, task_id: int | str | None = None) -> str:
        return guidelines()

    def reset_options(self, task: Task) -> Json:
        left, right = st.columns(2)
        about = "A natural request describes people and events; an explicit one gives their ids."
        is_live = (
            context.may("use_private")
            and is_configured()
            and runs_live(task.task_id)
            and st.toggle("Play on the CalDAV server")
        )
        return {
            "backend": "caldav" if is_live else None,
            "phrasing": left.selectbox("Phrasing", ("natural", "explicit"), help=about),
            "faults": right.multiselect(
                "Faults",
                FAULTS,
                format_func=lambda fault: fault.replace("_", " "),
                placeholder="None",
            ),
        }

    def introduction(self, episode: Episode) -> Content:
        tips = (
            "Drag on the grid to create an event. Click one to edit it, or drag it to move it.",
            "Add colleagues and rooms under “Also show” to see when they are busy.",
            "Every change is a tool call, like an agent's. “Tools” has a form for each of them.",
            "When the request is met, or cannot be, press Finish.",
        )
        return tag("div.stack", tag("span.label", "How to play"), (tag("div", tip) for tip in tips))

    def play(self, episode: Episode, move: Move, draft: Json | None) -> None:
        board(Parts(episode, move), draft)

    def play_directly(self, episode: Episode, move: Move, draft: Json | None, address: str) -> None:
        board(Parts(episode, move, address), draft)

    def follow_ups(self, episode: Episode) -> list[FollowUp]:
        return follow_ups(episode)

    def proposal(self, episode: Episode, action: Json) -> Content:
        return sentences.proposed_call(action)

    def frame_options(self, episode: Episode) -> Json:
        return {"zone": controls.zone_switch(episode).key}

    def first_options(self, episode: Episode) -> Json:
        return {"zone": episode.scenario.brief["timeZone"]}

    def downloads(self, episode: Episode) -> None:
        controls.ics_download(episode)

    def frame(self, episode: Episode, position: int, options: Json) -> Content:
        return step_frame(episode, position, ZoneInfo(options["zone"]))

    def feedback(self, episode: Episode, step: Step) -> Content:
        return sentences.call_in_words(episode, step)

    def outcome(self, episode: Episode, step: Step) -> Content:
        return sentences.call_in_words(episode, step)

    def verdict(self, episode: Episode) -> Content:
        return sentences.checklist(episode)

    def summary(self, episode: Episode) -> Content:
        parts = (
            sentences.request(episode),
            self.verdict(episode),
            wrong_time_on_the_grid(episode),
            super().summary(episode),
        )
        return tag("div.stack", parts)

    def collection_options(self, summary: CollectionSummary) -> Json:
        return {"task_id": SANDBOX}
