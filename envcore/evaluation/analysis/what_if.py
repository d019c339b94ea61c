"""Stored episodes priced under other rules. Nothing stored is changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean, median
from typing import Any, NamedTuple

from envcore.core.contract.environment import Environment
from envcore.core.rewards.pricing import Paid, PricedRules
from envcore.core.rewards.rules import UNGRADED, Rules, rounded
from envcore.store.episodes.indexing import UNCHANGED
from envcore.store.episodes.results import Results
from envcore.store.episodes.selection import Selection


class Repriced(NamedTuple):
    """A return is the sum of an episode's rewards."""

    id: str
    player: str
    task_id: str
    collection: str | None
    old_score: float | None
    old_return: float
    score: float | None
    new_return: float
    success: bool | None
    steps: int
    paid_for_nothing: float
    """What it gained by steps that changed nothing and ended nothing."""


@dataclass(frozen=True)
class Move:
    """One player's means and place, under the old rules and then the new."""

    player: str
    episodes: int
    returns: tuple[float, float]
    scores: tuple[float | None, float | None]
    places: tuple[int, int]


class LeftOut(NamedTuple):
    """How many episodes were not priced, for each reason."""

    other_rules: int
    other_collection: int
    errored: int
    ungraded: int
    """With those that were imported without their answers."""


def reprice(env: Environment, rules: Rules, rows: Iterable[Any]) -> list[Repriced]:
    """Gives what `rerun.rescore` does, from the rows of `Results.to_price`.

    An episode is left out if its return would be 0 only because nothing graded it.
    """
    prices_in, found = cache(partial(PricedRules, rules)), []
    for row in rows:
        episode_id, player, task, data, old_score, old_return, is_sparse, inputs, findings = row
        prices = prices_in(task)
        steps = _until_the_end(map(prices.paid, findings.splitlines()))
        result = env.logic(task).score(inputs, prices, steps)
        if result.score is None and (is_sparse or all(UNGRADED in s.kinds for s in steps)):
            continue
        total = rounded(sum(step.earned for step in steps))
        idle = sum(
            s.earned for s in steps if UNCHANGED.kind in s.kinds and s.earned > 0 and not s.ends
        )
        if is_sparse:
            total, idle = (result.score or 0.0) * bool(steps and steps[-1].ends), 0.0
        found.append(
            Repriced(
                *(episode_id, player, task, data, old_score, old_return or 0.0),
                *(result.score, total, result.success, len(steps), idle),
            )
        )
    return found


def left_out(results: Results, chosen: Selection, offered: Selection, priced: int) -> LeftOut:
    """Of the `chosen` episodes, those `offered` to `reprice` gave `priced` results."""
    by_rules = {group.key[0]: group.episodes for group in results.groups(chosen, "rules")}
    outcomes = {group.key[0]: group.episodes for group in results.groups(offered, "outcome")}
    same_rules, errored = by_rules.get(offered.rules, 0), outcomes.get("errored", 0)
    return LeftOut(
        other_rules=sum(by_rules.values()) - same_rules,
        other_collection=same_rules - sum(outcomes.values()),
        errored=errored,
        ungraded=sum(outcomes.values()) - errored - priced,
    )


def moves(episodes: Sequence[Repriced]) -> list[Move]:
    """Players in the order of their new mean return, which is what training follows."""
    by_player: dict[str, list[Repriced]] = {}
    for episode in episodes:
        by_player.setdefault(episode.player, []).append(episode)
    returns = {
        player: (fmean(e.old_return for e in theirs), fmean(e.new_return for e in theirs))
        for player, theirs in by_player.items()
    }

    def place(player: str, side: int) -> int:
        return 1 + sum(other[side] > returns[player][side] for other in returns.values())

    found = [
        Move(
            player,
            len(theirs),
            returns[player],
            (_mean([e.old_score for e in theirs]), _mean([e.score for e in theirs])),
            (place(player, 0), place(player, 1)),
        )
        for player, theirs in by_player.items()
    ]
    return sorted(found, key=lambda move: (move.places[1], move.player))


def disagreements(episodes: Sequence[Repriced]) -> tuple[list[Repriced], list[Repriced]]:
    """Failures that earned at least the median success on their task and data, and the reverse.

    The worst come first.
    """
    returns: dict[object, list[float]] = {}
    for e in episodes:
        returns.setdefault((e.task_id, e.collection, e.success), []).append(e.new_return)
    medians = {key: median(values) for key, values in returns.items()}

    def beyond(success: bool, sign: int) -> list[Repriced]:
        gaps = {
            e: sign * (e.new_return - medians[others])
            for e in episodes
            if e.success is success
            and (others := (e.task_id, e.collection, not success)) in medians
        }
        return sorted((e for e, gap in gaps.items() if gap >= 0), key=lambda e: -gaps[e])

    return beyond(False, 1), beyond(True, -1)


def _until_the_end(steps: Iterable[Paid]) -> list[Paid]:
    taken = []
    for step in steps:
        taken.append(step)
        if step.ends:
            break
    return taken


def _mean(scores: list[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return fmean(known) if known else None
