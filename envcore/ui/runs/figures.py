"""The figures of one whole run."""

from functools import lru_cache

from envcore.evaluation.analysis.run_settings import settings_of
from envcore.evaluation.analysis.run_summary import Summary, summarise
from envcore.evaluation.analysis.spending import spending_of
from envcore.store.episodes.runs import Outline
from envcore.ui.shared import context, run_settings, words
from envcore.ui.shared.markup import Content, link, show, tag

PASS_K = "pass^k is the chance that k tries at a task all succeed."
_TRIES = (1, 2, 3, 4, 5, 8, 10, 16)
_IN_PLAY_LISTED = 5


def shown_tries(most: int) -> list[int]:
    """The values of k that pass^k is shown for. None, with only one try at each task."""
    return sorted({most, *(k for k in _TRIES if k < most)}) if most > 1 else []


def run_figures(run: Outline) -> None:
    store, run_id = context.service().store, run.id
    summary = _summary(run_id, store.results.fingerprint())
    facts = [
        _figure("Mean score", summary.mean_score, summary.interval),
        _figure("Mean return", summary.mean_return, summary.return_interval),
        [
            tag("span", f"pass^{k} ", tag("b", words.score(summary.pass_k[k])), title=PASS_K)
            for k in shown_tries(len(summary.pass_k))
        ],
    ]
    if spending := spending_of(store, run_id, run.agent):
        facts.append(tag("span", "Spent ", tag("b", spending.in_words())))
    if playing := store.runs.episodes(run_id, "open"):
        links = (
            (" ", link(str(number), "replay", episode=episode.id))
            for number, episode in enumerate(playing[-_IN_PLAY_LISTED:], start=1)
        )
        facts.append(tag("span", f"{len(playing):,} in play. Watch:", links))
    if any(facts):
        show(tag("div.row.run-figures", tag("span.label", "The whole run"), facts))
    if run.played is not None:
        show(run_settings.of_one(settings_of(store, run)))


@lru_cache(maxsize=16)
def _summary(run_id: str, fingerprint: object) -> Summary:
    return summarise(context.service().store.runs.episodes(run_id))


def _figure(name: str, mean: float | None, interval: tuple[float, float] | None) -> Content:
    if mean is None:
        return None
    spread = tag("span.quiet", f" (95%: {words.interval(interval)})") if interval else None
    return tag("span", f"{name} ", tag("b", words.score(mean)), spread)
