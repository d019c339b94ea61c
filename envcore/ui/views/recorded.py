"""The view of episodes that another tool played."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from envcore.core import conversation
from envcore.core.contract.reading import REAL_TASK
from envcore.core.data import Json, objects_or_empty
from envcore.core.episode import Episode, Step
from envcore.core.tools import is_tool_call
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, show, tag
from envcore.ui.views import readable
from envcore.ui.views.base import Move, View
from envcore.ui.views.recorded_form import recorded_action_form
from envcore.ui.views.transcript import call_in_a_line, transcript

MOST_STEPS = 300
"""A longer conversation is shown a stretch at a time."""
_BEFORE, _AFTER = 8, 2


class RecordedView(View):
    def guidelines(self, task_id: int | str | None = None) -> str:
        return (
            "Judge each step by what the agent had seen when it took it.\n\n"
            "This episode was recorded elsewhere, so a correction cannot be run. It is kept and "
            "exported as unchecked."
        )

    def transcript(self, episode: Episode) -> Markup | None:
        if len(episode.steps) > MOST_STEPS or not conversation.is_conversation(episode):
            return None
        return tag("div.exchange.transcript", transcript(episode, episode.steps), tabindex="0")

    def frame(self, episode: Episode, position: int, options: Json) -> Content:
        if not conversation.is_conversation(episode):
            return super().frame(episode, position, options)
        near = episode.steps[max(position - 1 - _BEFORE, 0) : position + _AFTER]
        return tag("div.exchange.transcript", transcript(episode, near), tabindex="0")

    def correct(self, source: Episode, before: Episode, move: Move) -> None:
        count, (seen, form) = len(before.steps), st.columns([3, 2])
        with seen:
            if conversation.is_conversation(source):
                so_far = tag("div.transcript", transcript(before, before.steps[-MOST_STEPS:]))
                show(tag("div.observed.from-the-end", so_far, tabindex="0"))
            else:
                show(self.latest_observation(before))
        with form:
            recorded_action_form(source, count, partial(move, before.id, count))

    def in_a_line(self, episode: Episode, step: Step) -> Content:
        if is_tool_call(step.action):
            return call_in_a_line(step.action)
        return super().in_a_line(episode, step)

    def feedback(self, episode: Episode, step: Step) -> Content:
        """Its other findings are among the checks."""
        return [tag("div.notice.bad", f.reason) for f in step.findings if f.kind == "error"]

    def about(self, episode: Episode) -> Content:
        return checks(episode), readable.folded(
            "What else the log says", episode.scenario.brief.get("facts")
        )


def checks(episode: Episode) -> Content:
    """Those that failed, or that give no verdict, are listed. Those that passed are folded."""
    brief = episode.scenario.brief
    found = objects_or_empty(brief.get("checks"))
    passed = [_check(one) for one in found if one.get("passed") is True]
    others = [_check(one) for one in found if one.get("passed") is not True]
    misnamed = f"The log calls it task {episode.scenario.task_id}, but its checks are those of "
    return (
        tag("div.toned.warn", f"{misnamed}task {brief[REAL_TASK]}.")
        if REAL_TASK in brief
        else None,
        tag("div.verdicts", others, tabindex="0") if others else None,
        tag("details.fold", tag("summary", f"Checks passed: {len(passed):,}"), passed)
        if passed
        else None,
    )


def _check(check: Json) -> Markup:
    passed, why = check.get("passed"), check.get("explanation")
    mark, tone = ("", "neutral") if passed is None else ("✓ ", "good") if passed else ("✗ ", "bad")
    name = tag(f"b.toned.{tone}", mark, str(check.get("name")))
    if not why:
        return tag("div", name)
    start = tag("span.quiet", words.in_one_line(str(why), 200))
    return tag("details", tag("summary", name, " ", start), readable.value(why))
