"""Marks: what an annotator or a lead has typed for a case, to and from the log."""

from typing import Literal

from pydantic import Field

from envcore.core.data import Frozen, Json, quoted
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Name
from envcore.labels.projects import choices
from envcore.store.cases import Case, Entry, EntryKind
from envcore.store.projects import Project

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


_KINDS: dict[Role, dict[str, EntryKind]] = {
    "label": {"done": "label", "skipped": "skip", "open": "undo"},
    "settle": {"done": "decision", "skipped": "decision", "open": "undo_decision"},
}


def entry_for(mark: Mark, project: Project, case: Case, who: str, role: Role) -> Entry:
    answers: Json = {}
    episode_id = None
    if project.kind != "mail" and role == "label":
        raise InvalidInputError("In this project a label is given by playing.")
    if mark.status == "done" and project.kind == "mail":
        answers = _checked(mark, project)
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


def _checked(mark: Mark, project: Project) -> Json:
    known = choices(project)
    for field, value in mark.answers.items():
        if value not in known.get(field, ()):
            raise InvalidInputError(f"{quoted(value)} is not a choice for {quoted(field)}.")
    if not mark.answers and not mark.ambiguous:
        raise InvalidInputError("A label needs an answer, or the flag for ambiguous.")
    return {field: mark.answers[field] for field in known if field in mark.answers}
