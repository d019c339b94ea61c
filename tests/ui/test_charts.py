import plotly.graph_objects as go
import pytest

from envcore.ui import charts
from tests.support import take_steps


@pytest.fixture
def steps(desk):
    return take_steps(desk, desk.start("email", {"seed": 3}, "python").id, "random", 0).steps


def test_each_waterfall_bar_starts_where_the_last_ended(steps):
    for step in steps:
        (bars,) = go.Figure(charts.waterfall(step)).data
        ends = [base + value for base, value in zip(bars.base, bars.x, strict=True)]
        assert list(bars.base[1:-1]) == pytest.approx(ends[:-2])
        assert ends[-2:] == pytest.approx([step.reward] * 2)
        assert [shape == "/" for shape in bars.marker.pattern.shape] == [x < 0 for x in bars.x]


def test_the_timeline_stacks_to_the_running_total(steps):
    *bars, running = go.Figure(charts.timeline(steps)).data
    total = sum(step.reward for step in steps)
    assert sum(sum(bar.y) for bar in bars) == pytest.approx(total)
    assert running.y[-1] == pytest.approx(total)
    assert len({bar.marker.color for bar in bars}) == len(bars)


def test_a_short_timeline_names_no_step_that_was_not_taken(steps):
    assert go.Figure(charts.timeline(steps[:2])).layout.xaxis.tickvals == (1, 2)
