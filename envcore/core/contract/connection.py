"""An episode's link to a real server, for environments that are not wholly simulated."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from envcore.core.data import Json
from envcore.core.episode import Episode, Score, Traffic
from envcore.core.errors import ConflictError
from envcore.core.rewards.rules import Component, Finding
from envcore.core.scenario import Scenario
from envcore.core.world import World


@dataclass(frozen=True)
class Judged:
    """A step's reward as a server gave it, in place of one priced by our rules."""

    reward: float | None
    components: tuple[Component, ...]
    result: Score
    metadata: Json | None = None


@dataclass(frozen=True)
class Outcome:
    observation: Json
    findings: list[Finding]
    finished: bool = False
    traffic: Traffic | None = None
    judged: Judged | None = None


class DisconnectedError(ConflictError):
    """The server has lost the episode's state, so the episode cannot go on."""


@dataclass(frozen=True)
class Leftover:
    """Something that was made on a server for an episode, and is still there."""

    where: str
    episode_id: str | None
    """None if it is none of the open episodes'."""
    remove: Callable[[], None]
    is_spare: bool = False
    """It is empty, and kept on purpose for the next episode."""


class Servers(Protocol):
    def server(self, name: str) -> Json:
        """What the operator added under that name: its `url`, and what it says of itself."""


class Connection(ABC):
    """One for each episode. Making one asks nothing of the server."""

    @abstractmethod
    def begin(self, episode: Episode) -> Episode:
        """Set the episode up on the server. It is not called for one that is carried on."""

    @abstractmethod
    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome: ...

    @abstractmethod
    def end(self) -> None:
        """Clear away what `begin` made, as far as the server lets it. It does not raise."""

    @abstractmethod
    def release(self) -> None:
        """Close what this process holds open, for an episode that has not ended."""
