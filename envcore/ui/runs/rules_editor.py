"""Inputs for every number in a set of rules. What was changed is kept in the URL."""

import streamlit as st

from envcore.core.environment import Environment
from envcore.core.errors import InvalidInputError
from envcore.core.rules import Price, Rules
from envcore.ui.markup import show, tag

_LIMIT = 1000.0


def edited(env: Environment, rules: Rules, tasks: list[str]) -> Rules:
    """Only the weights of `tasks` are offered."""
    weights = dict(rules.weights)
    for task in (task for task in tasks if task in weights):
        show(tag("span.label", f"Weights in the {env.task_name(task)} task"))
        weights[task] = _numbers(rules, f"weight-{task}", weights[task])
    show(tag("span.label", "Prices"))
    with st.container(horizontal=True, gap="xsmall"):
        prices = [_priced(rules, number, price) for number, price in enumerate(rules.prices)]
    for number, price in enumerate(prices):
        if price.scale:
            with st.expander(f"Factors of {price.component}"):
                scale = _numbers(rules, f"scale-{number}", price.scale)
            prices[number] = price.model_copy(update={"scale": scale})
    changes = {"weights": weights, "prices": tuple(prices), "clamp": _clamp(rules)}
    if rules.ends_episode and not st.toggle(
        f"End an episode on: {', '.join(rules.ends_episode)}",
        True,
        key=f"{rules.name}-ends",
        bind="query-params",
    ):
        changes["ends_episode"] = ()
    return rules.model_copy(update=changes)


def _priced(rules: Rules, number: int, price: Price) -> Price:
    """A price with a weight is changed through that."""
    if price.weight:
        return price
    value = _number(rules, f"price-{number}", price.component, price.value)
    return price.model_copy(update={"value": value})


def _clamp(rules: Rules) -> tuple[float, float] | None:
    key = f"{rules.name}-clamped"
    if not st.toggle("Clamp each step's reward", bool(rules.clamp), key=key, bind="query-params"):
        return None
    ends = dict(zip(("lowest", "highest"), rules.clamp or (0.0, 1.0), strict=True))
    low, high = _numbers(rules, "clamp", ends).values()
    if low > high:
        raise InvalidInputError("The clamp's lowest reward is above its highest.")
    return low, high


def _numbers(rules: Rules, group: str, values: dict[str, float]) -> dict[str, float]:
    with st.container(horizontal=True, gap="xsmall"):
        return {name: _number(rules, f"{group}-{name}", name, v) for name, v in values.items()}


def _number(rules: Rules, name: str, label: str, value: float) -> float:
    key = f"{rules.name}-{name}"
    return st.number_input(
        label, -_LIMIT, _LIMIT, value, 0.05, "%g", key=key, bind="query-params", width=140
    )
