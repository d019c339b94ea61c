"""A step's reward as a waterfall. It is markup, as Plotly took as long as the rest of a step."""

from collections.abc import Mapping
from itertools import accumulate

from markupsafe import Markup

from envcore.core.episode import Step
from envcore.ui.charts.plots import TOTAL
from envcore.ui.shared.markup import Content, tag
from envcore.ui.shared.words import number, signed


def waterfall(step: Step, colours: Mapping[str, str]) -> Markup:
    """Each bar starts where the one above ends; the last is the reward. A loss is hatched."""
    edges = list(accumulate((part.value for part in step.components), initial=0.0))
    # A recorded reward need not be the sum of its components.
    reached = [*edges, step.reward or 0.0]
    low, high = min(reached), max(0.01, *reached)

    def place(value: float) -> str:
        return f"{(value - low) / (high - low):.2%}"

    def row(name: str, start: float, value: float, colour: str, text: str) -> Content:
        left, right = sorted((start, start + value))
        style = f"left:{place(left)};width:{place(low + right - left)};background-color:{colour}"
        bar = tag("div.fall" + ".loss" * (value < 0), tag("span", text), style=style)
        return tag("span.clipped", name, title=name), tag("div.lane", bar)

    rows = [
        row(part.name, start, part.value, colours[part.name], signed(part.value))
        for part, start in zip(step.components, edges, strict=False)
    ]
    if step.reward is not None:
        rows.append(row("reward", 0.0, step.reward, TOTAL, number(step.reward)))
    about = {"role": "img", "aria-label": f"Waterfall of step {step.index + 1}'s reward components"}
    return tag("div.waterfall", rows, style=f"--pt-zero:{place(0.0)}", **about)
