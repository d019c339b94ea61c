"""Line charts over many episodes, in which a point may be a link."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from envcore.core.data import Json
from envcore.ui.charts.plots import FIXED_AXIS, literal
from envcore.ui.shared import words

_MOST_MARKERS = 60


@dataclass(frozen=True)
class Line:
    points: dict[int, float] = field(default_factory=dict)
    addresses: list[str] = field(default_factory=list)
    """One for each point, or none."""


def line_chart(lines: Mapping[str, Line], colours: Mapping[str, str], axis: str) -> Json:
    traces = [
        {
            "type": "scatter",
            "name": literal(words.shortened(name, 30)),
            "x": list(line.points),
            "y": list(line.points.values()),
            "mode": "lines+markers" if len(line.points) <= _MOST_MARKERS else "lines",
            "line": {"color": colours[name], "width": 2},
            "customdata": line.addresses or None,
            "hovertemplate": f"{axis} %{{x}}: %{{y:.3f}}",
        }
        for name, line in lines.items()
    ]
    places = sorted({place for line in lines.values() for place in line.points})
    # Left to itself, Plotly would name half steps.
    ticks = {"tickvals": places} if len(places) <= 10 else {}
    legend = 22 * -(-len(lines) // 3)
    layout = {
        "height": 250 + legend,
        "margin": {"l": 48, "r": 16, "t": 4 + legend, "b": 44},
        "xaxis": {**FIXED_AXIS, **ticks, "zeroline": False, "title": {"text": axis}},
        "yaxis": FIXED_AXIS,
        "showlegend": True,
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": layout}
