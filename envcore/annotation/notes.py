"""What annotators have told the lead beside their answers: notes, flags, skips and changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from envcore.annotation.projects import choices
from envcore.annotation.settling import Change, changes_since_decided
from envcore.core.labels.label_set import spoken
from envcore.store.annotation.items import Entry, ProjectItem
from envcore.store.annotation.projects import Project

Kind = Literal["note", "flag", "skip", "change"]


@dataclass(frozen=True)
class Note:
    item: ProjectItem
    annotator: str
    kinds: frozenset[Kind]
    did: str
    note: str
    at: datetime


def notes(project: Project, items: Iterable[ProjectItem]) -> list[Note]:
    """At most one for each annotator and item, the newest first."""
    found = (note for item in items for note in _on(project, item))
    return sorted(found, key=lambda note: note.at, reverse=True)


def in_words(project: Project, label: Entry) -> str:
    given = (spoken(label.answers[field]) for field in choices(project) if field in label.answers)
    return ", ".join(given) or "no answer"


def change_in_words(project: Project, change: Change) -> str:
    before, after = change.before, change.after
    if after is None:
        return "took back their label"
    was = before.answers if before else {}
    new = {
        f: after.answers[f]
        for f in choices(project)
        if after.answers.get(f, was.get(f)) != was.get(f)
    }
    did = [
        f"changed {spoken(was[field])} to {spoken(value)}"
        if field in was
        else f"gave {spoken(value)}"
        for field, value in new.items()
    ]
    if after.ambiguous != bool(before and before.ambiguous):
        did.append("flagged it" if after.ambiguous else "took back their flag")
    return ", ".join(did) or "labelled it again"


def _on(project: Project, item: ProjectItem) -> Iterator[Note]:
    changes = {change.annotator: change for change in changes_since_decided(item)}
    latest = {e.annotator: e for e in item.log if e.kind in ("label", "skip", "undo")}
    for name, entry in latest.items():
        note = "" if entry.kind == "undo" else entry.note
        holds: dict[Kind, bool] = {
            "note": bool(note),
            "flag": entry.kind == "label" and entry.ambiguous,
            "skip": entry.kind == "skip",
            "change": name in changes,
        }
        if not (kinds := frozenset(kind for kind in holds if holds[kind])):
            continue
        if name in changes:
            did = f"{change_in_words(project, changes[name])}, after it was settled"
        elif holds["skip"]:
            did = "skipped it"
        else:
            did = (
                f"{'flagged it, with' if holds['flag'] else 'answered'} {in_words(project, entry)}"
            )
        yield Note(item, name, kinds, did, note, entry.at)
