"""Two episodes step by step, and two runs scenario by scenario."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from math import inf
from statistics import fmean
from typing import Any, NamedTuple

from envcore.core.contract.reading import RECORDED
from envcore.core.data import content_hash
from envcore.core.episode import Episode, Step
from envcore.core.rewards.rules import rounded
from envcore.core.tools import is_tool_call
from envcore.evaluation.analysis.intervals import difference_interval
from envcore.store.episodes.returns import Measure
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store


def first_divergence(first: Episode, second: Episode) -> int | None:
    """The index of the first step at which they act differently, or get different results."""
    for index, (one, other) in enumerate(zip_longest(first.steps, second.steps)):
        if not (one and other) or (one.action, one.observation) != (
            other.action,
            other.observation,
        ):
            return index
    return None


def calls_only_in(episode: Episode, other: Episode) -> list[Step]:
    """Its tool calls that the other never makes with the same arguments."""
    theirs = {content_hash(step.action) for step in other.steps}
    calls = (step for step in episode.steps if is_tool_call(step.action))
    return [step for step in calls if content_hash(step.action) not in theirs]


@dataclass(frozen=True)
class Pair:
    task_id: str
    seed: int
    scores: tuple[float, float]
    """Or returns. They are means where a run tried the scenario more than once."""
    episode_ids: tuple[str, str]

    @property
    def difference(self) -> float:
        return rounded(self.scores[1] - self.scores[0])


@dataclass(frozen=True)
class Pairing:
    """Differences are the second run's measure less the first's."""

    pairs: list[Pair]
    unpaired: tuple[int, int]
    differing_rules: tuple[str, str] | None
    """Their names, where a scenario was scored by other rules in each run."""
    measure: Measure
    unlike: int
    """How many pairs of recordings share a task's id, and yet seem to be of different tasks."""

    @property
    def means(self) -> list[float]:
        return [fmean(pair.scores[side] for pair in self.pairs) for side in (0, 1)]

    @property
    def interval(self) -> tuple[float, float] | None:
        differences = [pair.difference for pair in self.pairs]
        return difference_interval(differences, 1.0 if self.measure == "score" else inf)

    @property
    def won(self) -> list[Pair]:
        return sorted((p for p in self.pairs if p.difference > 0), key=lambda p: -p.difference)

    @property
    def lost(self) -> list[Pair]:
        return sorted((p for p in self.pairs if p.difference < 0), key=lambda p: p.difference)


class _Try(NamedTuple):
    value: float
    row: Any


def pair_runs(store: Store, first_id: str, second_id: str, *, by_content: bool = False) -> Pairing:
    """Recordings pair by their task ids, unless `by_content`."""
    runs = [store.results.measured(Selection(run_id=run_id)) for run_id in (first_id, second_id)]
    by_return = any(row.has_only_a_return for rows in runs for row in rows)
    first, second = (_by_scenario(rows, by_return, by_content) for rows in runs)
    both = [(first[key], second[key]) for key in first if key in second]
    rows = [(one[0].row, other[0].row) for one, other in both]
    return Pairing(
        [_pair(*sides) for sides in both],
        (len(first) - len(both), len(second) - len(both)),
        next(((a.rules, b.rules) for a, b in rows if a.rules_key != b.rules_key), None),
        "return" if by_return else "score",
        sum(a.scenario_key != b.scenario_key for a, b in rows),
    )


def _by_scenario(
    rows: Sequence[Any], by_return: bool, by_content: bool
) -> dict[object, list[_Try]]:
    found: dict[object, list[_Try]] = {}
    for row in rows:
        key = (
            (row.task_id, row.seed) if row.env == RECORDED and not by_content else row.scenario_key
        )
        value = row.earned if by_return and row.earned is not None else row.score
        found.setdefault(key, []).append(_Try(value, row))
    return found


def _pair(first: list[_Try], second: list[_Try]) -> Pair:
    """Of several tries, the episodes shown are the better run's best and the other's worst."""
    means = fmean(one.value for one in first), fmean(one.value for one in second)
    sign = (means[0] > means[1]) - (means[0] < means[1])
    one = max(first, key=lambda it: sign * it.value).row
    other = min(second, key=lambda it: sign * it.value).row
    return Pair(one.task_id, one.seed, means, (one.id, other.id))
