"""`envcore.make`: an environment to step from Python."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from envcore import registry
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Collection
from envcore.runtime.reply import Reply, asks_for_tools, latest_reply, stop_reply, tools_reply
from envcore.runtime.session import Session, new_engine

if TYPE_CHECKING:
    from envcore.store.store import Store


class LazyStore:
    @cached_property
    def store(self) -> "Store":
        # Imported late, so that playing in memory loads no database.
        from envcore.store.store import Store

        return Store()

    def collection(self, env: str, name: str) -> Collection:
        return self.store.collection(env, name)

    def rules(self, env: str) -> dict[str, Rules]:
        return self.store.rules(env)

    def server(self, name: str) -> Json:
        return self.store.server(name)


class Env:
    """Plays one episode at a time. Get one from `make`."""

    def __init__(self, name: str, *, store: bool = False) -> None:
        self.name = registry.environment(name).name
        self._stored = LazyStore()
        self._stored_in = self._stored.store.episodes if store else None
        self._session: Session | None = None

    def reset(self, **options: Any) -> Reply:
        """Start an episode, with the options of `POST /reset`."""
        engine = new_engine(self.name, options, self._stored, "python")
        if self._stored_in and (run_id := engine.episode.header.run_id):
            self._stored.store.runs.require_joinable(run_id)
        if self._session and self._session.episode.header.origin != "simulated":
            # Nothing else would clear it off its server.
            self._session.stop("interrupted", "Its player reset.")
        engine.begin(self._stored)
        self._session = Session.begun(engine, self._stored_in)
        return _detached(latest_reply(engine.episode))

    def step(self, action: Mapping[str, Any]) -> Reply:
        """Take a step. A malformed action raises InvalidInputError and changes nothing."""
        if asks_for_tools(action):
            episode = self._session.episode if self._session else None
            return _detached(tools_reply(registry.environment(self.name), episode))
        return _detached(latest_reply(self._playing().step(action)))

    def instructions(self) -> str:
        """The rules of the episode in play, as a system prompt."""
        return registry.environment(self.name).instructions(self._playing().episode.scenario.brief)

    def stop(self) -> Reply:
        """End the episode where it stands, and score it."""
        return _detached(stop_reply(self._playing().stop()))

    def _playing(self) -> Session:
        if self._session is None:
            raise ConflictError("There is no episode yet. Call reset first.")
        return self._session


def make(name: str, *, store: bool = False) -> Env:
    """The environment `name`, in memory. With `store`, it also records to PLAYTHROUGH_DB."""
    return Env(name, store=store)


def episode_in(env: Env) -> Episode:
    """For adapters. It holds the answers, so `Env` does not offer it."""
    return env._playing().episode


def _detached(reply: Reply) -> Reply:
    """A copy that an agent may edit without touching the log."""
    observation, info = json.loads(json.dumps([reply.observation, reply.info]))
    return Reply(reply.episode_id, observation, reply.reward, reply.done, info)
