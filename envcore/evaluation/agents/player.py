"""What plays an episode: anything that can propose the next action."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from envcore import registry
from envcore.core.data import Json, plain
from envcore.core.episode import Attribution, Episode, Refusal
from envcore.core.errors import InvalidInputError, PlaythroughError
from envcore.core.model_calls import ModelCall

MAX_REFUSALS = 3
_KEPT_OF_AN_ATTEMPT = 4000
_SPENT = ("reasoning", "usage", "latency_ms", "calls")


class AgentError(PlaythroughError):
    """The agent could not answer, through no fault of its play: an outage, or a crash."""

    def __init__(self, message: str, spent: "Proposal | None" = None) -> None:
        super().__init__(message)
        self.spent = spent
        """What was asked and paid for in vain."""
        self.attempts: tuple[Refusal, ...] = ()
        """All of those at the step, once `ask` has passed the error on."""


@dataclass(frozen=True)
class Proposal:
    action: object = None
    """None to stop the episode."""
    problem: str | None = None
    """Why this cannot be an action, where the agent can tell that itself."""
    reasoning: str | None = None
    usage: Json | None = None
    latency_ms: float | None = None
    calls: tuple[ModelCall, ...] = ()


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

    def not_played(self, reason: str, *, is_error: bool = False) -> tuple[Refusal, ...]:
        """Its attempts, with its action as the last of them."""
        spent = {name: getattr(self.by, name) for name in _SPENT}
        last = Refusal(attempt=self.action, reason=reason, is_error=is_error, **spent)
        return (*self.by.refused, last)


def ask(player: Player, episode: Episode, refused: Sequence[Refusal] = ()) -> Turn:
    """Ask until there is a valid action, telling the player why each other one was refused.

    An errored episode that is played on has only the tries that it had left.
    """
    env, refused = registry.environment(episode.scenario.env), [*episode.refused_at_end, *refused]
    for _ in range(MAX_REFUSALS - sum(one.is_malformed for one in episode.refused_at_end)):
        try:
            proposal = _timed(player, episode, refused)
        except AgentError as error:
            failed = [_refusal(error.spent, str(error), is_error=True)] if error.spent else []
            error.attempts = (*refused, *failed)
            raise
        try:
            if proposal.problem:
                raise InvalidInputError(proposal.problem)
            stops = proposal.action is None
            action = None if stops else env.checked(episode.scenario, proposal.action)
        except InvalidInputError as error:
            refused.append(_refusal(proposal, str(error)))
            continue
        spent = {name: getattr(proposal, name) for name in _SPENT}
        return Turn(action, Attribution(actor=player.name, refused=tuple(refused), **spent))
    return Turn(None, Attribution(actor=player.name, refused=tuple(refused)), gave_up=True)


def _timed(player: Player, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
    started = time.perf_counter()
    proposal = player.propose(episode, refused)
    if proposal.latency_ms is not None:
        return proposal
    return replace(proposal, latency_ms=round((time.perf_counter() - started) * 1000, 1))


def _refusal(proposal: Proposal, reason: str, *, is_error: bool = False) -> Refusal:
    try:
        attempt = plain(proposal.action)
    except InvalidInputError:
        attempt = plain(repr(proposal.action)[:_KEPT_OF_AN_ATTEMPT])
    spent = {name: getattr(proposal, name) for name in _SPENT}
    return Refusal(attempt=attempt, reason=plain(reason), is_error=is_error, **spent)
