"""Ranking players, only ever on scenarios that they have all played under the same rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from envcore.evaluation.analysis.intervals import mean_interval, return_interval
from envcore.store.episodes.results import Try
from envcore.store.episodes.returns import Measure

Ground = NDArray[np.int64]
"""The keys of scenarios with their rules, in order."""

# Only the busiest players' scenarios are considered as common ground.
_SETTERS = 12
_MOST_BOARDS = 6


@dataclass(frozen=True)
class Standing:
    player: str
    mean: float
    interval: tuple[float, float] | None
    success_rate: float | None
    """Over the scenarios on which a try says whether it succeeded."""


@dataclass(frozen=True)
class Board:
    scenarios: int
    standings: list[Standing]
    unranked: dict[str, int]
    """The other players, and how many of the scenarios each has played."""
    measure: Measure


class _Record(NamedTuple):
    """One player's means over their tries at each scenario."""

    ground: Ground
    scores: NDArray[np.float64]
    """NaN where a try has none."""
    returns: NDArray[np.float64]
    successes: NDArray[np.float64]
    """NaN where no try says whether it succeeded."""

    def covers(self, ground: Ground) -> bool:
        return len(self.ground) >= len(ground) == len(_common(ground, self.ground))


def boards(tries: Iterable[Try]) -> list[Board]:
    """One for each set of players with common ground. The one that ranks the most comes first."""
    by_player: dict[str, list[Try]] = {}
    for one in tries:
        by_player.setdefault(one[0], []).append(one)
    records = {player: _record(theirs) for player, theirs in sorted(by_player.items())}
    shared: dict[tuple[str, ...], Ground] = {}
    for candidate in _candidates(records):
        players = tuple(player for player, record in records.items() if record.covers(candidate))
        if players not in shared:
            shared[players] = reduce(_common, (records[player].ground for player in players))

    def comparisons(players: tuple[str, ...]) -> tuple[int, int]:
        return (len(players) - 1) * len(shared[players]), len(shared[players])

    best = sorted(shared, key=comparisons, reverse=True)[:_MOST_BOARDS]
    return [_board(records, set(players), shared[players]) for players in best]


def _record(tries: list[Try]) -> _Record:
    ground, places = np.unique([one[1] for one in tries], return_inverse=True)

    def means(values: list[object]) -> NDArray[np.float64]:
        numbers = np.array(values, dtype=float)
        times = np.bincount(places, ~np.isnan(numbers))
        return np.bincount(places, np.nan_to_num(numbers)) / np.where(times, times, np.nan)

    scores = np.array([one[2] for one in tries], dtype=float)
    returns, successes = (means([one[n] for one in tries]) for n in (4, 3))
    return _Record(ground, np.bincount(places, scores) / np.bincount(places), returns, successes)


def _candidates(records: dict[str, _Record]) -> Iterator[Ground]:
    """Each player's scenarios, narrowed by one more player's at a time."""
    grounds = sorted((record.ground for record in records.values()), key=len, reverse=True)
    distinct = list({ground.tobytes(): ground for ground in grounds}.values())[:_SETTERS]
    for position, common in enumerate(distinct):
        yield common
        for other in distinct[position + 1 :]:
            if 0 < len(narrower := _common(other, common)) < len(common):
                yield (common := narrower)


def _board(records: dict[str, _Record], players: set[str], ground: Ground) -> Board:
    places = {
        name: np.searchsorted(r.ground, ground) for name, r in records.items() if name in players
    }
    has_scores = not any(np.isnan(records[name].scores[at]).any() for name, at in places.items())
    interval_of, standings = mean_interval if has_scores else return_interval, []
    for player, at in places.items():
        record = records[player]
        values, successes = (
            (record.scores if has_scores else record.returns)[at],
            record.successes[at],
        )
        won = None if np.isnan(successes).all() else float(np.nanmean(successes))
        standings.append(Standing(player, float(values.mean()), interval_of(values.tolist()), won))
    unranked = {
        player: len(_common(record.ground, ground))
        for player, record in records.items()
        if player not in players
    }
    standings.sort(key=lambda one: -one.mean)
    return Board(len(ground), standings, unranked, "score" if has_scores else "return")


def _common(some: Ground, others: Ground) -> Ground:
    """Quick where `some` is the shorter."""
    found: Ground = some[others.take(np.searchsorted(others, some), mode="clip") == some]
    return found
