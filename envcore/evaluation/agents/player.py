"""What plays an episode: anything that can propose the next action."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from envcore import registry
from envcore.core.data import Json, plain
from envcore.core.episode import Attribution, Episode, Refusal
from envcore.core.errors import InvalidInputError, PlaythroughError

MAX_REFUSALS = 3
_KEPT_OF_AN_ATTEMPT = 4000


class AgentError(PlaythroughError):
    """The agent could not answer, through no fault of its play: an outage, or a crash."""


@dataclass(frozen=True)
class Proposal:
    action: object = None
    """None to stop the episode."""
    problem: str | None = None
    """Why this cannot be an action, where the agent can tell that itself."""
    reasoning: str | None = None
    usage: Json | None = None
    latency_ms: float | None = None


class Player(ABC):
    """One for each episode. It may join in the middle, and others may take steps in between."""

    name: str
    can_resume = True
    """Whether joining in the middle costs nothing."""

    @abstractmethod
    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        """The next action, after the attempts at this step that were refused."""

    def has_more_in_hand(self) -> bool:
        """Whether it holds actions that are already paid for."""
        return False


@dataclass(frozen=True)
class Turn:
    """How asking a player for one step came out."""

    action: Json | None
    """None if the player stops, or was refused too often."""
    by: Attribution
    gave_up: bool = False


def ask(player: Player, episode: Episode, refused: Sequence[Refusal] = ()) -> Turn:
    """Ask until there is a valid action, telling the player why each other one was refused."""
    env, refused = registry.environment(episode.scenario.env), list(refused)
    for _ in range(MAX_REFUSALS):
        proposal = _timed(player, episode, refused)
        try:
            if proposal.problem:
                raise InvalidInputError(proposal.problem)
            stops = proposal.action is None
            action = None if stops else env.checked(episode.scenario, proposal.action)
        except InvalidInputError as error:
            refused.append(_refusal(proposal, str(error)))
            continue
        by = Attribution(
            actor=player.name,
            reasoning=proposal.reasoning,
            usage=proposal.usage,
            latency_ms=proposal.latency_ms,
            refused=tuple(refused),
        )
        return Turn(action, by)
    return Turn(None, Attribution(actor=player.name, refused=tuple(refused)), gave_up=True)


def _timed(player: Player, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
    started = time.perf_counter()
    proposal = player.propose(episode, refused)
    if proposal.latency_ms is not None:
        return proposal
    return replace(proposal, latency_ms=round((time.perf_counter() - started) * 1000, 1))


def _refusal(proposal: Proposal, reason: str) -> Refusal:
    try:
        attempt = plain(proposal.action)
    except InvalidInputError:
        attempt = plain(repr(proposal.action)[:_KEPT_OF_AN_ATTEMPT])
    return Refusal(
        attempt=attempt,
        reason=plain(reason),
        reasoning=proposal.reasoning,
        usage=proposal.usage,
        latency_ms=proposal.latency_ms,
    )
