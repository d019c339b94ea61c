"""Email triage as a mail client."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.labels.label_set import spoken
from envcore.core.scenario import Task
from envcore.envs.email.actions import labels_in
from envcore.envs.email.builtin import guidelines
from envcore.envs.email.files.collection import export_mail
from envcore.envs.email.log import arrived, email_of
from envcore.envs.email.models import has_own_labels, label_set_of
from envcore.envs.email.tasks.catalogue import SHIFT, TASKS, is_shift
from envcore.envs.email.tasks.shift.timing import shift_guidelines
from envcore.envs.email.view import answers, room, scoring, shift
from envcore.envs.email.view.decision_bar import board, decision_bar, has_look_ups
from envcore.envs.email.view.importer import mail_importer
from envcore.envs.email.view.mailbox import first_lines, mailbox, tool_result
from envcore.store.collections import CollectionSummary
from envcore.store.store import Store
from envcore.ui.shared import context, words
from envcore.ui.shared.context import service
from envcore.ui.shared.markup import Content, show, tag
from envcore.ui.views.base import Move, View
from envcore.ui.views.label_guide import label_guide

_LOOKING_UP = (
    "Choose a tool and press L to look something up first. That takes a step, and each "
    "step costs a little more. Naming the right tool with your decision earns a bonus."
)
_TIPS = (
    "Read the email, choose its labels with the keys shown, and press Enter.",
    "Not sure? G opens the guidelines that the gold follows.",
    _LOOKING_UP,
    "After each step, its reward is broken down here.",
)
_OWN_LABELS_TIPS = (
    "Read the email, choose its labels, and press Enter.",
    "Each right label earns its field's share of 1. Time costs nothing.",
    "After each step, its reward is broken down here.",
)


class EmailView(View):
    def guidelines(self, task_id: int | str | None = None) -> str:
        of_the_shift = shift_guidelines() + "\n" if str(task_id) == str(SHIFT.task_id) else ""
        # Two prices in one paragraph would be set as maths.
        return (of_the_shift + guidelines()).replace("$", r"\$")

    def show_guidelines(self, task_id: int | str | None, brief: Json) -> None:
        if has_own_labels(brief):
            show(label_guide(label_set_of(brief)))
        else:
            super().show_guidelines(task_id, brief)

    def reset_options(self, task: Task) -> Json:
        if not context.may("use_private") or task is SHIFT:
            return {}
        about = "For a collection that is only partly labelled."
        return (
            {"graded_only": True} if st.checkbox("Only emails that have gold", help=about) else {}
        )

    def introduction(self, episode: Episode) -> Content:
        if is_shift(episode.scenario):
            shown = [*shift.TIPS]
        elif has_own_labels(episode.scenario.brief):
            shown = [*_OWN_LABELS_TIPS]
        else:
            shown = [tip for tip in _TIPS if tip != _LOOKING_UP or has_look_ups(episode)]
        return tag("div.stack", tag("span.label", "How to play"), (tag("div", t) for t in shown))

    def play(self, episode: Episode, move: Move, draft: Json | None) -> None:
        decision_bar(episode, move, draft)

    def play_directly(self, episode: Episode, move: Move, draft: Json | None, address: str) -> None:
        decision_bar(episode, move, draft, address)

    def board(self, episode: Episode) -> Json:
        return board(episode)

    def frame(self, episode: Episode, position: int, options: Json) -> Content:
        if is_shift(episode.scenario):
            return shift.queue_and_email(episode, position, in_replay=True)
        return mailbox(episode, position - 1, with_next_step=True)

    def proposal(self, episode: Episode, action: Json) -> Content:
        # The queue shows no ids.
        for email in arrived(episode, len(episode.steps)) if "open" in action else ():
            if email["email_id"] == action["open"]:
                sender = email["sender_name"] or email["sender"]
                return tag("b", "open "), f"“{email['subject']}”, from {sender}"
        if "wait" in action:
            return tag("b", "wait")
        if "use_tool" in action and not labels_in(action):
            asked = (f": {value}" for value in action.get("tool_input", {}).values())
            return tag("b", spoken(action["use_tool"])), *asked
        return tag("b", self.env.describe(action))

    def feedback(self, episode: Episode, step: Step) -> Content:
        meanwhile = (
            (shift.lateness(step), shift.arrivals(step)) if is_shift(episode.scenario) else ()
        )
        return answers.beside_gold(episode, step), meanwhile

    def in_a_line(self, episode: Episode, step: Step) -> Content:
        email = email_of(episode.scenario, step)
        subject = (
            tag("span.quiet", words.shortened(email["subject"] or email["email_text"], 30), " → ")
            if email
            else None
        )
        return subject, "opened" if "open" in step.action else self.env.describe(step.action)

    def subject_of(self, episode: Episode, step: Step) -> Content:
        return first_lines(email_of(episode.scenario, step) or {})

    def outcome(self, episode: Episode, step: Step) -> Content:
        result = step.observation["tool_result"]
        return tool_result(result) if result else None

    def summary(self, episode: Episode) -> Content:
        return tag("div.scrolls.tall", answers.decisions(episode), tabindex="0")

    def score_explained(self, episode: Episode) -> Content:
        return (scoring.of_a_shift if is_shift(episode.scenario) else scoring.of_an_inbox)(episode)

    def answers_of_a_room(self, entries: Sequence[Episode], agent: Episode) -> list[Content]:
        return room.slides(entries, agent)

    def importer(self) -> None:
        mail_importer()

    def describe_collection(self, summary: CollectionSummary) -> str:
        gold = f"{summary.with_gold:,} with gold" if summary.with_gold else "ungraded"
        version = f" (version {summary.gold_version})" * bool(summary.gold_version)
        out = " Out for labelling: only published gold grades." * summary.is_out_for_labelling
        own = f" {summary.label_set.summary()}" if summary.label_set else ""
        return f"{words.counted(summary.size, 'email')}, {gold}{version}.{own}{out}"

    def collection_options(self, summary: CollectionSummary) -> Json:
        """The hardest task that the collection's labels can grade."""
        if summary.label_set:
            return {}
        sample = list(islice(service().store.collections.get("email", summary.name), 100))
        graded = [
            task
            for task in TASKS
            if task is not SHIFT
            and any(email.keys() >= set(task.details["required_fields"]) for email in sample)
        ]
        return {"task_id": graded[-1].task_id} if graded else {}

    def export(self, collection: str) -> tuple[str, Callable[[], str]]:
        return ".jsonl", partial(_exported, service().store, collection)


def _exported(store: Store, collection: str) -> str:
    return "".join(export_mail(store, collection))
