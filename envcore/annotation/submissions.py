"""Submissions: what an annotator or a lead has typed for an item, to and from the log."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from envcore.annotation.projects import label_set_of
from envcore.core.data import Frozen, Json
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Name
from envcore.store.annotation.items import Entry, EntryKind, ProjectItem
from envcore.store.annotation.projects import Project

Role = Literal["label", "settle"]
MAX_NOTE_LENGTH = 2000
PICK = "pick"
"""Where a label is an episode or an action, a lead picks one annotator's."""


class Submission(Frozen):
    id: Name
    key: Name
    status: Literal["done", "skipped", "open"]
    """Open takes back an earlier submission. When a lead skips, the item gets no gold."""
    answers: dict[str, str] = Field(default_factory=dict)
    ambiguous: bool = False
    note: str = Field(default="", max_length=MAX_NOTE_LENGTH)
    saw_suggestion: bool = False
    revises: bool = False
    """Whether the browser knew of an earlier submission."""
    seconds: float | None = Field(default=None, ge=0)
    edition: int | None = None
    """Of the item, as the lead saw it."""


_KINDS: dict[Role, dict[str, EntryKind]] = {
    "label": {"done": "label", "skipped": "skip", "open": "undo"},
    "settle": {"done": "decision", "skipped": "decision", "open": "undo_decision"},
}


def entry_for(
    submission: Submission, project: Project, item: ProjectItem, who: str, role: Role
) -> Entry:
    answers: Json = {}
    episode_id = None
    if project.kind != "mail" and role == "label":
        raise InvalidInputError("In this project a label is given by playing.")
    if (
        role == "settle"
        and submission.status != "open"
        and submission.edition not in (None, item.edition)
    ):
        raise InvalidInputError("Its labels changed while it was on show. Decide it again.")
    if submission.status == "done" and project.kind == "mail":
        if (
            not (answers := checked_answers(project, submission.answers))
            and not submission.ambiguous
        ):
            raise InvalidInputError("A label needs an answer, or the flag for ambiguous.")
    elif submission.status == "done":
        if (picked := item.labels.get(submission.answers.get(PICK, ""))) is None:
            raise InvalidInputError("That annotator has no label on this item.")
        answers, episode_id = picked.answers, picked.episode_id
    return Entry(
        _KINDS[role][submission.status],
        who,
        answers,
        ambiguous=submission.ambiguous,
        note=submission.note.strip(),
        suggestion=item.suggestion if submission.saw_suggestion else None,
        seconds=submission.seconds,
        episode_id=episode_id,
        id=submission.id,
    )


def submission_of(item: ProjectItem, project: Project, who: str, role: Role) -> Json:
    """Of an item that they have dealt with."""
    entry = item.labels.get(who) if role == "label" else item.decision
    if entry is None or not (entry.answers or entry.ambiguous):
        return {"key": item.key, "status": "skipped"}
    answers = entry.answers
    if project.kind != "mail":
        same = (
            name
            for name, label in item.labels.items()
            if (label.answers, label.episode_id) == (entry.answers, entry.episode_id)
        )
        answers = {PICK: next(same, "")}
    return {
        "key": item.key,
        "status": "done",
        "answers": answers,
        "ambiguous": entry.ambiguous,
        "note": entry.note,
        "saw_suggestion": entry.suggestion is not None,
        "seconds": entry.seconds,
    }


def checked_answers(project: Project, answers: Mapping[str, str]) -> Json:
    """As the label set spells and orders them."""
    label_set = label_set_of(project)
    given = {label_set.field(field).name: value for field, value in answers.items()}
    return {f.name: f.value(given[f.name]).name for f in label_set.fields if f.name in given}
