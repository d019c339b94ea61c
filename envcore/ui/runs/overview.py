"""Runs at a glance: how they fail, who leads, and the runs themselves."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from envcore import registry
from envcore.evaluation.analysis.spending import price_of, spending_of
from envcore.store.episodes.groups import measure_of
from envcore.store.episodes.runs import Outline
from envcore.store.episodes.selection import Selection
from envcore.ui.runs.filters import PAGE, episodes_address, run_title
from envcore.ui.shared import address, context, words
from envcore.ui.shared.leaderboard import leaderboard
from envcore.ui.shared.markup import Content, chip, link, meter, show, table, tag

_RUNS_SHOWN = 12


def overview(selection: Selection, outlines: Mapping[str, Outline]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("How they fail", anchor=False)
        _failure_kinds(selection)
    with right:
        st.subheader("Leaderboard", anchor=False)
        # Choosing episodes by how they went, and then ranking them, would mislead.
        fair = replace(selection, outcome=None, step_labels=(), among=None)
        leaderboard(fair, lambda player: episodes_address(player=player))
        _runs(selection, outlines)


def _failure_kinds(selection: Selection) -> None:
    if not (counts := context.service().store.results.failures(selection)):
        st.caption("No failure of a known kind is among these episodes.")
        return
    kinds = registry.reader(selection.env or "").failure_kinds
    about = {kind.name: kind.description for kind in kinds}

    def bar(kind: str, count: int) -> Content:
        share = meter(count / counts[0][1], decimals=1)
        name = tag("span", words.sentence_case(kind), " ", tag("small", about.get(kind)))
        there = episodes_address(failure=kind)
        return tag("a.link.bar-row", name, tag("b", f"{count:,}"), share, href=there)

    show(tag("div.failures", (bar(kind, count) for kind, count in counts)))
    st.caption("Failed episodes. One can fail in several ways.")


def _runs(selection: Selection, outlines: Mapping[str, Outline]) -> None:
    by_run = context.service().store.results.groups(selection, "run_id")
    # A run that has begun since the page began is in neither the filter nor this list.
    groups = [group for group in by_run if group.key[0] in outlines]
    if not groups:
        return
    measures = [measure_of(groups)]
    if measures == ["return"] and any(group.scored for group in groups):
        measures.insert(0, "score")
    groups = sorted(groups, key=lambda group: str(group.latest), reverse=True)[:_RUNS_SHOWN]
    costs = {run: _cost(outlines[run]) for group in groups for run in group.key}
    has_costs = any(costs.values())
    rows = (
        (
            _run_cell(outlines[run]),
            *(words.score_or_why(group.mean(measure)) for measure in measures),
            words.success_rate(group.success_rate),
            *[costs[run] or "–"] * has_costs,
            tag("span.quiet.clipped", context.local_time(group.latest) if group.latest else None),
            link("Compare", "compare", of="runs", run_b=run),
        )
        for group in groups
        for run in group.key
    )
    st.subheader("Runs", anchor=False)
    figures = (*(measure.capitalize() for measure in measures), "Success", *["Cost"] * has_costs)
    show(table(("Run", *figures, "Last played", ""), rows, figures))


def _cost(run: Outline) -> str | None:
    spending = price_of(run.agent) and spending_of(context.service().store, run.id, run.agent)
    return spending.cost_in_words() if spending else None


def _run_cell(run: Outline) -> Content:
    """Chosen, an incomplete run shows why it stopped, and the means to go on."""
    there = address.changed(PAGE, {"run": run.id})
    title = tag("a.link", run_title(run), href=there)
    if run.is_complete:
        return title
    is_offered = context.may("manage") and st.query_params.get("run") != run.id
    resume = tag("a.link", "Resume…", href=there) if is_offered else None
    return title, tag("div.row", chip("incomplete", "warn"), resume)
