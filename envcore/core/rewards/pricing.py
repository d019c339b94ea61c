"""Pricing many steps quickly. Steps with the same findings are priced once."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Protocol

from envcore.core.rewards.rules import CLAMP, Component, Finding, Rules, rounded, total

_COMPACT = json.JSONEncoder(separators=(",", ":"))
_PRICED_BY = attrgetter("kind", "variant", "amount")
_SHOWN_WITH = attrgetter("kind", "variant", "amount", "reason")
_REMEMBERED = 2048
_MOST_SHARED = 32


class PricedStep(Protocol):
    """All that a score may ask of a step."""

    @property
    def earned(self) -> float: ...

    @property
    def kinds(self) -> frozenset[str]: ...

    def found(self, kind: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class Paid:
    earned: float
    kinds: frozenset[str]
    ends: bool

    def found(self, kind: str) -> bool:
        return kind in self.kinds


def signature(findings: Iterable[Finding]) -> str:
    """A step's findings on one line, with only what their price depends on."""
    return _signature(tuple(map(_PRICED_BY, findings)))


@lru_cache(_REMEMBERED)
def _signature(findings: tuple[tuple[str, str | None, float], ...]) -> str:
    return _COMPACT.encode(findings)


class PricedRules:
    """Rules as they apply in one task."""

    def __init__(self, rules: Rules, task_id: int | str) -> None:
        self._rules, self.task_id = rules, str(task_id)
        self._value = lru_cache(_REMEMBERED)(self._value_of)
        self._component = lru_cache(_REMEMBERED)(self._component_of)
        self._clamped = lru_cache(_REMEMBERED)(self._clamping_of)
        self.paid = lru_cache(32 * _REMEMBERED)(self._paid_for)

    def components(self, findings: Iterable[Finding]) -> tuple[Component, ...]:
        paid = tuple(filter(None, map(self._component, map(_SHOWN_WITH, findings))))
        return paid + self._clamped(total(paid))

    def _component_of(self, finding: tuple[str, str | None, float, str]) -> Component | None:
        kind, variant, amount, reason = finding
        payment = self._rules.payment(self.task_id, kind, variant, amount)
        return payment and Component(name=payment[0], value=payment[1], reason=reason)

    def _clamping_of(self, earned: float) -> tuple[Component, ...]:
        if not (self._rules.clamp and (difference := self._rules.clamping(earned))):
            return ()
        low, high = self._rules.clamp
        reason = f"Holds the reward between {low:g} and {high:g}; it was {earned:g}."
        return (Component(name=CLAMP, value=difference, reason=reason),)

    def _paid_for(self, signature: str) -> Paid:
        findings = json.loads(signature)
        earned = rounded(sum(self._value(*finding) for finding in findings))
        kinds = frozenset(kind for kind, _, _ in findings)
        return Paid(rounded(earned + self._rules.clamping(earned)), kinds, self._rules.ends(kinds))

    def _value_of(self, kind: str, variant: str | None, amount: float) -> float:
        payment = self._rules.payment(self.task_id, kind, variant, amount)
        return payment[1] if payment else 0.0


# By the rules' id, which stays theirs for as long as the entry holds them.
_shared: dict[tuple[int, int | str], PricedRules] = {}


def prices_of(rules: Rules, task_id: int | str) -> PricedRules:
    """The same for every episode under those very rules, so that each gains from the others."""
    if (prices := _shared.get((id(rules), task_id))) is None:
        if len(_shared) >= _MOST_SHARED:
            _shared.clear()
        prices = _shared[id(rules), task_id] = PricedRules(rules, task_id)
    return prices
