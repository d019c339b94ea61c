"""A run's scores and returns, overall and by task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from envcore.evaluation.analysis.intervals import mean_interval, return_interval
from envcore.store.episodes.returns import Measure
from envcore.store.episodes.runs import RunEpisode

# The most repeats that a plan may have. A trainer can try one scenario far more often.
_MOST_K = 1000


@dataclass(frozen=True)
class Summary:
    """Errored, unfinished and ungraded episodes count in no average."""

    episodes: int
    scored: int
    errored: int
    mean_score: float | None
    interval: tuple[float, float] | None
    """95%, over scenarios: repeats of one are not independent."""
    success_rate: float | None
    """Over the episodes that say whether they succeeded."""
    pass_k: dict[int, float]
    """The chance that k tries at a scenario all succeed."""
    returned: int
    """How many episodes have a return."""
    mean_return: float | None
    return_interval: tuple[float, float] | None
    measure: Measure
    """What ranks and pairs it."""


def summarise(episodes: Sequence[RunEpisode]) -> Summary:
    scores = _by_scenario(episodes, lambda episode: episode.score)
    verdicts = _by_scenario(episodes, lambda episode: episode.success)
    returns = _by_scenario(episodes, lambda episode: episode.earned)
    means, mean_returns = list(map(fmean, scores)), list(map(fmean, returns))
    counts = [(len(same), same.count(True)) for same in verdicts]
    most_tries = max((tried for tried, _ in counts), default=0)
    pass_k = {
        k: fmean(comb(won, k) / comb(tried, k) for tried, won in counts if tried >= k)
        for k in range(1, min(most_tries, _MOST_K) + 1)
    }
    return Summary(
        episodes=sum(episode.status != "open" for episode in episodes),
        scored=sum(map(len, scores)),
        errored=sum(episode.status == "errored" for episode in episodes),
        mean_score=fmean(means) if means else None,
        interval=mean_interval(means),
        success_rate=pass_k.get(1),
        pass_k=pass_k,
        returned=sum(map(len, returns)),
        mean_return=fmean(mean_returns) if returns else None,
        return_interval=return_interval(mean_returns),
        measure="return" if any(episode.has_only_a_return for episode in episodes) else "score",
    )


def by_task(episodes: Sequence[RunEpisode]) -> dict[str, Summary]:
    tasks = sorted({episode.task_id for episode in episodes})
    return {task: summarise([e for e in episodes if e.task_id == task]) for task in tasks}


def _by_scenario(
    episodes: Sequence[RunEpisode], measure: Callable[[RunEpisode], float | None]
) -> list[list[float]]:
    """Of each scenario, what was measured in its tries."""
    tries: dict[tuple[str, int], list[float]] = {}
    for episode in episodes:
        if (value := measure(episode)) is not None:
            tries.setdefault((episode.task_id, episode.seed), []).append(value)
    return list(tries.values())
