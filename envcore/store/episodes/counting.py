"""The tallies of many episodes, added up in one pass over them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from envcore.store.episodes.selection import Selection
from envcore.store.episodes.tallies import added_up
from envcore.store.tables import results, tally_lists, tally_names

_AT_ONCE = 20_000
_LISTS = sa.select(
    tally_lists.c.tallies, *results.c["task_id", "collection", "outcome", "training_step"]
).join_from(results, tally_lists, tally_lists.c.episode == results.c.episode)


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
    """Of one tally, over some episodes that are alike in the four last fields."""

    name: str
    episodes: int
    total: float
    times: int
    task_id: str
    collection: str | None
    outcome: str
    training_step: int | None


@dataclass(frozen=True)
class Tallies:
    _by_kind: dict[str, list[_Sum]]

    @classmethod
    def read(cls, connection: sa.Connection, selection: Selection) -> "Tallies":
        query = _LISTS.where(*selection.conditions()).execution_options(yield_per=_AT_ONCE)
        sums: list[tuple[Any, ...]] = []
        for rows in connection.execute(query).partitions():
            alike = defaultdict(list)
            for row in rows:
                alike[row[1:]].append(row[0])
            sums += [(*one, *facts) for facts, lists in alike.items() for one in added_up(lists)]
        # Read last, so that it has the names of episodes that have ended in the meantime.
        names = {key: (kind, name) for key, kind, name in connection.execute(tally_names.select())}
        by_kind = defaultdict(list)
        for key, *figures in sums:
            kind, name = names[key]
            by_kind[kind].append(_Sum(name, *figures))
        return cls(dict(by_kind))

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
        for one in self._by_kind.get("component", ()):
            if one.training_step is not None and one.outcome != "errored":
                totals[one.name, one.training_step] += one.total
        return dict(sorted(totals.items()))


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
