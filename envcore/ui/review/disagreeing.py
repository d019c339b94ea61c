"""Which values a project's annotators confuse, and the emails on which they did."""

from collections.abc import Sequence

import streamlit as st

from envcore.annotation.comparisons import against_gold, disagreements
from envcore.core.contract.reading import Confusion
from envcore.core.labels.label_set import spoken
from envcore.store.annotation.items import ProjectItem
from envcore.store.annotation.projects import Project
from envcore.ui.charts.confusions import commonest_pairs, precision_and_recall
from envcore.ui.shared import address, context, words
from envcore.ui.shared.markup import Content, show, table, tag
from envcore.ui.views.items import item_view

_EMAILS_SHOWN = 100


def pairs_and_values(project: Project, items: Sequence[ProjectItem], field: str) -> None:
    by_pair = disagreements(items, field)
    mail = context.service().store.collections.get(project.env, project.name)

    def there(one: str, other: str) -> str:
        return address.changed("review", {"pair": Confusion(field, one, other).name})

    asked = st.query_params.get("pair")
    for pair, some in by_pair.items():
        if asked == Confusion(field, *pair).name:
            _emails(project, field, pair, some)
            return
    counts = {pair: len(some) for pair, some in by_pair.items()}
    left, right = st.columns(2, gap="large")
    with left:
        pairs = commonest_pairs(counts, ("One gave", "Another gave", "Emails"), there)
        show(tag("div.label", "The commonest disagreements"), pairs)
    with right:
        about = (
            "The gold is the lead's decision, the imported label, or else what two or "
            "more agree on."
        )
        scores = precision_and_recall(against_gold(mail, items, field))
        show(tag("div.label", "Annotators against the gold"), scores, tag("div.quiet", about))


def _emails(
    project: Project, field: str, pair: tuple[str, str], items: Sequence[ProjectItem]
) -> None:
    shown = items[:_EMAILS_SHOWN]
    mail = context.service().store.collections.get(project.env, project.name)
    emails = mail.some([item.key for item in shown])

    def row(item: ProjectItem) -> tuple[Content, ...]:
        said = (
            tag("div", tag("b", who), " ", spoken(label.answers.get(field, "–")))
            for who, label in item.labels.items()
        )
        decided = item.decision.answers.get(field, "left out") if item.decision else "not yet"
        return item_view().first_lines(emails[item.key].content), said, spoken(decided)

    count = words.counted(len(items), "email") + f", the first {len(shown)}" * (shown != items)
    back = tag("a.link", "All pairs", href=address.changed("review", {"pair": None}))
    title = tag("b", " or ".join(map(spoken, pair)))
    listed = table(("Email", "Labels", "Decided"), map(row, shown))
    show(
        tag("div.row", title, tag("span.quiet", count), back),
        tag("div.scrolls.wide", listed, tabindex="0"),
    )
