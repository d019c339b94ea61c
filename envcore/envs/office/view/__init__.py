"""The office as a person works in it: mail, calendar, documents, records and a conversation."""

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.scenario import Task
from envcore.envs.calendar.view.follow_ups import follow_ups
from envcore.envs.calendar.view.sentences import proposed_call
from envcore.envs.calendar.view.step_frame import wrong_time_on_the_grid
from envcore.envs.office.tasks.mechanisms import MECHANISMS, USUAL_COUNT
from envcore.envs.office.view import checks, steps
from envcore.envs.office.view.desk import desk
from envcore.envs.office.view.frame import frame
from envcore.envs.office.view.things import request
from envcore.ui.play.parts import Parts
from envcore.ui.shared.markup import Content, tag
from envcore.ui.views.base import FollowUp, Move, View

_TIPS = (
    "The request gives a goal. The rules are under Documents, and may have changed since.",
    "Searching, opening and changing anything is a step, as it is for an agent.",
    "Ask the requester under Chat. Answers take a while: press Wait.",
    "When all is done, wait once more, and then press Finish.",
)


class OfficeView(View):
    def reset_options(self, task: Task) -> Json:
        about = (
            "How many complications are mixed in, such as a superseded rule or a change of mind."
        )
        counts = range(len(MECHANISMS) + 1)
        return {"mechanisms": st.selectbox("Mechanisms", counts, USUAL_COUNT, help=about)}

    def introduction(self, episode: Episode) -> Content:
        return tag(
            "div.stack", tag("span.label", "How to play"), (tag("div", tip) for tip in _TIPS)
        )

    def play(self, episode: Episode, move: Move, draft: Json | None) -> None:
        desk(Parts(episode, move), draft)

    def play_directly(self, episode: Episode, move: Move, draft: Json | None, address: str) -> None:
        desk(Parts(episode, move, address), draft)

    def follow_ups(self, episode: Episode) -> list[FollowUp]:
        return follow_ups(episode)

    def proposal(self, episode: Episode, action: Json) -> Content:
        return proposed_call(action)

    def frame(self, episode: Episode, position: int, options: Json) -> Content:
        return frame(episode, position)

    def in_a_line(self, episode: Episode, step: Step) -> Content:
        return steps.in_a_line(step)

    def feedback(self, episode: Episode, step: Step) -> Content:
        return steps.in_words(episode, step)

    def outcome(self, episode: Episode, step: Step) -> Content:
        return steps.in_words(episode, step)

    def verdict(self, episode: Episode) -> Content:
        return checks.checklist(episode)

    def summary(self, episode: Episode) -> Content:
        parts = (
            request(episode, 0),
            self.verdict(episode),
            wrong_time_on_the_grid(episode),
            super().summary(episode),
        )
        return tag("div.stack", parts)
