"""The tallies of many episodes, added up."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from envcore.store.episodes.cells import Cell
from envcore.store.episodes.groups import Column, Group, merged
from envcore.store.episodes.tallies import added_up, key_of
from envcore.store.tables import tally_names


@dataclass(frozen=True)
class Count:
    """Of the episodes that have one tally."""

    name: str
    episodes: int
    total: float
    times: int
    success_rate: float | None
    task_id: str | None = None


class _Sum(NamedTuple):
    """Of one tally, over some episodes that are alike in the three last fields."""

    name: str
    episodes: int
    times: int
    total: float
    task_id: str
    collection: str | None
    outcome: str


@dataclass(frozen=True)
class Tallies:
    _by_kind: dict[str, list[_Sum]]
    _cells: list[Cell]

    @classmethod
    def of(cls, connection: sa.Connection, cells: list[Cell]) -> "Tallies":
        alike = defaultdict(list)
        for cell in cells:
            alike[cell.values("task_id", "collection", "outcome")].append(cell.sums)
        sums: list[tuple[Any, ...]] = [
            (*one, *facts) for facts, some in alike.items() for one in added_up(some)
        ]
        # Read last, so that it has the names of episodes that have ended in the meantime.
        names = {key: (kind, name) for key, kind, name in connection.execute(tally_names.select())}
        by_kind = defaultdict(list)
        for key, *figures in sums:
            kind, name = names[key]
            by_kind[kind].append(_Sum(name, *figures))
        return cls(dict(by_kind), cells)

    def counts(self, kind: str, *, by_task: bool = False) -> list[Count]:
        """The commonest first."""
        return _counts(self._by_kind.get(kind, ()), by_task=by_task)

    def counts_by_collection(self, kind: str) -> dict[str | None, list[Count]]:
        """The built-in data comes first."""
        sums = self._by_kind.get(kind, ())
        names = sorted({one.collection for one in sums}, key=lambda name: name or "")
        return {name: _counts(one for one in sums if one.collection == name) for name in names}

    def components_by_training_step(self) -> dict[tuple[str, int], float]:
        """What each component paid in all, at each training step."""
        totals = defaultdict[tuple[str, int], float](float)
        paid = self._by_kind.get("component", ())
        names = {key_of(("component", one.name)): one.name for one in paid}
        for cell in self._cells:
            step, outcome = cell.values("training_step", "outcome")
            if step is not None and outcome != "errored":
                for key, _, _, total in added_up([cell.sums]):
                    if key in names:
                        totals[names[key], step] += total
        return dict(sorted(totals.items()))


@dataclass(frozen=True)
class Breakdown:
    """Groups and tallies of the very same episodes."""

    _cells: list[Cell]
    tallies: Tallies

    def groups(self, *by: Column) -> list[Group]:
        """In the order of their keys, in which nothing comes first."""
        alike = defaultdict(list)
        for cell in self._cells:
            alike[cell.values(*by)].append(cell.group)
        keys = sorted(alike, key=lambda key: [(value is not None, value) for value in key])
        return [merged(key, alike[key]) for key in keys]


def _counts(sums: Iterable[_Sum], *, by_task: bool = False) -> list[Count]:
    named = defaultdict(list)
    for one in sums:
        named[one.name, one.task_id if by_task else None].append(one)
    counts = (_count(name, task_id, its) for (name, task_id), its in named.items())
    return sorted(counts, key=lambda count: (-count.episodes, count.name, count.task_id or ""))


def _count(name: str, task_id: str | None, sums: list[_Sum]) -> Count:
    won, lost = (
        sum(one.episodes for one in sums if one.outcome == outcome)
        for outcome in ("success", "failure")
    )
    return Count(
        name,
        episodes=sum(one.episodes for one in sums),
        total=sum(one.total for one in sums),
        times=sum(one.times for one in sums),
        success_rate=won / (won + lost) if won + lost else None,
        task_id=task_id,
    )
