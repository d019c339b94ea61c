"""Rewards that another tool worked out."""

import math
from contextlib import suppress

from envcore.core.data import Json
from envcore.core.rewards.rules import Component, rounded, total

# Sums of anything larger could overflow.
_LARGEST = 1e100
_COMPONENT_KEYS = ("components", "reward_components", "reward_breakdown", "rubric")


def number(value: object) -> float | None:
    with suppress(OverflowError, ValueError):
        if isinstance(value, int | float | str) and not isinstance(value, bool):
            return float(value) if math.fabs(float(value)) < _LARGEST else None
    return None


def reward_number(value: object) -> float | None:
    """As a reward, true and false count as 1 and 0."""
    return float(value) if isinstance(value, bool) else number(value)


def components_of(reward: float | None, given: object) -> tuple[Component, ...]:
    """From a list of `{name, value, reason}` or a map of numbers, made to sum to the reward."""
    if reward is None:
        return ()
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    parts = [
        Component(
            name=str(part["name"]), value=value, reason=str(part.get("reason") or "As given.")
        )
        for part in (given if isinstance(given, list) else ())
        if isinstance(part, dict) and "name" in part
        if (value := number(part.get("value"))) is not None
    ]
    if not parts:
        return (Component(name="reward", value=reward, reason="No components were given."),)
    if rest := rounded(reward - total(parts)):
        parts.append(Component(name="other", value=rest, reason="The rest of the reward."))
    return tuple(parts)


def components_in(told: Json) -> object:
    """What another tool's metadata gives as the parts of a reward."""
    return next((told[key] for key in _COMPONENT_KEYS if key in told), None)
