"""From an agent's name to its players."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from envcore import registry
from envcore.core.contract.environment import BUILT_IN_AGENTS
from envcore.core.data import Json, quoted
from envcore.core.errors import InvalidInputError
from envcore.core.throttle import Throttle
from envcore.evaluation.agents.callables import (
    BuiltInPlayer,
    LearnedPlayer,
    UsersPlayer,
    load_callable,
)
from envcore.evaluation.agents.llm.configuration import model_named
from envcore.evaluation.agents.llm.model import Model
from envcore.evaluation.agents.llm.player import ModelPlayer
from envcore.evaluation.agents.llm.settings import ModelSettings
from envcore.evaluation.agents.player import Player
from envcore.runtime.player_names import model_in
from envcore.store.store import Store

PlayerFactory = Callable[[int], Player]
"""Makes the player of one episode, given which repeat of its scenario that is."""
LEARNED = "learned"


class Learner(Protocol):
    """What an environment's `learner` names."""

    def has_policy(self, store: Store, collection: str | None) -> bool: ...

    def act_by(
        self, store: Store, collection: str | None, path: Path | None
    ) -> Callable[[Json, Json], Json]:
        """The policy in that file or the store, from a brief and an observation to an action."""


def learner_of(env: str) -> Learner:
    learner: Learner | None = registry.part(env, "learner")
    if learner is None:
        others = ", ".join(other.name for other in registry.environments() if other.learner)
        raise InvalidInputError(f"{LEARNED} plays only {others}.")
    return learner


def has_learned(env: str, store: Store, collection: str | None) -> bool:
    return bool(registry.part(env, "learner")) and learner_of(env).has_policy(store, collection)


def full_name(agent: str) -> str:
    """`llm` alone is the configured model."""
    return str(model_named(agent)) if is_model(agent) else agent


def players_of(
    agent: str,
    store: Store | None,
    collection: str | None = None,
    *,
    env: str = registry.DEFAULT,
    may_import: bool = False,
    throttle: Throttle | None = None,
    settings: ModelSettings | None = None,
) -> PlayerFactory:
    """Only the command line may import: a name from a page or a request must never run code."""
    if agent in BUILT_IN_AGENTS:
        return lambda repeat: BuiltInPlayer(agent, repeat)
    if is_model(agent):
        model = Model(agent, settings, throttle)
        return lambda repeat: ModelPlayer(model)
    if store and (agent == LEARNED or (may_import and agent.startswith(f"{LEARNED}:"))):
        path = agent.partition(":")[2]
        policy = learner_of(env).act_by(store, collection, Path(path) if path else None)
        return lambda repeat: LearnedPlayer(agent, policy)
    if may_import and ":" in agent:
        target = load_callable(agent)
        return lambda repeat: UsersPlayer(agent, target)
    choices = ", ".join(
        (*BUILT_IN_AGENTS, LEARNED, "llm:MODEL", *["package.module:callable"] * may_import)
    )
    raise InvalidInputError(f"agent should be one of {choices}, not {quoted(agent)}.")


def needs_import(agent: str) -> bool:
    """Whether it names the user's own code or file, so that only the command line can play it."""
    return ":" in agent and not is_model(agent)


def is_model(agent: str) -> bool:
    return model_in(agent) is not None
