"""Two runs, paired by scenario."""

from collections.abc import Sequence

import streamlit as st

from envcore import registry
from envcore.core.contract.reading import RECORDED
from envcore.evaluation.analysis.comparison import Pair, Pairing, pair_runs
from envcore.evaluation.analysis.run_settings import settings_of
from envcore.evaluation.analysis.run_summary import Summary, summarise
from envcore.evaluation.analysis.spending import spending_of
from envcore.store.episodes.runs import Outline
from envcore.ui.runs.figures import PASS_K, shown_tries
from envcore.ui.runs.filters import run_title
from envcore.ui.shared import address, context, run_settings, words
from envcore.ui.shared.markup import Tone, link, notice, show, table, tag

_LISTED = 100


def compare_runs() -> None:
    store = context.service().store
    runs = store.runs.outlines()
    titles = {
        run.id: f"{registry.reader(run.env).title}: " * (run.env != RECORDED) + run_title(run)
        for run in runs.values()
    }
    start = (", or ", link("start one", "runs", tab="new")) if context.may("manage") else None
    if not runs:
        notice("There is no run yet. Make one with ", tag("code", "playthrough eval"), start, ".")
        return
    left, right = st.columns(2, gap="large")
    with left:
        first = address.choice("Run A, the baseline", "run_a", titles, drops=["by"])
    with right:
        second = address.choice("Run B, the new one", "run_b", titles, drops=["by"])
    if not (first and second):
        notice("Choose two runs", start, ".")
        return
    for side, run in (("A", runs.get(first)), ("B", runs.get(second))):
        if run and not run.is_complete:
            notice(
                f"Run {side} is incomplete: {run.played:,} of {run.size:,} have a result. ",
                link("See why", "runs", env=run.env, run=run.id),
                tone="warn",
            )
    by_content = st.query_params.get("by") == "content"
    pairing = pair_runs(store, first, second, by_content=by_content)
    if by_content:
        back = tag("a.link", "Pair by task id", href=address.changed("compare", {"by": None}))
        notice("These are paired by what their tasks are, whatever their ids. ", back)
    if not pairing.pairs:
        advice = "Play both with the same task, split, options and first seed."
        if runs.get(first) and runs[first].env == RECORDED:
            advice = "Logs pair by their task ids, and need a score or a reward."
        notice(f"These runs have no scored scenario in common. {advice}", tone="warn")
        _settings(runs.get(first), runs.get(second))
        return
    env = runs[first].env
    _difference(pairing, "task" if env == RECORDED else "scenario")
    _settings(runs[first], runs[second])
    _reliability([summarise(store.runs.episodes(run_id)) for run_id in (first, second)])
    won, lost = st.columns(2, gap="large")
    with won:
        _pairs("B won", env, pairing.won)
    with lost:
        _pairs("B lost", env, pairing.lost)


def _difference(pairing: Pairing, noun: str) -> None:
    (before, after), interval = pairing.means, pairing.interval
    figures = {
        "B minus A": words.signed(round(after - before, 3)),
        "95% interval": " to ".join(words.signed(round(end, 3)) for end in interval or ()) or "–",
        f"Mean {pairing.measure} of A": words.score(before),
        f"Mean {pairing.measure} of B": words.score(after),
    }
    tiles = (tag("div", tag("span.label", name), tag("b", text)) for name, text in figures.items())
    show(tag("div.scores", tiles))
    tone: Tone
    if pairing.differing_rules:
        scored = "A is scored by the {} rules and B by {}".format(*pairing.differing_rules)
        verdict, tone = f"{scored}, so this does not say which plays better.", "warn"
    elif interval and interval[0] > 0:
        verdict, tone = "B is better.", "good"
    elif interval and interval[1] < 0:
        verdict, tone = "B is worse.", "bad"
    else:
        verdict, tone = f"These {noun}s do not tell them apart.", "neutral"
    tied = len(pairing.pairs) - len(pairing.won) - len(pairing.lost)
    notice(
        tag("b", verdict),
        f" Paired on {words.counted(len(pairing.pairs), noun)}, {tied:,} of them tied.",
        f" {_wins(pairing)}." * (tied < len(pairing.pairs)),
        " Not all have a score, so returns are compared." * (pairing.measure == "return"),
        " Left out: {:,} scored only in A, and {:,} only in B.".format(*pairing.unpaired)
        * any(pairing.unpaired),
        tone=tone,
    )
    if pairing.unlike:
        notice(
            f"{pairing.unlike:,} of the pairs share a task id, but by their benchmark, opening or "
            "checks they are of different tasks. ",
            tag("a.link", "Pair by content", href=address.changed("compare", {"by": "content"})),
            tone="warn",
        )


def _settings(first: Outline | None, second: Outline | None) -> None:
    if first and second:
        store = context.service().store
        spending = [spending_of(store, run.id, run.agent) for run in (first, second)]
        spent = (
            f"{side} spent {one.in_words()}. "
            for side, one in zip("AB", spending, strict=True)
            if one
        )
        show(
            run_settings.of_two(settings_of(store, first), settings_of(store, second)),
            tag("div.quiet", spent),
        )


def _wins(pairing: Pairing) -> str:
    counts = {"B": len(pairing.won), "A": len(pairing.lost)}
    leader, other = sorted(counts, key=counts.__getitem__, reverse=True)
    losses = f"{counts[other]:,} {'loss' if counts[other] == 1 else 'losses'}"
    return f"{leader} has {words.counted(counts[leader], 'win')} and {losses}"


def _reliability(summaries: Sequence[Summary]) -> None:
    """Only where a run has tried something more than once."""
    if tries := shown_tries(max(len(summary.pass_k) for summary in summaries)):
        headings = ("Run", *(f"pass^{k}" for k in tries))
        rows = (
            (side, *(words.score(summary.pass_k.get(k)) for k in tries))
            for side, summary in zip("AB", summaries, strict=True)
        )
        show(table(headings, rows, headings[1:]), tag("div.quiet", PASS_K))


def _pairs(title: str, env: str, pairs: Sequence[Pair]) -> None:
    st.subheader(f"{title} {len(pairs):,}", anchor=False)
    rows = (
        (
            link(
                registry.reader(env).task_name(pair.task_id)
                + f", seed {pair.seed}" * bool(pair.seed or env != RECORDED),
                "compare",
                a=pair.episode_ids[0],
                b=pair.episode_ids[1],
            ),
            *map(words.score, pair.scores),
            words.signed(round(pair.difference, 2)),
        )
        for pair in pairs[:_LISTED]
    )
    if pairs:
        headings = ("Task" if env == RECORDED else "Scenario", "A", "B", "Difference")
        show(tag("div.scrolls", table(headings, rows, headings[1:]), tabindex="0"))
    if len(pairs) > _LISTED:
        st.caption(f"The {_LISTED} largest differences.")
