"""Reward charts. A component keeps its colour everywhere, and a loss is hatched."""

import zlib
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import accumulate

from envcore import registry
from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.rewards.rules import CLAMP, SPARSE
from envcore.ui.shared.markup import address_of
from envcore.ui.shared.words import number, shortened, signed

_COOL = ("#3b82f6", "#14b8a6", "#8b5cf6", "#22a55b", "#0ea5e9", "#84a929")
_WARM = ("#e5484d", "#f97316", "#d6409f", "#b4532a", "#d9a013", "#be123c", "#f59a8f")
_BOOKKEEPING = {CLAMP: "rgba(140,150,170,0.28)", SPARSE: "rgba(110,130,175,0.28)"}
_TOTAL = "#7a8399"
SIDES = ("#6a63ee", "#e08a1e")
"""For two things that are compared."""
_MOST_BARS = 120
_FEWEST_SLOTS = 3
_ROW_HEIGHT = 23
# Automatic margins make Plotly draw a chart twice.
FIXED_AXIS = {"automargin": False, "fixedrange": True}


@cache
def _rule_colours() -> dict[str, str]:
    """Rewards take cool colours and penalties warm ones, in the order that the rules list them."""
    colours = dict(_BOOKKEEPING)
    for env in registry.environments():
        prices = [price for rules in env.built_in_rules.values() for price in rules.prices]
        for palette, gains in ((_COOL, True), (_WARM, False)):
            names = dict.fromkeys(p.component for p in prices if (p.value > 0) == gains)
            for position, name in enumerate(names):
                # A name that another environment has too keeps its colour, which is then taken.
                taken, start = set(map(colours.get, names)), position % len(palette)
                free = (one for one in (*palette[start:], *palette) if one not in taken)
                colours.setdefault(name, next(free, palette[start]))
    return colours


def colour(component: str) -> str:
    """A collection's own labels give components that no file of rules lists."""
    palette = _WARM if component.startswith("wrong ") else _COOL
    return _rule_colours().get(component) or palette[zlib.crc32(component.encode()) % len(palette)]


def distinct_colours(names: Sequence[str]) -> dict[str, str]:
    """Each keeps its own colour, unless an earlier one has it."""
    found: dict[str, str] = {}
    for name in names:
        free = (one for one in (colour(name), *_WARM[1:3], *_COOL) if one not in found.values())
        found[name] = next(free, colour(name))
    return found


def waterfall(step: Step) -> Json:
    """Each bar starts where the one above ends; the last is the reward."""
    parts, reward = step.components, step.reward or 0.0
    values = [part.value for part in parts]
    ends = list(accumulate(values))
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(parts) + 1)),
        "x": [*values, reward],
        "base": [0.0, *ends[:-1], 0.0],
        "marker": hatched([*(colour(part.name) for part in parts), _TOTAL], [*values, reward]),
        "text": [*map(signed, values), number(reward)],
        "textposition": "outside",
        "cliponaxis": False,
    }
    low, high = min(0.0, *ends), max(0.01, *ends)
    room = (high - low) * 0.25
    names = [*(part.name for part in parts), "reward"]
    layout = {
        "height": _ROW_HEIGHT * len(names) + 4,
        "margin": {"l": min(12 + 6 * max(map(len, names)), 150), "r": 0, "t": 2, "b": 2},
        "xaxis": {
            **FIXED_AXIS,
            "range": [low - room, high + room],
            "showticklabels": False,
            "showgrid": False,
            "zeroline": True,
        },
        "yaxis": {
            **FIXED_AXIS,
            "range": [len(parts) + 0.5, -0.5],
            "tickvals": bars["y"],
            "ticktext": list(map(literal, names)),
            # Or Plotly measures each label, which is a quarter of its time.
            "ticklabeloverflow": "allow",
            "showgrid": False,
            "zeroline": False,
        },
        "showlegend": False,
        "hovermode": False,
        "bargap": 0.15,
    }
    return {"data": [bars], "layout": layout}


def timeline(steps: Sequence[Step]) -> Json | None:
    """Components stacked for each step, and the running total. In a long log a bar sums several."""
    if not any(step.components for step in steps):
        return None
    span = -(-len(steps) // _MOST_BARS)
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
            "marker": hatched(colour(name), list(by_step.values())),
            "width": 0.55 * span,
            "hovertemplate": f"{'step' if span == 1 else 'around step'} %{{x:.0f}}: %{{y:+.3f}}",
        }
        for name, by_step in paid.items()
    ]
    running = {
        "type": "scatter",
        "name": "total so far",
        **_running_total(steps),
        "line": {"color": _TOTAL, "width": 2},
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
    mark = {"type": "line", "yref": "paper", **ends, "line": {"color": _TOTAL, "dash": "dot"}}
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
    lines = learned, {**floor, "line": {"color": _TOTAL, "dash": "dot"}}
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
