"""Reward rules: data that prices an environment's findings as named components."""

import tomllib
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from pydantic import Field

from envcore.core.data import Frozen, remembered, validated

# Findings and components that the core adds in every environment.
FINISHED = "finished"
STEP_LIMIT = "step_limit"
CLAMP = "clamp"
SPARSE = "sparse"
UNGRADED = "ungraded"
"""The finding of a step that had nothing to be graded against. Its reward of 0 measures nothing."""
KIND = attrgetter("kind")
_VALUE = attrgetter("value")


class Finding(Frozen):
    """Something that happened in a step, before any price is put on it."""

    kind: str
    """The name by which rules price it."""
    reason: str
    """A sentence, shown beside the reward."""
    amount: float = 1.0
    """Its price is multiplied by this."""
    variant: str | None = None
    """Which case of its kind this is, for prices that tell them apart."""
    mistake: bool = False
    """Replay marks the step, and Next mistake stops at it."""


class Component(Frozen):
    name: str
    value: float
    reason: str


class Price(Frozen):
    """Pays value x the finding's amount, times the weight and the scale where they are given."""

    finding: str
    component: str
    value: float = 1.0
    weight: str | None = None
    """A name in the task's weights. The price applies only in tasks that have it."""
    scale: dict[str, float] | None = None
    """A factor for each variant. The price applies only to those listed."""
    tasks: tuple[str, ...] | None = None


class Rules(Frozen):
    """Each finding is paid by the first price that applies to it, or not at all."""

    name: str = Field(max_length=255)
    description: str = ""
    weights: dict[str, dict[str, float]] = Field(default_factory=dict)
    prices: tuple[Price, ...] = ()
    clamp: tuple[float, float] | None = None
    ends_episode: tuple[str, ...] = ()
    sparse: bool = False

    @remembered
    def as_sparse(self) -> "Rules":
        """Always the same object, since prices are remembered by it."""
        return self.model_copy(update={"sparse": True})

    def payment(
        self, task: str, kind: str, variant: str | None, amount: float
    ) -> tuple[str, float] | None:
        """The component that a finding is paid under, and its value."""
        for price in self.prices:
            if price.finding != kind or (price.tasks and task not in price.tasks):
                continue
            weight = self.weights.get(task, {}).get(price.weight) if price.weight else 1.0
            scale = price.scale.get(variant or "") if price.scale else 1.0
            if weight is not None and scale is not None:
                return price.component, rounded(price.value * weight * scale * amount)
        return None

    def clamping(self, earned: float) -> float:
        low, high = self.clamp or (earned, earned)
        return rounded(min(max(earned, low), high) - earned)

    def ends(self, kinds: Iterable[str]) -> bool:
        return not {FINISHED, STEP_LIMIT, *self.ends_episode}.isdisjoint(kinds)


def sparse_balance(earned: float, score: float | None, *, last: bool) -> Component:
    """The component that turns what a step earned into 0, or into the score on the last step."""
    if last:
        value, reason = (score or 0.0) - earned, "Sparse rewards: the last step pays the score."
    else:
        value, reason = -earned, "Sparse rewards: nothing is paid before the last step."
    return Component(name=SPARSE, value=rounded(value), reason=reason)


def total(components: Iterable[Component]) -> float:
    return rounded(sum(map(_VALUE, components)))


def rounded(value: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(value, 10) + 0.0


def rules_in(folder: Path) -> dict[str, Rules]:
    documents = {
        file.stem.lower(): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(folder.glob("*.toml"))
    }
    return {name: validated(Rules, {**found, "name": name}) for name, found in documents.items()}
