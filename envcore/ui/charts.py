"""Reward charts. A component keeps its colour everywhere, and a loss is hatched."""

import zlib
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import accumulate

from envcore import registry
from envcore.core.data import Json
from envcore.core.episode import Step
from envcore.core.rules import CLAMP, SPARSE, built_in_rules
from envcore.ui.words import number, signed

_COOL = ("#3b82f6", "#14b8a6", "#8b5cf6", "#22a55b", "#0ea5e9", "#84a929")
_WARM = ("#e5484d", "#f97316", "#d6409f", "#b4532a", "#d9a013")
_BOOKKEEPING = {CLAMP: "rgba(140,150,170,0.28)", SPARSE: "rgba(110,130,175,0.28)"}
_TOTAL = "#7a8399"
_ROW_HEIGHT = 23
# Automatic margins make Plotly draw a chart twice.
_FIXED_AXIS = {"automargin": False, "fixedrange": True}


@cache
def _rule_colours() -> dict[str, str]:
    """Rewards take cool colours and penalties warm ones, in the order that the rules list them."""
    colours = dict(_BOOKKEEPING)
    for env in registry.PACKAGES:
        prices = [price for rules in built_in_rules(env).values() for price in rules.prices]
        for palette, gains in ((_COOL, True), (_WARM, False)):
            names = dict.fromkeys(p.component for p in prices if (p.value > 0) == gains)
            for position, name in enumerate(names):
                colours.setdefault(name, palette[position % len(palette)])
    return colours


def colour(component: str) -> str:
    return _rule_colours().get(component) or _COOL[zlib.crc32(component.encode()) % len(_COOL)]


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
        "marker": _marker([*(colour(part.name) for part in parts), _TOTAL], [*values, reward]),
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
            **_FIXED_AXIS,
            "range": [low - room, high + room],
            "showticklabels": False,
            "showgrid": False,
            "zeroline": True,
        },
        "yaxis": {
            **_FIXED_AXIS,
            "range": [len(parts) + 0.5, -0.5],
            "tickvals": bars["y"],
            "ticktext": list(map(_literal, names)),
            "showgrid": False,
            "zeroline": False,
        },
        "showlegend": False,
        "hovermode": False,
        "bargap": 0.15,
    }
    return {"data": [bars], "layout": layout}


def timeline(steps: Sequence[Step]) -> Json:
    """Components stacked for each step, and the running total."""
    paid: dict[str, dict[int, float]] = {}
    for step in steps:
        for part in step.components:
            by_step = paid.setdefault(part.name, {})
            by_step[step.index + 1] = by_step.get(step.index + 1, 0.0) + part.value
    bars = [
        {
            "type": "bar",
            "name": _literal(name),
            "x": list(by_step),
            "y": list(by_step.values()),
            "marker": _marker(colour(name), list(by_step.values())),
            "hovertemplate": "step %{x}: %{y:+.3f}",
        }
        for name, by_step in paid.items()
    ]
    running = {
        "type": "scatter",
        "name": "total so far",
        "x": [step.index + 1 for step in steps],
        "y": list(accumulate(step.reward or 0.0 for step in steps)),
        "mode": "lines+markers",
        "line": {"color": _TOTAL, "width": 2},
        "hovertemplate": "after step %{x}: %{y:.3f}",
    }
    layout = {
        "height": 240,
        "margin": {"l": 40, "r": 4, "t": 4, "b": 72, "autoexpand": False},
        "barmode": "relative",
        "bargap": 0.45,
        "xaxis": {
            **_FIXED_AXIS,
            "range": [0.5, len(steps) + 0.5],
            "dtick": max(1, len(steps) // 10),
            "tickprefix": "step ",
        },
        "yaxis": {**_FIXED_AXIS, "zeroline": True},
        "legend": {
            "font": {"size": 11},
            "traceorder": "normal",
            "orientation": "h",
            "y": -0.17,
            "yanchor": "top",
        },
    }
    return {"data": [*bars, running], "layout": layout}


def _marker(colours: str | list[str], values: Sequence[float]) -> Json:
    shapes = ["/" if value < 0 else "" for value in values]
    pattern = {"shape": shapes, "fillmode": "overlay", "size": 5, "solidity": 0.2}
    return {"color": colours, "pattern": pattern}


def _literal(text: str) -> str:
    """Plotly reads some HTML in labels."""
    return escape(text, quote=False)
