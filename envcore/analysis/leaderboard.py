"""Ranking players, only ever on scenarios that they have all played under the same rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from envcore.analysis.intervals import mean_interval
from envcore.store.results import Try

Ground = frozenset[tuple[int, int]]
"""Scenarios, each with its rules."""

# Only the busiest players' scenarios are considered as common ground.
_SETTERS = 12
_MOST_BOARDS = 6


@dataclass(frozen=True)
class Standing:
    player: str
    mean_score: float
    interval: tuple[float, float] | None
    success_rate: float


@dataclass(frozen=True)
class Board:
    scenarios: int
    standings: list[Standing]
    unranked: dict[str, int]
    """The other players, and how many of the scenarios each has played."""


def boards(tries: Iterable[Try]) -> list[Board]:
    """One for each set of players with common ground. The one that ranks the most comes first."""
    played: dict[str, dict[tuple[int, int], Try]] = {}
    for one in tries:
        played.setdefault(one.player, {})[one.scenario_key, one.rules_key] = one
    grounds = {player: frozenset(theirs) for player, theirs in played.items()}
    shared: dict[frozenset[str], Ground] = {}
    for candidate in _candidates(grounds):
        players = frozenset(player for player, theirs in grounds.items() if candidate <= theirs)
        if players not in shared:
            shared[players] = frozenset.intersection(*(grounds[player] for player in players))

    def comparisons(players: frozenset[str]) -> tuple[int, int, list[str]]:
        return -(len(players) - 1) * len(shared[players]), -len(shared[players]), sorted(players)

    return [
        Board(
            len(ground := shared[players]),
            sorted(
                (_standing(player, [played[player][key] for key in ground]) for player in players),
                key=lambda standing: (-standing.mean_score, standing.player),
            ),
            {player: len(grounds[player] & ground) for player in sorted(grounds.keys() - players)},
        )
        for players in sorted(shared, key=comparisons)[:_MOST_BOARDS]
    ]


def _candidates(grounds: dict[str, Ground]) -> Iterable[Ground]:
    """Each player's scenarios, narrowed by one more player's at a time."""
    busiest = sorted(grounds, key=lambda player: (-len(grounds[player]), player))[:_SETTERS]
    distinct = list(dict.fromkeys(grounds[player] for player in busiest))
    for position, common in enumerate(distinct):
        yield common
        for other in distinct[position + 1 :]:
            if narrower := common & other:
                yield (common := narrower)


def _standing(player: str, tries: list[Try]) -> Standing:
    scores = [one.score for one in tries]
    return Standing(player, fmean(scores), mean_interval(scores), fmean(t.success for t in tries))
