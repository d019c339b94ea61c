"""Review's measures: who has done what, and how far they agree."""

from dataclasses import dataclass
from functools import lru_cache

import streamlit as st
from markupsafe import Markup

from envcore.annotation.agreement import FieldAgreement, agreement
from envcore.annotation.progress import Person, people
from envcore.annotation.projects import noun
from envcore.core.labels.label_set import SHORT, spoken
from envcore.store.annotation import label_log
from envcore.store.annotation.items import ProjectItem
from envcore.store.annotation.projects import Project
from envcore.ui.review import disagreeing, notes
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import Content, chip, link, notice, show, table, tag
from envcore.ui.views.items import item_view

# Krippendorff's own thresholds.
_RELIABLE, _TENTATIVE = 0.8, 0.667


@dataclass(frozen=True)
class _Measures:
    items: list[ProjectItem]
    fields: dict[str, FieldAgreement]


def progress(project: Project) -> None:
    with label_log.reading(context.service().store.database, project) as items:
        states, tallies = items.states(), items.tallies()
    counts = {
        "Waiting for labels": states.get("open", 0),
        "Unanimous": states.get("agreed", 0),
        "To settle": states.get("disputed", 0),
        "Decided": states.get("decided", 0),
        "Left out": states.get("left_out", 0),
    }
    tiles = (tag("div", tag("span.label", name), tag("b", f"{n:,}")) for name, n in counts.items())
    show(tag("div.scores", tiles))
    if everyone := people(_measures(project).items, tallies):
        headings = (
            *("Annotator", "Labelled", "In hand", "Skipped", "Flagged", "Saw a suggestion"),
            *("Median time", "Known answers right"),
        )
        show(table(headings, map(_person_row, everyone), numeric=headings[1:]))
    way_in = link("this link", "label", project=project.id)
    notice("Nobody has started yet. " * (not everyone), "Annotators join by ", way_in, ".")
    notes.items_in_hand(project, tallies)
    item_view().queue_order(project)
    if everyone:
        notes.notes_and_skips(project, _measures(project).items)


def agreement_tables(project: Project) -> None:
    fields = _measures(project).fields
    asked = {
        field: found
        for field, found in fields.items()
        if found.items or field in (project.settings.fields or fields)
    }
    headings = (
        "Field",
        f"{noun(project).capitalize()}s",
        "Raw agreement",
        "Alpha",
        "95% interval",
        "",
    )
    rows = (_field_row(field, found) for field, found in asked.items())
    show(table(headings, rows, numeric=headings[1:5]))
    ordinal = (
        f" {words.field_title(field)} is ordered, so values that are further apart disagree more."
        for field, found in asked.items()
        if found.scale == "ordinal"
    )
    about = (
        "Krippendorff's alpha, over items with two or more labels: 1 is full agreement and "
        "0 is chance."
    )
    show(tag("div.quiet", about, ordinal))
    if not (measured := [field for field, found in asked.items() if found.items]):
        return
    field = st.segmented_control(
        "Field",
        measured,
        default=measured[0],
        required=True,
        label_visibility="collapsed",
        key="field",
        bind="query-params",
    )
    items = _measures(project).items
    if project.kind == "mail":
        disagreeing.pairs_and_values(project, items, field)
    left, right = st.columns(2, gap="large")
    with left:
        show(tag("div.label", "Cohen's kappa"), _pairs(asked[field]))
    if len(asked[field].values) <= SHORT or project.kind != "mail":
        with right:
            title = tag("div.label", "Pairs of annotators who gave these two labels")
            show(title, _confusion(asked[field]))


def _measures(project: Project) -> _Measures:
    with label_log.reading(context.service().store.database, project) as items:
        return _measured(project, items.edition())


@lru_cache(maxsize=2)
def _measured(project: Project, edition: int) -> _Measures:
    with label_log.reading(context.service().store.database, project) as items:
        labelled = list(items.with_labels())
    return _Measures(labelled, agreement(project, labelled))


def _person_row(one: Person) -> tuple[Content, ...]:
    counts = (one.labelled, one.tally.leased, one.tally.skipped, one.flagged)
    known = "–"
    if one.known_answers:
        known = f"{one.known_right / one.known_answers:.0%} of {one.known_answers:,} labels"
    return (
        (one.name, " ", chip("a model") if one.is_model else None),
        *(f"{count:,}" for count in (*counts, one.saw_suggestion)),
        "–" if one.median_seconds is None else f"{one.median_seconds:.1f} s",
        known,
    )


def _field_row(field: str, found: FieldAgreement) -> tuple[Content, ...]:
    reading: Content = tag("span.quiet", found.why_undefined)
    if found.alpha is not None:
        reading = chip("unreliable", "bad")
        if found.alpha >= _TENTATIVE:
            reading = (
                chip("reliable", "good") if found.alpha >= _RELIABLE else chip("tentative", "warn")
            )
    interval = "needs two items" if found.alpha is not None else "–"
    return (
        words.field_title(field),
        f"{found.items:,}",
        "–" if found.raw_agreement is None else f"{found.raw_agreement:.0%}",
        words.figure(found.alpha),
        " to ".join(map(words.figure, found.interval)) if found.interval else interval,
        reading,
    )


def _confusion(found: FieldAgreement) -> Markup:
    """Who gave which makes no difference, so half of the matrix says it all."""
    used = [n for n, row in enumerate(found.confusion) if any(row)]
    most = max(map(max, found.confusion))

    def cell(row: int, column: int) -> Content:
        count, tone = found.confusion[row][column], "good" if row == column else "warn"
        if column > row:
            return None
        return tag(f"div.heat.{tone}", f"{count:,}", style=f"--pt-share:{count / most:.2f}")

    names = [spoken(found.values[n]) for n in used]
    rows = ((name, *(cell(r, c) for c in used)) for r, name in zip(used, names, strict=True))
    return tag("div.matrix", table(("", *names), rows))


def _pairs(found: FieldAgreement) -> Markup:
    is_ordinal = found.scale == "ordinal"
    rows = (
        (
            " and ".join(pair.annotators),
            f"{pair.items:,}",
            tag("span.quiet", pair.why_undefined)
            if pair.kappa is None
            else words.figure(pair.kappa),
            *[words.figure(pair.weighted_kappa)] * is_ordinal,
        )
        for pair in found.pairs
    )
    headings = ("Annotators", "Shared", "Kappa", *["Weighted"] * is_ordinal)
    return tag("div.scrolls", table(headings, rows, numeric=headings[1:]))
