"""Labelling an agent's step: right or wrong, how it failed, and the right action."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from envcore.annotation.corrections import Correction, StepJudgement
from envcore.annotation.queue import Queue
from envcore.annotation.submissions import MAX_NOTE_LENGTH
from envcore.annotation.unchecked import UNCHECKED
from envcore.core.data import Json
from envcore.core.episode import Step
from envcore.core.errors import PlaythroughError
from envcore.evaluation.agents import suggestions
from envcore.evaluation.agents.player import AgentError
from envcore.runtime.visibility import visible
from envcore.ui.label import working
from envcore.ui.play import playing
from envcore.ui.shared import context, provenance, words
from envcore.ui.shared.markup import notice, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import View, view_of


@dataclass
class _Draft:
    """What the annotator has said so far about the item in hand."""

    key: str
    is_wrong: bool = False
    action: Json | None = None
    tries: int = 0
    is_saved: bool = False
    began: float = field(default_factory=time.monotonic)


def label_step(queue: Queue, who: str) -> None:
    if (item := working.item_in_hand(queue, who)) is None:
        return
    work, view = Correction(context.shared_service(), queue, item, who), view_of(queue.project.env)
    with st.container(horizontal=True, vertical_alignment="center"):
        working.item_heading(queue, who)
        with once("toolbar"):
            playing.guidelines_button(view, work.source, queue.project.settings.guidelines)
            working.skip_button(queue, who, item)
            working.undo_button(queue, who)
            working.leave_button(queue, who)
    judge(work, view, working.work_id(queue, who, item.key))


def judge(work: StepJudgement, view: View, key: str) -> None:
    """What has been said so far is kept under `key`."""
    if getattr(st.session_state.get("correction"), "key", None) != key:
        st.session_state["correction"] = _Draft(key)
    draft: _Draft = st.session_state["correction"]

    def try_action(episode_id: str, expected: int, action: Json) -> None:
        with context.reported():
            work.trial(action)
            draft.is_wrong, draft.action = True, action
        draft.tries += 1

    world, side = st.columns([7, 3], gap="medium")
    with world:
        before = visible(work.before())
        # Under a new id, the controls take a trial as answered and are ready for another.
        header = before.header.model_copy(update={"id": f"{before.id}-{draft.tries}"})
        view.correct(work.source, before.model_copy(update={"header": header}), try_action)
    with side:
        _the_step(work, view)
        if isinstance(work, Correction) and work.queue.project.settings.suggest:
            _suggestion(work, view)
        (_correction_form if draft.is_wrong else _verdict_form)(work, view, draft)


def _the_step(work: StepJudgement, view: View) -> None:
    label = tag("span.label", f"Step {work.index + 1}: {work.source.actor(work.step)} did this")
    did = tag("div", view.proposal(work.source, work.step.action))
    led_to = view.outcome(work.source, work.step)
    show(
        tag("div.notice.accent.stack.judged", label, did, provenance.thinking(work.step.by), led_to)
    )
    if earlier := work.before().steps:
        lines = (tag("li", view.in_a_line(work.source, step)) for step in earlier)
        summary = tag("summary", words.counted(len(earlier), "earlier step"))
        show(tag("details.raw", summary, tag("ol.judged", lines)))


def _suggestion(work: Correction, view: View) -> None:
    try:
        found = suggestions.for_step(work.service, work.queue.project, work.item, work.before())
    except (AgentError, PlaythroughError) as error:
        notice(str(error), tone="warn")
    else:
        suggested = view.proposal(work.source, found["action"])
        notice(tag("div.label", f"{found['agent']} suggests"), suggested)


def _verdict_form(work: StepJudgement, view: View, draft: _Draft) -> None:
    def right() -> None:
        _save(draft, work.mark_right)

    def wrong() -> None:
        draft.is_wrong = True

    with once("verdict"):
        st.button("Right", on_click=right, shortcut="Y", key=f"right-{draft.key}", width=120)
        st.button("Wrong", on_click=wrong, shortcut="N", width=120)
    _note(draft)


def _correction_form(work: StepJudgement, view: View, draft: _Draft) -> None:
    failure = st.pills(
        "How did it fail?", work.failure_kinds, key=f"failure-{draft.key}", wrap=True
    )
    objections = ["none given"]
    if draft.action is None:
        run = (
            "It cannot be run, and stays unchecked."
            if work.is_recording
            else "It is run on a fork."
        )
        notice(f"Now take the right action on the left. {run}")
    else:
        step, objections = work.trial(draft.action)
        _trial(work, view, step, objections)

    def save() -> None:
        chosen = st.session_state.get(f"failure-{draft.key}") or ""
        _save(draft, partial(work.mark_wrong, chosen, draft.action or {}))

    def cancel() -> None:
        draft.is_wrong, draft.action = False, None

    with once("verdict"):
        is_ready = failure and not objections
        st.button(
            "Save as wrong", on_click=save, type="primary", disabled=not is_ready, shortcut="Y"
        )
        st.button("Cancel", on_click=cancel, type="tertiary")
    _note(draft)


def _trial(work: StepJudgement, view: View, step: Step, objections: list[str]) -> None:
    not_run = [finding.reason for finding in step.findings if finding.kind == UNCHECKED]
    verdict = "Not accepted. " if objections else "Unchecked. " if not_run else "It ran on a fork. "
    proposal = view.proposal(work.source, step.action)
    notice(
        tag("div", tag("b", verdict), " ".join(objections or not_run)),
        tag("div.judged", proposal, None if not_run else view.outcome(work.source, step)),
        tone="bad" if objections else "warn" if not_run else "good",
    )


def _note(draft: _Draft) -> None:
    st.text_input(
        "Note",
        key=f"note-{draft.key}",
        max_chars=MAX_NOTE_LENGTH,
        placeholder="A note, if you like",
        label_visibility="collapsed",
    )


def _save(draft: _Draft, submission: Callable[[str, float], None]) -> None:
    """A second press can arrive before the page has moved on."""
    if draft.is_saved:
        return
    with context.reported():
        submission(st.session_state.get(f"note-{draft.key}", ""), time.monotonic() - draft.began)
        draft.is_saved = True
        st.session_state.pop("correction", None)
        working.note_saved()
