"""Pricing many steps quickly. Steps with the same findings are priced once."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple, Protocol

from envcore.core.rewards.rules import CLAMP, Component, Finding, Rules, rounded, total

_COMPACT = json.JSONEncoder(separators=(",", ":"))
_PRICED_BY = attrgetter("kind", "variant", "amount")
_SHOWN_WITH = attrgetter("kind", "variant", "amount", "reason")
_REMEMBERED = 2048
_MOST_SHARED = 32

_Shown = tuple[str, str | None, float, str]


class PricedStep(Protocol):
    """All that a score may ask of a step."""

    @property
    def earned(self) -> float: ...

    @property
    def kinds(self) -> frozenset[str]: ...

    def found(self, kind: str) -> bool: ...


class Payment(NamedTuple):
    """The fields of a step that follow from its findings and the episode's rules."""

    components: tuple[Component, ...]
    reward: float
    done: bool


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
        self._payment = lru_cache(_REMEMBERED)(self._payment_for)
        self.paid = lru_cache(32 * _REMEMBERED)(self._paid_for)

    def payment(self, findings: Iterable[Finding]) -> Payment:
        return self._payment(tuple(map(_SHOWN_WITH, findings)))

    def _payment_for(self, findings: tuple[_Shown, ...]) -> Payment:
        paid = tuple(filter(None, map(self._component, findings)))
        paid += self._clamping_of(total(paid))
        return Payment(paid, total(paid), self._rules.ends([kind for kind, *_ in findings]))

    def _component_of(self, finding: _Shown) -> Component | None:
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
