"""Reading a project's items: each with the log of all that was said about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from itertools import takewhile
from typing import Any, Literal

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import new_id, now
from envcore.core.labels.label_set import LabelSet
from envcore.store.tables import annotators, claims, labels, project_items, projects

Giver = Literal["person", "model"]
EntryKind = Literal["label", "skip", "undo", "attempt", "decision", "undo_decision"]
ClaimState = Literal["leased", "labelled", "skipped"]
CaseState = Literal["open", "agreed", "disputed", "decided", "left_out", "known"]
RULINGS: tuple[EntryKind, ...] = ("decision", "undo_decision")

PAGE_SIZE = 500


@dataclass(frozen=True)
class Entry:
    """One line of the log. Sending the same `id` again adds nothing."""

    kind: EntryKind
    annotator: str
    answers: Json = field(default_factory=dict)
    ambiguous: bool = False
    note: str = ""
    suggestion: Json | None = None
    """An agent's name and its answer, if they were shown."""
    seconds: float | None = None
    episode_id: str | None = None
    given_by: Giver = "person"
    late: bool = False
    """Its lease had run out, and others had filled the overlap. It is kept, and does not count."""
    id: str = field(default_factory=new_id)
    at: datetime = field(default_factory=now)


@dataclass
class ProjectItem:
    number: int
    key: str
    state: CaseState
    subject: Json | None
    known: Json | None
    suggestion: Json | None
    log: list[Entry] = field(default_factory=list)

    @property
    def labels(self) -> dict[str, Entry]:
        """Each annotator's standing label."""
        return _standing_labels(self.log)

    @property
    def decision(self) -> Entry | None:
        rulings = [entry for entry in self.log if entry.kind in RULINGS]
        return rulings[-1] if rulings and rulings[-1].kind == "decision" else None

    @property
    def labels_when_decided(self) -> dict[str, Entry]:
        decision = self.decision
        return _standing_labels(takewhile(lambda entry: entry is not decision, self.log))

    @property
    def edition(self) -> int:
        """Grows whenever an annotator gives or takes back a label."""
        return sum(entry.kind in ("label", "skip", "undo") for entry in self.log)


def _standing_labels(log: Iterable[Entry]) -> dict[str, Entry]:
    standing = {}
    for entry in log:
        if entry.kind == "label" and not entry.late:
            standing[entry.annotator] = entry
        elif entry.kind in ("skip", "undo"):
            standing.pop(entry.annotator, None)
    return standing


@dataclass(frozen=True)
class Tally:
    labelled: int = 0
    skipped: int = 0
    leased: int = 0


_CASE = sa.select(
    *(project_items.c[part.name] for part in fields(ProjectItem) if part.name != "log")
)
_ENTRY = sa.select(labels.c["item"], *(labels.c[part.name] for part in fields(Entry)))


class ProjectItems:
    """Answers come under the names that `label_set` has for them today."""

    def __init__(self, connection: sa.Connection, project: int, label_set: LabelSet | None) -> None:
        self._connection, self._project = connection, project
        self._current = label_set.current if label_set else dict
        self._ours = _CASE.where(project_items.c.project == project)

    def with_keys(self, keys: Sequence[str]) -> dict[str, ProjectItem]:
        return {
            item.key: item for item in self._read(self._ours.where(project_items.c.key.in_(keys)))
        }

    def with_labels(self) -> Iterator[ProjectItem]:
        """In the order of their import, a page at a time."""
        query = self._ours.where(sa.exists().where(labels.c["item"] == project_items.c.number))
        query, last = query.order_by(project_items.c.number).limit(PAGE_SIZE), 0
        while page := self._read(query.where(project_items.c.number > last)):
            last = page[-1].number
            yield from page

    def most_disputed(self, limit: int) -> list[ProjectItem]:
        query = self._ours.where(project_items.c.state == "disputed")
        return self._read(
            query.order_by(project_items.c.dispute.desc(), project_items.c.number).limit(limit)
        )

    def last_decided(self, limit: int) -> list[ProjectItem]:
        """The oldest of them first."""
        latest = sa.select(sa.func.max(labels.c.number)).where(
            labels.c["item"] == project_items.c.number
        )
        query = self._ours.where(project_items.c.state.in_(("decided", "left_out")))
        return self._read(query.order_by(latest.scalar_subquery().desc()).limit(limit))[::-1]

    def last_handled(self, annotator: str, limit: int) -> list[ProjectItem]:
        """Those that they labelled or skipped, in the order in which they were served."""
        query = self._ours.join(claims, claims.c["item"] == project_items.c.number).where(
            claims.c.project == self._project,
            claims.c.state.in_(("labelled", "skipped")),
            claims.c.annotator == annotator,
        )
        return self._read(query.order_by(claims.c.number.desc()).limit(limit))[::-1]

    def states(self) -> dict[CaseState, int]:
        query = sa.select(project_items.c.state, sa.func.count()).filter_by(project=self._project)
        return {
            row[0]: row[1]
            for row in self._connection.execute(query.group_by(project_items.c.state))
        }

    def tallies(self) -> dict[str, Tally]:
        live = claims.c.expires_at.is_(None) | (claims.c.expires_at > now())
        query = sa.select(claims.c.annotator, claims.c.state, sa.func.count()).where(
            claims.c.project == self._project, live
        )
        counts: dict[str, dict[str, int]] = {}
        for name, state, count in self._connection.execute(
            query.group_by(claims.c.state, claims.c.annotator)
        ):
            counts.setdefault(name, {})[state] = count
        return {name: Tally(**counts[name]) for name in sorted(counts, key=str.casefold)}

    def spelling(self, annotator: str) -> str:
        """The name as this project first met it: Ana and ana are one person."""
        query = sa.select(annotators.c.name).filter_by(
            project=self._project, folded=annotator.casefold()
        )
        return self._connection.scalar(query) or annotator

    def edition(self) -> int:
        """Grows whenever the log does."""
        latest = sa.select(sa.func.max(labels.c.number)).where(labels.c.project == self._project)
        return self._connection.scalar(latest) or 0

    def untouched(self) -> dict[str, int]:
        """The keys and positions of those that nobody has had, in the order of their import."""
        is_claimed = sa.exists().where(claims.c["item"] == project_items.c.number)
        query = sa.select(project_items.c.key, project_items.c.position).filter_by(
            project=self._project, is_full=False
        )
        rows = self._connection.execute(query.where(~is_claimed).order_by(project_items.c.number))
        return {row.key: row.position for row in rows}

    def log_size(self) -> int:
        query = sa.select(sa.func.count()).where(labels.c.project == self._project)
        return self._connection.scalar(query) or 0

    def ranked_on(self) -> int | None:
        """The log's size when a model last put the queue in order."""
        query = sa.select(projects.c.ranked_on).filter_by(number=self._project)
        count: int | None = self._connection.scalar(query)
        return count

    def _read(self, query: sa.Select[*tuple[Any, ...]]) -> list[ProjectItem]:
        found = {row.number: ProjectItem(*row) for row in self._connection.execute(query)}
        log = _ENTRY.where(labels.c["item"].in_(found)).order_by(labels.c.number)
        for number, kind, annotator, answers, *rest in self._connection.execute(log):
            found[number].log.append(Entry(kind, annotator, self._current(answers), *rest))
        for item in found.values():
            item.known = item.known and self._current(item.known)
            if item.suggestion:
                item.suggestion["action"] = self._current(item.suggestion["action"])
        return list(found.values())
