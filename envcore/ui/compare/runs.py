"""Two runs, paired by scenario."""

from collections.abc import Sequence

import streamlit as st

from envcore import registry
from envcore.evaluation.analysis.comparison import Pair, Pairing, pair_runs
from envcore.ui.runs.filters import run_title
from envcore.ui.shared import address, context, words
from envcore.ui.shared.markup import Tone, link, notice, show, table, tag

_LISTED = 100


def compare_runs() -> None:
    store = context.service().store
    runs = store.runs.outlines()
    titles = {
        run.id: f"{registry.reader(run.env).title}: {run_title(run)}" for run in runs.values()
    }
    start = (", or ", link("start one", "runs", tab="new")) if context.may("manage") else None
    if not runs:
        notice("There is no run yet. Make one with ", tag("code", "playthrough eval"), start, ".")
        return
    left, right = st.columns(2, gap="large")
    with left:
        first = address.choice("Run A, the baseline", "run_a", titles)
    with right:
        second = address.choice("Run B, the new one", "run_b", titles)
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
    pairing = pair_runs(store, first, second)
    if not pairing.pairs:
        notice(
            "These runs have no scored scenario in common. Play both with the same task, split, "
            "options and first seed.",
            tone="warn",
        )
        return
    _difference(pairing)
    env = runs[first].env
    won, lost = st.columns(2, gap="large")
    with won:
        _pairs("B won", env, pairing.won)
    with lost:
        _pairs("B lost", env, pairing.lost)


def _difference(pairing: Pairing) -> None:
    (before, after), interval = pairing.means, pairing.interval
    figures = {
        "B minus A": words.signed(round(after - before, 3)),
        "95% interval": " to ".join(words.signed(round(end, 3)) for end in interval or ()) or "–",
        "Mean score of A": words.score(before),
        "Mean score of B": words.score(after),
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
        verdict, tone = "These scenarios do not tell them apart.", "neutral"
    tied = len(pairing.pairs) - len(pairing.won) - len(pairing.lost)
    notice(
        tag("b", verdict),
        f" Paired on {words.counted(len(pairing.pairs), 'scenario')}, {tied:,} of them tied.",
        " Left out: {:,} scored only in A, and {:,} only in B.".format(*pairing.unpaired)
        * any(pairing.unpaired),
        tone=tone,
    )


def _pairs(title: str, env: str, pairs: Sequence[Pair]) -> None:
    st.subheader(f"{title} {len(pairs):,}", anchor=False)
    rows = (
        (
            link(
                f"{registry.reader(env).task_name(pair.task_id)}, seed {pair.seed}",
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
        headings = ("Scenario", "A", "B", "Difference")
        show(tag("div.scrolls", table(headings, rows, headings[1:]), tabindex="0"))
    if len(pairs) > _LISTED:
        st.caption(f"The {_LISTED} largest differences.")
