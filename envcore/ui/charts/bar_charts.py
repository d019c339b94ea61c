"""Bar charts over many episodes, in which each bar is a link."""

from collections.abc import Sequence
from dataclasses import dataclass

from envcore.core.data import Json
from envcore.ui.charts.plots import FIXED_AXIS, SIDES, hatched, literal
from envcore.ui.shared import words

_LABEL_LENGTH = 32


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    address: str
    episodes: int
    colour: str | None = None
    series: str = ""


def bar_chart(bars: Sequence[Bar], *, as_shares: bool = False) -> Json:
    labels = list(dict.fromkeys(bar.label for bar in bars))
    series = sorted({bar.series for bar in bars})
    traces = [
        _trace(name, [bar for bar in bars if bar.series == name], labels, number, as_shares)
        for number, name in enumerate(series)
    ]
    low = min(0.0, *(bar.value for bar in bars))
    high = max(1.0 if as_shares else 0.01, *(bar.value for bar in bars))
    room, legend = (high - low) * 0.16, 26 * any(series)
    shown = [words.shortened(label, _LABEL_LENGTH) for label in labels]
    layout = {
        "height": (10 + 16 * len(series)) * len(labels) + legend + 4,
        "margin": {"l": 14 + 6.3 * max(map(len, shown)), "r": 0, "t": 2 + legend, "b": 2},
        "xaxis": {
            **FIXED_AXIS,
            "range": [low - room * (low < 0), high + room],
            "showticklabels": False,
            "showgrid": False,
        },
        "yaxis": {
            **FIXED_AXIS,
            "range": [len(labels) - 0.5, -0.5],
            "tickvals": list(range(len(labels))),
            "ticktext": [f"{literal(label)} " for label in shown],
            "showgrid": False,
            "zeroline": False,
        },
        "showlegend": bool(legend),
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        # A bar of no length can then be clicked too.
        "hovermode": "y" if len(series) == 1 else "closest",
        "bargap": 0.25,
    }
    return {"data": traces, "layout": layout}


def _trace(name: str, bars: list[Bar], labels: list[str], number: int, as_shares: bool) -> Json:
    values = [bar.value for bar in bars]
    return {
        "type": "bar",
        "orientation": "h",
        "name": literal(name),
        "y": [labels.index(bar.label) for bar in bars],
        "x": values,
        "marker": hatched([bar.colour or SIDES[number % len(SIDES)] for bar in bars], values),
        "text": [f"{value:.0%}" if as_shares else _figure(value) for value in values],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "customdata": [bar.address for bar in bars],
        "hovertext": [words.counted(bar.episodes, "episode") for bar in bars],
        "hovertemplate": "%{hovertext}<extra></extra>",
    }


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.2f}".replace("-", "−")
