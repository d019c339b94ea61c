"""Which labels the players confused. Every pair leads to its emails."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from envcore.core.contract.reading import Confusion
from envcore.core.labels.label_set import SHORT, spoken
from envcore.evaluation.analysis.confusions import Pairs
from envcore.store.episodes.counting import Count
from envcore.ui.charts.confusions import commonest_pairs, precision_and_recall
from envcore.ui.runs.filters import episodes_address
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, show, table, tag


def label_confusions(counts: Sequence[Count], collection: str | None) -> None:
    fields: dict[str, dict[tuple[str, str], int]] = {}
    for count in counts:
        field, gold, answer = Confusion.named(count.name)
        fields.setdefault(field, {})[gold, answer] = count.times
    long = [field for field, pairs in fields.items() if len(_values(pairs)) > SHORT]
    st.subheader("Label confusion", anchor=False)
    show(tag("span.quiet", f"In {collection or 'the built-in mail'}."))
    for field in sorted(long):
        address, title = partial(_address, collection, field), words.field_title(field)
        pairs = commonest_pairs(fields[field], (f"{title}: gold", "Answered", "Times"), address)
        show(tag("div.two-up", pairs, precision_and_recall(fields[field])))
    short = sorted(fields.keys() - set(long))
    show(tag("div.two-up", (_matrix(collection, field, fields[field]) for field in short)))


def _values(pairs: Pairs) -> list[str]:
    return sorted({value for pair in pairs for value in pair})


def _address(collection: str | None, field: str, gold: str, answer: str) -> str:
    having = f"confusion:{Confusion(field, gold, answer).name}"
    return episodes_address(having=having, collection=collection)


def _matrix(collection: str | None, field: str, pairs: Pairs) -> Markup:
    values, most = _values(pairs), max(pairs.values())

    def cell(gold: str, answer: str) -> Content:
        if (times := pairs.get((gold, answer))) is None:
            return tag("div.heat.neutral", "·", style="--pt-share:0")
        return tag(
            f"a.link.heat.{'good' if gold == answer else 'bad'}",
            f"{times:,}",
            href=_address(collection, field, gold, answer),
            style=f"--pt-share:{times / most:.2f}",
            title=f"Gold {gold}, answered {answer}",
        )

    rows = ((spoken(gold), *(cell(gold, answer) for answer in values)) for gold in values)
    matrix = tag("div.matrix", table((words.field_title(field), *map(spoken, values)), rows))
    summary = tag("summary", "Gold is in rows, answers in columns. Precision and recall…")
    return tag("div", matrix, tag("details.raw", summary, precision_and_recall(pairs)))
