"""Reward charts. A loss is hatched."""

from collections.abc import Sequence
from html import escape

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.ui.charts.colours import colours_in
from envcore.ui.shared.markup import address_of
from envcore.ui.shared.words import shortened

TOTAL = "#7a8399"
SIDES = ("#6a63ee", "#e08a1e")
"""For two things that are compared."""
_MOST_BARS = 120
_FEWEST_SLOTS = 3
# Automatic margins make Plotly draw a chart twice.
FIXED_AXIS = {"automargin": False, "fixedrange": True}


def timeline(steps: Sequence[Step]) -> Json | None:
    """Components stacked for each step, and the running total. In a long log a bar sums several."""
    if not any(step.components for step in steps):
        return None
    span, colours = -(-len(steps) // _MOST_BARS), colours_in(steps)
    paid: dict[str, dict[float, float]] = {}
    for step in steps:
        middle = step.index // span * span + (span + 1) / 2
        for part in step.components:
            by_step = paid.setdefault(part.name, {})
            by_step[middle] = by_step.get(middle, 0.0) + part.value
    bars = [
        {
            "type": "bar",
            "name": literal(name),
            "x": list(by_step),
            "y": list(by_step.values()),
            "marker": hatched(colours[name], list(by_step.values())),
            "width": 0.55 * span,
            "hovertemplate": f"{'step' if span == 1 else 'around step'} %{{x:.0f}}: %{{y:+.3f}}",
        }
        for name, by_step in paid.items()
    ]
    running = {
        "type": "scatter",
        "name": "total so far",
        **_running_total(steps),
        "line": {"color": TOTAL, "width": 2},
        "hovertemplate": "after step %{x}: %{y:.3f}",
    }
    layout = {
        "height": 240,
        "margin": {"l": 40, "r": 4, "t": 4, "b": 72, "autoexpand": False},
        "barmode": "relative",
        "xaxis": _step_axis(len(steps), ticks=10),
        "yaxis": {**FIXED_AXIS, "zeroline": True},
        "legend": {
            "font": {"size": 11},
            "traceorder": "normal",
            "orientation": "h",
            "y": -0.17,
            "yanchor": "top",
        },
    }
    return {"data": [*bars, running], "layout": layout}


def reward_curves(pair: Sequence[Episode], divergence: int | None) -> Json:
    lines = []
    for episode, side, tint, dash in zip(pair, "AB", SIDES, ("solid", "dash"), strict=True):
        curve = _running_total(episode.steps)
        lines.append(
            {
                "type": "scatter",
                "name": literal(f"{side}: {shortened(episode.header.player, 30)}"),
                **curve,
                "line": {"color": tint, "width": 2.5, "dash": dash},
                "customdata": [
                    address_of("replay", episode=episode.id, step=n) for n in curve["x"]
                ],
                "hovertemplate": "after step %{x}: %{y:.3f}",
            }
        )
    longest = max(len(episode.steps) for episode in pair)
    ends = {"x0": (divergence or 0) + 1, "x1": (divergence or 0) + 1, "y0": 0, "y1": 1}
    mark = {"type": "line", "yref": "paper", **ends, "line": {"color": TOTAL, "dash": "dot"}}
    layout = {
        "height": 190,
        "margin": {"l": 48, "r": 20, "t": 26, "b": 22},
        "xaxis": _step_axis(longest, ticks=5),
        "yaxis": {**FIXED_AXIS, "rangemode": "tozero", "title": {"text": "total reward"}},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "shapes": [mark] * (divergence is not None),
    }
    return {"data": lines, "layout": layout}


def learning_curve(points: dict[int, float], commonest: float) -> Json:
    sizes = list(points)
    learned = {"name": "the model", "y": list(points.values()), "line": {"color": SIDES[0]}}
    floor = {"name": "the commonest labels", "y": [commonest] * len(sizes), "mode": "lines"}
    layout = {
        "height": 260,
        "margin": {"l": 60, "r": 20, "t": 26, "b": 44},
        "xaxis": {**FIXED_AXIS, "tickvals": sizes, "title": {"text": "emails learned from"}},
        "yaxis": {**FIXED_AXIS, "tickformat": ".0%", "title": {"text": "labels right"}},
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
    }
    lines = learned, {**floor, "line": {"color": TOTAL, "dash": "dot"}}
    return {"data": [{"type": "scatter", "x": sizes, **line} for line in lines], "layout": layout}


def _step_axis(count: int, ticks: int) -> Json:
    """Left to itself, Plotly would name a step 0."""
    gap = max(1, count // ticks)
    return {
        **FIXED_AXIS,
        "range": [0.5, max(count, _FEWEST_SLOTS) + 0.5],
        "tickvals": list(range(gap, count + 1, gap)),
        "tickprefix": "step ",
    }


def _running_total(steps: Sequence[Step]) -> Json:
    """A step that was not scored is a gap. In a long log a point stands for several steps."""
    span, total = max(len(steps) // _MOST_BARS, 1), 0.0
    points: dict[int, float | None] = {}
    for start in range(0, len(steps), span):
        scored = {
            step.index + 1: reward
            for step in steps[start : start + span]
            if (reward := step.scored_reward) is not None
        }
        total += sum(scored.values())
        points[max(scored, default=start + 1)] = total if scored else None
    # Between two gaps, a point has no line to show it.
    has_markers = len(points) < _MOST_BARS or None in points.values()
    mode = "lines+markers" if has_markers else "lines"
    return {"x": list(points), "y": list(points.values()), "mode": mode}


def hatched(colours: str | list[str], values: Sequence[float]) -> Json:
    shapes = ["/" if value < 0 else "" for value in values]
    pattern = {"shape": shapes, "fillmode": "overlay", "size": 5, "solidity": 0.2}
    return {"color": colours, "pattern": pattern}


def literal(text: str) -> str:
    """Plotly reads some HTML in labels."""
    return escape(text, quote=False)
