"""Pricing many steps quickly. Steps with the same findings are priced once."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from envcore.core.rewards.rules import Finding, Rules, rounded

_COMPACT = json.JSONEncoder(separators=(",", ":"))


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
    return _COMPACT.encode([(found.kind, found.variant, found.amount) for found in findings])


class PricedRules:
    """Rules as they apply in one task."""

    def __init__(self, rules: Rules, task_id: int | str) -> None:
        self._rules, self.task_id = rules, str(task_id)
        self._value = cache(self._value_of)
        self.paid = cache(self._paid_for)

    def _paid_for(self, signature: str) -> Paid:
        findings = json.loads(signature)
        earned = rounded(sum(self._value(*finding) for finding in findings))
        kinds = frozenset(kind for kind, _, _ in findings)
        return Paid(rounded(earned + self._rules.clamping(earned)), kinds, self._rules.ends(kinds))

    def _value_of(self, kind: str, variant: str | None, amount: float) -> float:
        payment = self._rules.payment(self.task_id, kind, variant, amount)
        return payment[1] if payment else 0.0
