"""Two episodes step by step, and two runs scenario by scenario."""

from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean
from typing import Any

from envcore.core.episode import Episode
from envcore.core.rewards.rules import rounded
from envcore.evaluation.analysis.intervals import difference_interval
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


@dataclass(frozen=True)
class Pair:
    task_id: str
    seed: int
    scores: tuple[float, float]
    """Means, where a run tried the scenario more than once."""
    episode_ids: tuple[str, str]

    @property
    def difference(self) -> float:
        return rounded(self.scores[1] - self.scores[0])


@dataclass(frozen=True)
class Pairing:
    """Differences are the second run's score less the first's."""

    pairs: list[Pair]
    unpaired: tuple[int, int]
    differing_rules: tuple[str, str] | None
    """Their names, where a scenario was scored by other rules in each run."""

    @property
    def means(self) -> list[float]:
        return [fmean(pair.scores[side] for pair in self.pairs) for side in (0, 1)]

    @property
    def interval(self) -> tuple[float, float] | None:
        return difference_interval([pair.difference for pair in self.pairs])

    @property
    def won(self) -> list[Pair]:
        return sorted((p for p in self.pairs if p.difference > 0), key=lambda p: -p.difference)

    @property
    def lost(self) -> list[Pair]:
        return sorted((p for p in self.pairs if p.difference < 0), key=lambda p: p.difference)


def pair_runs(store: Store, first_id: str, second_id: str) -> Pairing:
    first, second = (_by_scenario(store, run_id) for run_id in (first_id, second_id))
    both = [(first[key], second[key]) for key in first if key in second]
    differing = ((a.rules, b.rules) for (a, *_), (b, *_) in both if a.rules_key != b.rules_key)
    return Pairing(
        [_pair(*sides) for sides in both],
        (len(first) - len(both), len(second) - len(both)),
        next(differing, None),
    )


def _by_scenario(store: Store, run_id: str) -> dict[int, list[Any]]:
    found: dict[int, list[Any]] = {}
    for row in store.results.scored(Selection(run_id=run_id)):
        found.setdefault(row.scenario_key, []).append(row)
    return found


def _pair(first: list[Any], second: list[Any]) -> Pair:
    """Of several tries, the episodes shown are those nearest to their run's mean."""

    def typical(tries: list[Any]) -> tuple[float, str]:
        mean = fmean(row.score for row in tries)
        return mean, min(tries, key=lambda row: abs(row.score - mean)).id

    (score, one), (other_score, other) = typical(first), typical(second)
    return Pair(first[0].task_id, first[0].seed, (score, other_score), (one, other))
