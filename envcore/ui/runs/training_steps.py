"""Return and components against the training step that episodes name in their metadata."""

import streamlit as st

from envcore.store.episodes.counting import Breakdown
from envcore.ui.charts.colours import distinct_colours
from envcore.ui.charts.line_charts import Line, line_chart
from envcore.ui.runs.filters import episodes_address
from envcore.ui.shared.components import linked_chart

_MOST_LINES = 8
_AXIS = "training step"


def training_charts(counted: Breakdown) -> None:
    """Nothing, unless the episodes name at least two."""
    runs: dict[str, Line] = {}
    counts: dict[int, int] = {}
    for group in counted.groups("run_id", "training_step"):
        run_id, step = group.key
        if step is not None and group.mean_return is not None:
            line = runs.setdefault(run_id or "no run", Line())
            line.points[step] = group.mean_return
            line.addresses.append(episodes_address(run=run_id, training_step=str(step)))
            counts[step] = counts.get(step, 0) + group.returned
    if len(counts) < 2:
        return
    components: dict[str, Line] = {}
    for (name, step), total in counted.tallies.components_by_training_step().items():
        if step in counts:
            line = components.setdefault(name, Line(dict.fromkeys(sorted(counts), 0.0)))
            line.points[step] = total / counts[step]
    charts = {"Mean return": runs, "Reward by component": components}
    for column, (title, lines) in zip(st.columns(2, gap="large"), charts.items(), strict=True):
        if lines:
            with column:
                _chart(f"{title}, by {_AXIS}", lines)


def _chart(title: str, lines: dict[str, Line]) -> None:
    names = sorted(lines, key=lambda name: -sum(map(abs, lines[name].points.values())))
    shown = {name: lines[name] for name in names[:_MOST_LINES]}
    st.subheader(title, anchor=False)
    linked_chart(line_chart(shown, distinct_colours(list(shown)), _AXIS), title)
    if len(shown) < len(lines):
        st.caption(f"The {_MOST_LINES} largest of {len(lines):,}.")
