"""Marks: what an annotator or a lead has typed for a case, to and from the log."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from envcore.annotation.projects import label_set_of
from envcore.core.data import Frozen, Json
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Name
from envcore.store.annotation.items import Case, Entry, EntryKind
from envcore.store.annotation.projects import Project

Role = Literal["label", "settle"]
MAX_NOTE_LENGTH = 2000
PICK = "pick"
"""Where a label is an episode or an action, a lead picks one annotator's."""


class Mark(Frozen):
    id: Name
    key: Name
    status: Literal["done", "skipped", "open"]
    """Open takes back an earlier mark. When a lead skips, the case is left out of the gold."""
    answers: dict[str, str] = Field(default_factory=dict)
    ambiguous: bool = False
    note: str = Field(default="", max_length=MAX_NOTE_LENGTH)
    saw_suggestion: bool = False
    revises: bool = False
    """Whether the browser knew of an earlier mark."""
    seconds: float | None = Field(default=None, ge=0)
    edition: int | None = None
    """Of the case, as the lead saw it."""


_KINDS: dict[Role, dict[str, EntryKind]] = {
    "label": {"done": "label", "skipped": "skip", "open": "undo"},
    "settle": {"done": "decision", "skipped": "decision", "open": "undo_decision"},
}


def entry_for(mark: Mark, project: Project, case: Case, who: str, role: Role) -> Entry:
    answers: Json = {}
    episode_id = None
    if project.kind != "mail" and role == "label":
        raise InvalidInputError("In this project a label is given by playing.")
    if role == "settle" and mark.status != "open" and mark.edition not in (None, case.edition):
        raise InvalidInputError("Its labels changed while it was on show. Decide it again.")
    if mark.status == "done" and project.kind == "mail":
        if not (answers := checked_answers(project, mark.answers)) and not mark.ambiguous:
            raise InvalidInputError("A label needs an answer, or the flag for ambiguous.")
    elif mark.status == "done":
        if (picked := case.labels.get(mark.answers.get(PICK, ""))) is None:
            raise InvalidInputError("That annotator has no label on this item.")
        answers, episode_id = picked.answers, picked.episode_id
    return Entry(
        _KINDS[role][mark.status],
        who,
        answers,
        ambiguous=mark.ambiguous,
        note=mark.note.strip(),
        suggestion=case.suggestion if mark.saw_suggestion else None,
        seconds=mark.seconds,
        episode_id=episode_id,
        id=mark.id,
    )


def mark_of(case: Case, project: Project, who: str, role: Role) -> Json:
    """Of a case that they have dealt with."""
    entry = case.labels.get(who) if role == "label" else case.decision
    if entry is None or not (entry.answers or entry.ambiguous):
        return {"key": case.key, "status": "skipped"}
    answers = entry.answers
    if project.kind != "mail":
        same = (
            name
            for name, label in case.labels.items()
            if (label.answers, label.episode_id) == (entry.answers, entry.episode_id)
        )
        answers = {PICK: next(same, "")}
    return {
        "key": case.key,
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
