"""Players that are a function from observation to action: the built-in ones, and a user's."""

import json
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from envcore import registry
from envcore.core.contract.environment import Agent
from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode, Refusal
from envcore.core.errors import InvalidInputError, described
from envcore.core.scenario import Scenario
from envcore.evaluation.agents.player import AgentError, Player, Proposal


def built_in_agent(name: str, scenario: Scenario, repeat: int = 0) -> Agent:
    # Tasks and splits share their seeds, so the seed alone would give them all the same draws.
    drawn_from = [scenario.task_id, scenario.split, scenario.collection, scenario.seed, repeat]
    seed = int(content_hash(drawn_from)[:13], 16)
    return registry.environment(scenario.env).built_in_agent(name, scenario, seed)


class BuiltInPlayer(Player):
    def __init__(self, name: str, repeat: int = 0) -> None:
        self.name, self._repeat = name, repeat
        self._agent: Agent | None = None
        self._actions: list[object] = []

    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        self._agent = self._agent or built_in_agent(self.name, episode.scenario, self._repeat)
        # An agent with a memory has to see every observation, once.
        for count in range(len(self._actions), len(episode.steps) + 1):
            self._actions.append(self._agent(episode.observation_after(count)))
        return Proposal(self._actions[-1])


class LearnedPlayer(Player):
    def __init__(self, name: str, policy: Callable[[Json, Json], Json]) -> None:
        self.name, self._policy = name, policy

    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        observation = episode.observation_after(len(episode.steps))
        return Proposal(self._policy(episode.scenario.brief, observation))


class UsersPlayer(Player):
    """After a refusal it gets the same observation again, with the reason under `refused`."""

    can_resume = False

    def __init__(self, name: str, target: Callable[..., Any]) -> None:
        self.name, self._target = name, target
        self._agent: Callable[..., Any] | None = None

    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        observation = json.loads(json.dumps(episode.observation_after(len(episode.steps))))
        if refused:
            observation["refused"] = refused[-1].reason
        try:
            if self._agent is None:
                self._agent = self._target() if isinstance(self._target, type) else self._target
            return Proposal(self._agent(observation))
        except Exception as error:
            raise AgentError(f"{self.name} raised {described(error, Path.cwd())}") from error


def load_callable(spec: str) -> Callable[..., Any]:
    """`package.module:name`, from the working folder or anything installed."""
    module, _, attribute = spec.partition(":")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        target: Any = import_module(module)
        for part in attribute.split("."):
            target = getattr(target, part)
    except Exception as error:
        message = f"The agent {spec} cannot be loaded: {described(error, Path.cwd())}."
        raise InvalidInputError(message) from error
    if not callable(target):
        raise InvalidInputError(f"The agent {spec} is not a function or a class.")
    loaded: Callable[..., Any] = target
    return loaded
