"""The figures of a group of ended episodes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from envcore.store.episodes.returns import Measure, has_only_a_return, return_in
from envcore.store.tables import results

Column = Literal[
    "env", "task_id", "split", "collection", "player", "run_id", "rules", "outcome", "training_step"
]

PLAYED_OUT = results.c.outcome != "errored"
RETURN = return_in(results, PLAYED_OUT)
ONLY_RETURN = has_only_a_return(results, PLAYED_OUT)
_WON = sa.case((results.c.outcome == "success", 1.0), (results.c.outcome == "failure", 0.0))
# One that broke off says nothing of how much its player needs.
_STEPS, _TOKENS = (sa.case((PLAYED_OUT, column)) for column in results.c["step_count", "tokens"])

FIGURES: tuple[sa.ColumnElement[Any], ...] = (
    sa.func.count(results.c.episode),
    sa.func.count(results.c.score),
    *(sa.cast(sa.func.avg(one), sa.Double) for one in (results.c.score, _WON, _STEPS, _TOKENS)),
    sa.func.max(results.c.started_at),
    sa.func.count(_WON),
    sa.func.count(RETURN),
    sa.cast(sa.func.avg(RETURN), sa.Double),
    *(sa.func.count(sa.case((which, 1))) for which in (ONLY_RETURN, results.c.is_rewarded)),
    sa.func.count(_STEPS),
    sa.func.count(_TOKENS),
)
"""The fields of a `Group` after its key."""

FINGERPRINT: tuple[sa.ColumnElement[Any], ...] = (
    sa.func.count(results.c.episode),
    sa.func.count(_STEPS),
    *map(sa.func.max, results.c["episode", "started_at", "reindexed_at"]),
    *map(sa.func.sum, results.c["step_count", "tokens", "total_reward"]),
)
"""It changes when an episode ends, goes, is played on or is reindexed. SQLite gives the number of
a deleted last episode to the next, which `started_at` tells from it."""


@dataclass(frozen=True)
class Group:
    key: tuple[Any, ...]
    episodes: int
    scored: int
    mean_score: float | None
    success_rate: float | None
    mean_steps: float | None
    mean_tokens: float | None
    latest: datetime | None
    judged: int = 0
    """How many say whether they succeeded."""
    returned: int = 0
    mean_return: float | None = None
    only_returned: int = 0
    rewarded: int = 0
    """How many have components that are known, if only to be none."""
    played_out: int = 0
    with_tokens: int = 0

    @property
    def measure(self) -> Measure:
        return measure_of([self])

    def mean(self, measure: Measure) -> float | None:
        return self.mean_score if measure == "score" else self.mean_return

    def measured(self, measure: Measure) -> int:
        return self.scored if measure == "score" else self.returned


def measure_of(groups: Sequence[Group]) -> Measure:
    """By which they can be set beside each other."""
    return "return" if any(group.only_returned for group in groups) else "score"


def merged(key: tuple[Any, ...], groups: Sequence[Group]) -> Group:
    """Of groups that share no episode."""
    return Group(
        key,
        episodes=sum(one.episodes for one in groups),
        scored=sum(one.scored for one in groups),
        mean_score=_mean((one.mean_score, one.scored) for one in groups),
        success_rate=_mean((one.success_rate, one.judged) for one in groups),
        mean_steps=_mean((one.mean_steps, one.played_out) for one in groups),
        mean_tokens=_mean((one.mean_tokens, one.with_tokens) for one in groups),
        latest=max((one.latest for one in groups if one.latest), default=None),
        judged=sum(one.judged for one in groups),
        returned=sum(one.returned for one in groups),
        mean_return=_mean((one.mean_return, one.returned) for one in groups),
        only_returned=sum(one.only_returned for one in groups),
        rewarded=sum(one.rewarded for one in groups),
        played_out=sum(one.played_out for one in groups),
        with_tokens=sum(one.with_tokens for one in groups),
    )


def _mean(weighted: Iterable[tuple[float | None, int]]) -> float | None:
    known = [(mean * count, count) for mean, count in weighted if mean is not None]
    return sum(total for total, _ in known) / sum(count for _, count in known) if known else None
