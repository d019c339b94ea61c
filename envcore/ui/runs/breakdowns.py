"""Charts of the selected episodes. Every bar and cell leads to its episodes."""

from collections.abc import Sequence
from functools import lru_cache

import streamlit as st

from envcore import registry
from envcore.store.results import Count
from envcore.store.selection import Selection
from envcore.ui import context, words
from envcore.ui.bar_charts import Bar, bar_chart
from envcore.ui.charts import colour
from envcore.ui.components import linked_chart
from envcore.ui.markup import Content, Html, show, table, tag
from envcore.ui.runs.filters import episodes_address

_MOST_BARS = 20
_DIFFICULTIES = ("easy", "medium", "hard")


def breakdowns(selection: Selection, count: int) -> None:
    results, reader = context.desk().store.results, registry.reader(selection.env or "")
    tasks, players = (results.groups(selection, column) for column in ("task_id", "player"))
    levels = {level.name: level for level in _counts(selection, "difficulty")}
    charts = {
        "Reward by component, for an average episode": [
            Bar(c.name, c.total / count, _having("component", c), c.episodes, colour(c.name))
            for c in sorted(_counts(selection, "component"), key=lambda c: -c.total)
        ],
        "Mean score by task": [
            Bar(
                reader.task_name(task),
                group.mean_score,
                episodes_address(task=task),
                group.episodes,
            )
            for group in tasks
            for task in group.key
            if group.mean_score is not None
        ],
        "Mean reward of a decision, by difficulty": [
            Bar(name, level.total / level.times, _having("difficulty", level), level.episodes)
            for name in _DIFFICULTIES
            if (level := levels.get(name))
        ],
        "Success by phrasing": [
            Bar(
                reader.task_name(c.task_id or ""),
                c.success_rate,
                _having("phrasing", c, task=c.task_id),
                c.episodes,
                series=c.name,
            )
            for c in _counts(selection, "phrasing", by_task=True)
            if c.success_rate is not None
        ],
        "Recovery: success after an error of each kind": [
            Bar(c.name, c.success_rate, _having("error", c), c.episodes)
            for c in _counts(selection, "error")
            if c.success_rate is not None
        ],
        **{
            f"{noun} for an average episode": [
                Bar(group.key[0], mean, episodes_address(player=group.key[0]), group.episodes)
                for group in players[:_MOST_BARS]
                if (mean := getattr(group, f"mean_{noun.lower()}")) is not None
            ]
            for noun in ("Steps", "Tokens")
        },
    }
    st.caption("Click a bar or a cell for its episodes.")
    columns, heights = st.columns(2, gap="large"), [0, 0]
    for title, bars in charts.items():
        if bars:
            figure = bar_chart(bars[: 2 * _MOST_BARS], as_shares="uccess" in title)
            side = heights.index(min(heights))
            heights[side] += figure["layout"]["height"] + 60
            with columns[side]:
                st.subheader(title, anchor=False)
                linked_chart(figure, title)
    _confusions(_counts(selection, "confusion"))


def _counts(selection: Selection, kind: str, *, by_task: bool = False) -> list[Count]:
    results = context.desk().store.results
    if selection.tag:
        # Tags change without a new edition.
        return results.counts(selection, kind, by_task=by_task)
    return _counted(selection, kind, by_task, results.edition())


@lru_cache(maxsize=64)
def _counted(selection: Selection, kind: str, by_task: bool, edition: object) -> list[Count]:
    return context.desk().store.results.counts(selection, kind, by_task=by_task)


def _having(kind: str, count: Count, **more: str | None) -> str:
    return episodes_address(having=f"{kind}:{count.name}", **more)


def _confusions(counts: Sequence[Count]) -> None:
    fields: dict[str, dict[tuple[str, str], Count]] = {}
    for count in counts:
        field, gold, answer = count.name.split("/")
        fields.setdefault(field, {})[gold, answer] = count
    if fields:
        st.subheader("Label confusion: gold in rows, answers in columns", anchor=False)
        show(tag("div.two-up", (_matrix(field, fields[field]) for field in sorted(fields))))


def _matrix(field: str, cells: dict[tuple[str, str], Count]) -> Html:
    labels = sorted({label for pair in cells for label in pair})
    most = max(count.times for count in cells.values())

    def cell(gold: str, answer: str) -> Content:
        if (count := cells.get((gold, answer))) is None:
            return tag("div.heat.neutral", "·", style="--pt-share:0")
        return tag(
            f"a.link.heat.{'good' if gold == answer else 'bad'}",
            f"{count.times:,}",
            href=_having("confusion", count),
            style=f"--pt-share:{count.times / most:.2f}",
            title=f"Gold {gold}, answered {answer}",
        )

    spoken = [words.sentence_case(label).lower() for label in labels]
    rows = (
        (name, *(cell(gold, a) for a in labels)) for gold, name in zip(labels, spoken, strict=True)
    )
    return tag("div.matrix", table((field.capitalize(), *spoken), rows))
