"""The public contract: what the author of an environment writes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from envcore.core.data import Frozen, Json
from envcore.core.rewards.pricing import PricedStep
from envcore.core.rewards.rules import Finding

SOLVED, FAILED = "solved", "failed"
"""Findings of these kinds end the episode."""


class Action(Frozen):
    """One kind of move. Its name, docstring and fields make its tool, its schema and its form."""


class Game(ABC):
    """An environment. Its docstring tells players the rules.

    Each call gets a new instance, so all that lasts is in `visible` and `hidden`, as JSON values.
    """

    actions: ClassVar[Sequence[type[Action]]]
    """The kinds of move that a player can make."""
    prices: ClassVar[Mapping[str, float]]
    """What each kind of finding pays."""
    tasks: ClassVar[Mapping[str, str]] = {"default": ""}
    """Each task's name and description. The first is the default."""
    step_limit: ClassVar[int] = 50
    """An episode ends after this many steps."""
    title: ClassVar[str] = ""
    """What the dashboard calls the environment."""
    version: ClassVar[int] = 1
    """Raise it whenever the same seed and actions would give another episode."""
    ignored_faults: ClassVar[Sequence[str]] = ()
    """Kinds that `playthrough check` should not report, because here they are meant."""

    visible: Json
    """What the player sees."""
    hidden: Json
    """What the player must not see, such as the answer."""
    random: Random
    """Seeded from the episode and the step. No other source of chance can be replayed."""
    task: str
    split: str
    seed: int

    @abstractmethod
    def generate(self) -> None:
        """Fill in `visible` and `hidden`, which start empty."""

    @abstractmethod
    def step(self, action: Any) -> Iterable[Finding]:
        """Apply one of `actions`, and yield what happened. `solved` or `failed` ends the game."""

    @abstractmethod
    def solution(self) -> Iterable[Action]:
        """Yield actions that solve the scenario. Each is played before the next is asked for."""

    def observe(self) -> Json:
        """What the player is shown. Override it to show something other than `visible`."""
        return self.visible

    @staticmethod
    def score(steps: Sequence[PricedStep]) -> float:
        """From 0 to 1. Each step has the `kinds` of its findings, and what it `earned`."""
        return float(any(SOLVED in step.kinds for step in steps))

    @staticmethod
    def heuristic(observation: Json) -> Action | None:
        """Override it to have a `heuristic` agent. None stops the episode."""
        return None

    @staticmethod
    def draw(observation: Json) -> str | None:
        """Override it to draw the observation: as plain text, or as `markupsafe.Markup`."""
        return None
