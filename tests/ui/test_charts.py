import re
from itertools import accumulate

import plotly.graph_objects as go
import pytest

from envcore import registry
from envcore.core.rewards.rules import Component
from envcore.ui.charts import plots
from envcore.ui.charts.colours import colour, colours_in, distinct_colours
from envcore.ui.charts.waterfall import waterfall
from envcore.ui.shared import rewards
from tests.support import take_steps, without_gold


@pytest.fixture
def steps(service):
    return take_steps(service, service.start("email", {"seed": 3}, "python").id, "random", 0).steps


def bars_of(step):
    """Where each starts and ends, in percent of the width from zero."""
    drawn = waterfall(step, colours_in([step]))
    zero = float(re.search(r"--pt-zero:([\d.]+)%", drawn)[1])
    found = re.findall(r'left:([\d.]+)%;width:([\d.]+)%[^>]*"pt-fall( pt-loss)?"', drawn)
    for left, width, is_loss in found:
        assert float(left) + float(width) < 100.02
        ends = float(left) - zero, float(left) + float(width) - zero
        yield ends[::-1] if is_loss else ends


def test_each_waterfall_bar_starts_where_the_last_ended(steps):
    assert {part.value < 0 for step in steps for part in step.components} == {True, False}
    for step in steps:
        starts, ends = zip(*bars_of(step), strict=True)
        assert starts == pytest.approx((0, *ends[:-2], 0), abs=0.03)
        paid = [*accumulate(part.value for part in step.components), step.reward]
        scale = max(map(abs, ends)) / max(map(abs, paid))
        assert ends == pytest.approx([value * scale for value in paid], abs=0.03)


def test_a_waterfall_has_room_for_any_reward_and_draws_no_missing_one(steps):
    parts = (Component(name="<b>", value=0.5, reason=""),)
    unequal, missing = (
        steps[0].model_copy(update={"components": parts, "reward": reward}) for reward in (2, None)
    )
    assert list(bars_of(unequal)) == [(0, 25), (0, 100)]
    assert list(bars_of(missing)) == [(0, 100)]
    assert "<b>" not in waterfall(missing, {"<b>": "red"})


def test_the_timeline_stacks_to_the_running_total(steps):
    *bars, running = go.Figure(plots.timeline(steps)).data
    total = sum(step.reward for step in steps)
    assert sum(sum(bar.y) for bar in bars) == pytest.approx(total)
    assert running.y[-1] == pytest.approx(total)
    assert len({bar.marker.color for bar in bars}) == len(bars)


def test_a_short_timeline_names_no_step_that_was_not_taken(steps):
    assert go.Figure(plots.timeline(steps[:2])).layout.xaxis.tickvals == (1, 2)


def test_a_step_without_a_reward_is_a_gap_in_the_running_total(steps):
    unrecorded = steps[1].model_copy(update={"reward": None, "components": ()})
    running = go.Figure(plots.timeline([steps[0], unrecorded, steps[2]])).data[-1]
    assert running.x == (1, 2, 3)
    assert running.y == (steps[0].reward, None, steps[0].reward + steps[2].reward)


def test_two_curves_start_at_step_1_and_mail_without_gold_gets_none(service):
    graded = take_steps(
        service, service.start("email", {"seed": 3}, "python").id, "oracle", 0, limit=1
    )
    ungraded = take_steps(service, without_gold(service).id, "heuristic", 0, limit=1)
    figure = go.Figure(plots.reward_curves([graded, ungraded], 0))
    assert [curve.y for curve in figure.data] == [(graded.total_reward,), (None,)]
    assert figure.layout.xaxis.tickvals == (1,)


def test_a_long_log_keeps_its_gaps_and_its_total(steps):
    def step(index):
        reward = None if 200 <= index < 300 else 0.5
        return steps[0].model_copy(update={"index": index, "reward": reward})

    running = go.Figure(plots.timeline(list(map(step, range(501))))).data[-1]
    gaps = [x for x, y in zip(running.x, running.y, strict=True) if y is None]
    assert (min(gaps), max(gaps), running.x[-1], running.y[-1]) == (201, 297, 501, 200.5)


@pytest.mark.parametrize("name", ["wrong intent", "wrong queue", "wrong SLA tier"])
def test_a_wrong_label_that_costs_nothing_does_not_look_like_a_gain(steps, name):
    free = Component(name=name, value=0, reason="Answered one; gold is another.")
    assert "pt-good" not in rewards.reasons(
        steps[0].model_copy(update={"components": (free,)}), {name: colour(name)}
    )
    red, _, blue = bytes.fromhex(colour(name)[1:])
    assert red > blue + 50


@pytest.mark.parametrize("env", registry.environments(), ids=lambda env: env.name)
def test_an_environments_components_each_have_a_colour_of_their_own(env):
    names = {price.component for rules in env.built_in_rules.values() for price in rules.prices}
    assert len(set(map(colour, names))) == len(names)


def test_any_number_of_other_components_get_distinct_colours():
    names = [f"{kind} {number}" for number in range(40) for kind in ("field", "wrong field")]
    assert len(set(distinct_colours(names).values())) == 80
    assert distinct_colours(names[:9]).items() <= distinct_colours(names).items()
