"""Charts of the selected episodes. Every bar and cell leads to its episodes."""

import streamlit as st

from envcore import registry
from envcore.store.episodes.counting import Count
from envcore.store.episodes.groups import measure_of
from envcore.store.episodes.selection import Selection
from envcore.ui.charts.bar_charts import Bar, bar_chart
from envcore.ui.charts.colours import distinct_colours
from envcore.ui.runs.filters import episodes_address
from envcore.ui.runs.label_confusions import label_confusions
from envcore.ui.runs.training_steps import training_charts
from envcore.ui.shared import context
from envcore.ui.shared.components import linked_chart

_MOST_BARS = 20
_DIFFICULTIES = ("easy", "medium", "hard")


def breakdowns(selection: Selection) -> None:
    """Each average takes the episodes that have its measure."""
    counted = context.service().store.results.breakdown(selection)
    tasks, players, tallies = counted.groups("task_id"), counted.groups("player"), counted.tallies
    reader, count = registry.reader(selection.env or ""), sum(group.episodes for group in tasks)
    levels = {level.name: level for level in tallies.counts("difficulty")}
    rewarded = sum(group.rewarded for group in tasks)
    of_some = f" of the {rewarded:,} with rewards" * (rewarded < count)
    measure = measure_of(tasks)
    by_task = [
        Bar(reader.task_name(task), mean, episodes_address(task=task), group.measured(measure))
        for group in tasks
        for task in group.key
        if (mean := group.mean(measure)) is not None
    ]
    of_the_tasks = ""
    if len(by_task) > 2 * _MOST_BARS:
        of_the_tasks = f", the lowest {_MOST_BARS} of {len(by_task):,}"
        by_task = sorted(by_task, key=lambda bar: bar.value)[:_MOST_BARS]
    components = sorted(tallies.counts("component"), key=lambda c: -c.total)
    colours = distinct_colours(sorted(c.name for c in components))
    charts = {
        f"Reward by component, for an average episode{of_some}": [
            Bar(c.name, c.total / rewarded, _having("component", c), c.episodes, colours[c.name])
            for c in components
        ],
        f"Mean {measure} by task{of_the_tasks}": by_task,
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
            for c in tallies.counts("phrasing", by_task=True)
            if c.success_rate is not None
        ],
        "Success by mechanism": [
            Bar(c.name, c.success_rate, _having("mechanism", c), c.episodes)
            for c in tallies.counts("mechanism")
            if c.success_rate is not None
        ],
        "Recovery: success after an error of each kind": [
            Bar(c.name, c.success_rate, _having("error", c), c.episodes)
            for c in tallies.counts("error")
            if c.success_rate is not None
        ],
        **{
            f"{noun} for an average episode": [
                Bar(group.key[0], mean, episodes_address(player=group.key[0]), group.episodes)
                for group in players
                if (mean := getattr(group, f"mean_{noun.lower()}")) is not None
            ]
            for noun in ("Steps", "Tokens")
        },
    }
    st.caption("Click a bar, a cell or a point for its episodes.")
    training_charts(counted)
    columns, heights = st.columns(2, gap="large"), [0, 0]
    for title, bars in charts.items():
        if bars:
            figure = bar_chart(bars[: 2 * _MOST_BARS], as_shares="uccess" in title)
            side = heights.index(min(heights))
            heights[side] += figure["layout"]["height"] + 60
            with columns[side]:
                st.subheader(title, anchor=False)
                linked_chart(figure, title)
                if len(bars) > 2 * _MOST_BARS:
                    st.caption(f"The first {2 * _MOST_BARS} of {len(bars):,}. Filter for others.")
    # A collection at a time, since two may mean different things by one name.
    for collection, counts in tallies.counts_by_collection("confusion").items():
        label_confusions(counts, collection)


def _having(kind: str, count: Count, **more: str | None) -> str:
    return episodes_address(having=f"{kind}:{count.name}", **more)
