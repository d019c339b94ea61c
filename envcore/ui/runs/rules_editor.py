"""Inputs for every number in a set of rules. What was changed is kept in the URL."""

from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from envcore.core.contract.environment import Environment
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.rules import Price, Rules
from envcore.ui.shared.markup import show, tag

_LIMIT = 1000.0
_Value = TypeVar("_Value", float, bool)


def edited(env: Environment, rules: Rules, tasks: list[str], made_for: str | None = None) -> Rules:
    """Draw the inputs, and return what they say. Only the weights of `tasks` are offered.

    `made_for` names the collection that the rules belong to, if they do.
    """
    inputs = _Inputs(rules.name, made_for)
    for task in (task for task in tasks if task in rules.weights):
        show(tag("span.label", f"Weights in the {env.task_name(task)} task"))
        inputs.numbers(f"weight-{task}", rules.weights[task])
    show(tag("span.label", "Prices"))
    with st.container(horizontal=True, gap="xsmall"):
        for number, price in enumerate(rules.prices):
            # A price with a weight is changed through that.
            if not price.weight:
                inputs.number(f"price-{number}", price.component, price.value)
    for number, price in enumerate(rules.prices):
        if price.scale:
            with st.expander(f"Factors of {price.component}"):
                inputs.numbers(f"scale-{number}", price.scale)
    if inputs.toggle("clamped", "Clamp each step's reward", bool(rules.clamp)):
        inputs.numbers("clamp", _clamp_ends(rules))
    if rules.ends_episode:
        inputs.toggle("ends", f"End an episode on: {', '.join(rules.ends_episode)}", True)
    return on_screen(rules, tasks, made_for)


def on_screen(rules: Rules, tasks: list[str], made_for: str | None) -> Rules:
    """What the inputs say now. A callback runs before they are drawn again, and must ask this."""
    inputs = _Inputs(rules.name, made_for)
    weights = {
        task: inputs.values(f"weight-{task}", own) if task in tasks else own
        for task, own in rules.weights.items()
    }
    changes = {
        "weights": weights,
        "prices": tuple(_price(inputs, *numbered) for numbered in enumerate(rules.prices)),
        "clamp": _clamp(inputs, rules),
        "ends_episode": rules.ends_episode if inputs.value("ends", True) else (),
    }
    return rules.model_copy(update=changes)


@dataclass(frozen=True)
class _Inputs:
    """Those of one set of rules, so that a change to it never carries over to another."""

    rules_name: str
    made_for: str | None

    def value(self, name: str, unchanged: _Value) -> _Value:
        value: _Value = st.session_state.get(self._key(name), unchanged)
        return value

    def values(self, group: str, unchanged: dict[str, float]) -> dict[str, float]:
        return {name: self.value(f"{group}-{name}", value) for name, value in unchanged.items()}

    def number(self, name: str, label: str, value: float) -> None:
        key = self._key(name)
        st.number_input(
            label, -_LIMIT, _LIMIT, value, 0.05, "%g", key=key, bind="query-params", width=140
        )

    def numbers(self, group: str, values: dict[str, float]) -> None:
        with st.container(horizontal=True, gap="xsmall"):
            for name, value in values.items():
                self.number(f"{group}-{name}", name, value)

    def toggle(self, name: str, label: str, is_on: bool) -> bool:
        return st.toggle(label, is_on, key=self._key(name), bind="query-params")

    def _key(self, name: str) -> str:
        return "-".join(filter(None, (self.made_for, self.rules_name, name)))


def _price(inputs: _Inputs, number: int, price: Price) -> Price:
    value = inputs.value(f"price-{number}", price.value)
    scale = price.scale and inputs.values(f"scale-{number}", price.scale)
    return price.model_copy(update={"value": value, "scale": scale})


def _clamp(inputs: _Inputs, rules: Rules) -> tuple[float, float] | None:
    if not inputs.value("clamped", bool(rules.clamp)):
        return None
    low, high = inputs.values("clamp", _clamp_ends(rules)).values()
    if low > high:
        raise InvalidInputError("The clamp's lowest reward is above its highest.")
    return low, high


def _clamp_ends(rules: Rules) -> dict[str, float]:
    return dict(zip(("lowest", "highest"), rules.clamp or (0.0, 1.0), strict=True))
