"""All stored episodes, by id: what pages, routes and agents play through."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager

from envcore import registry
from envcore.core import rerun
from envcore.core.contract.environment import Environment
from envcore.core.data import Json, validated
from envcore.core.engine import Engine
from envcore.core.episode import Attribution, Episode, Header, Refusal, Status
from envcore.core.errors import ConflictError, InvalidInputError
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Collection
from envcore.runtime.access import OPERATOR, Caller
from envcore.runtime.admission import Admission
from envcore.runtime.cache import IDLE_SECONDS, MOST_EPISODES, CachedEpisode, EpisodeCache
from envcore.runtime.guest_quota import START, GuestQuota
from envcore.runtime.next_episode import SetUp
from envcore.runtime.player_names import DASHBOARD, as_a_person
from envcore.runtime.session import Session, new_engine
from envcore.runtime.visibility import visible, without_unplayed_answers
from envcore.store.episodes.documents import ScenarioDocument
from envcore.store.episodes.listings import Summary
from envcore.store.episodes.reader import DamagedEpisodeError
from envcore.store.store import Store
from envcore.store.waiting import deadline


class EpisodeService:
    """Safe to share between threads, and between processes through one store.

    Memory is only a cache: the store refuses a step made from a stale copy. It is also the
    `StoredData` in which its caller's resets find what they name.
    """

    def __init__(
        self, store: Store, capacity: int = MOST_EPISODES, idle_seconds: float = IDLE_SECONDS
    ) -> None:
        self.store, self.caller = store, OPERATOR
        self._quota = GuestQuota()
        self._cache = EpisodeCache(capacity, idle_seconds)
        self._admission = Admission(self._cache)
        self._unstored: CachedEpisode | None = None

    def acting_for(self, caller: Caller) -> "EpisodeService":
        """The same service, doing only what that caller may."""
        if caller == self.caller:
            return self
        theirs = copy.copy(self)
        theirs.caller = caller
        return theirs

    def spend(self, steps: int) -> None:
        if self.caller.role == "guest":
            self._quota.spend(self.caller, steps)

    def recent(self, limit: int, *, skip: int = 0, parent_id: str | None = None) -> list[Summary]:
        audience = self.caller.audience
        return self.store.listings.recent(limit, skip=skip, parent_id=parent_id, audience=audience)

    def collection(self, env: str, name: str) -> Collection:
        self.caller.require("use_private")
        return self.store.collection(env, name)

    def rules(self, env: str) -> dict[str, Rules]:
        return self.store.rules(env)

    def server(self, name: str) -> Json:
        self.caller.require("use_private")
        return self.store.server(name)

    def in_memory(self) -> int:
        return len(self._cache)

    def start(
        self,
        env: str,
        options: object,
        channel: str,
        run_id: str | None = None,
        replace: bool = False,
    ) -> Episode:
        with self._starting():
            engine = self._allowed(new_engine(env, options, self, channel, run_id), run_id)
            engine.begin(self)
            return self._add(engine, replace=replace)

    def start_set_up(self, ready: SetUp) -> Episode:
        """Only for a simulated episode, since a server may give it another scenario."""
        with self._starting():
            return self._add(self._allowed(ready.engine, None), document=ready.document)

    def start_unstored(self, env: str, options: object, channel: str) -> CachedEpisode:
        """Only its holder has it: see `holding` and `keep`."""
        with self._starting():
            engine = self._allowed(new_engine(env, options, self, channel), None)
            if engine.env.connection(engine.episode, self):
                raise InvalidInputError(
                    "An episode on another server is always stored, as it cannot be played again."
                )
            engine.begin(self)
            return CachedEpisode(engine.episode, Session(engine), self.caller.address)

    def holding(self, unstored: CachedEpisode) -> "EpisodeService":
        """The same service, which also finds that episode by its id."""
        theirs = copy.copy(self)
        theirs._unstored = unstored
        return theirs

    def keep(self, unstored: CachedEpisode) -> None:
        """Store it as it stands. From then on it is like any other."""
        assert unstored.session
        with self._starting():
            unstored.session.store_in(self.store.episodes)
            self._cache.put(unstored)

    def fork(self, episode_id: str, count: int, player: str, channel: str) -> Episode:
        with self._starting():
            parent = self.episode(episode_id)
            if reason := why_not_runnable(parent):
                raise ConflictError(reason)
            header = self._owned(validated(Header, {"player": player, "channel": channel}))
            return self._add(rerun.fork(_env(parent), parent, count, header, self))

    def step(
        self,
        episode_id: str,
        action: object,
        expected: int | None = None,
        by: Attribution | None = None,
    ) -> Episode:
        return self._change(episode_id, lambda session: session.step(action, expected, by))

    def move(
        self, episode_id: str, action: object, expected: int, by: Attribution | None = None
    ) -> Episode:
        """A person's step. A conflict is told with steps counted from 1, as pages count them."""
        try:
            return self.step(episode_id, action, expected, by)
        except ConflictError as error:
            if len(self.last_known(episode_id).steps) <= expected:
                raise
            message = f"Step {expected + 1} had just been taken, so your move was not played."
            raise ConflictError(message) from error

    def stop(
        self,
        episode_id: str,
        status: Status = "stopped",
        reason: str | None = None,
        refused: tuple[Refusal, ...] = (),
    ) -> Episode:
        return self._change(episode_id, lambda session: session.stop(status, reason, refused))

    def view(self, episode_id: str) -> Episode:
        """The episode as it may be shown or sent to the caller."""
        shown = visible if self.caller.may("inspect") else without_unplayed_answers
        return shown(self.episode(episode_id))

    def episode(self, episode_id: str) -> Episode:
        """The episode as it is stored now, answers and all."""
        cached = self._cached(episode_id)
        if cached.lock.acquire(blocking=False):
            try:
                self._refresh(cached)
                episode = cached.episode
            finally:
                cached.lock.release()
        else:
            # A step is under way, and may wait long for the store.
            episode = cached.episode
            if not self.store.episodes.is_current(episode):
                episode = self.store.episodes.get(episode_id)
        self.caller.require_sight(episode)
        return episode

    def last_known(self, episode_id: str) -> Episode:
        """Without asking the store, so only for what never changes, such as the scenario."""
        episode = self._cached(episode_id).episode
        return episode if self.caller.owns(episode) else self.episode(episode_id)

    def verify(self, episode_id: str) -> rerun.Verdict:
        try:
            stored = self.store.episodes.get(episode_id)
        except DamagedEpisodeError as error:
            return rerun.Verdict("diverged", str(error))
        self.caller.require_sight(stored)
        self.spend(START)
        if reason := why_not_runnable(stored):
            return rerun.Verdict("skipped", reason)
        return rerun.verify(_env(stored), stored, self)

    def _change(self, episode_id: str, change: Callable[[Session], Episode]) -> Episode:
        cached = self._cached(episode_id)
        self.caller.require_control(cached.episode)
        self.spend(1)
        cached.address = self.caller.address
        deadline().acquire(cached.lock)
        try:
            while True:
                if cached.session is None:
                    if cached.episode.header.origin == "foreign":
                        raise ConflictError(rerun.why_not_runnable(cached.episode))
                    engine = rerun.resume(_env(cached.episode), cached.episode, self.store)
                    cached.session = Session(engine, self.store.episodes)
                before = cached.episode
                try:
                    cached.episode = change(cached.session)
                except (ConflictError, InvalidInputError):
                    if not self._refresh(cached):
                        raise
                    continue
                # An answer that wrote nothing has not been checked against the store yet.
                if cached.episode is not before or not self._refresh(cached):
                    return cached.episode
        finally:
            cached.lock.release()

    def _starting(self) -> AbstractContextManager[None]:
        self.caller.require("play")
        self.spend(START)
        return self._admission.starting(self.caller)

    def _allowed(self, engine: Engine, run_id: str | None) -> Engine:
        """A new episode, as the caller's own, if they may play it."""
        engine.episode = engine.episode.model_copy(
            update={"header": self._owned(engine.episode.header)}
        )
        if engine.tags or (engine.episode.header.run_id and not run_id):
            self.caller.require("group")
        if (joined := engine.episode.header.run_id) and not run_id:
            is_admin = self.caller.may("manage")
            self.store.runs.require_joinable(joined, None if is_admin else self.caller.name)
        if engine.env.connection(engine.episode, self):
            self.caller.require("use_private")
        return engine

    def _owned(self, header: Header) -> Header:
        player = self.caller.plays_as(header.player)
        player = as_a_person(player) if header.channel == DASHBOARD else player
        return header.model_copy(update={"owner": self.caller.name, "player": player})

    def _refresh(self, cached: CachedEpisode) -> bool:
        """Catch up with other processes. True if there was anything to catch up with."""
        if cached is self._unstored or self.store.episodes.is_current(cached.episode):
            return False
        stored = self.store.episodes.get(cached.episode.id)
        moved = (len(stored.steps), stored.status) != (
            len(cached.episode.steps),
            cached.episode.status,
        )
        cached.release()
        cached.episode = stored
        return moved

    def _add(
        self, engine: Engine, *, replace: bool = False, document: ScenarioDocument | None = None
    ) -> Episode:
        session = Session.begun(engine, self.store.episodes, replace=replace, document=document)
        self._cache.put(CachedEpisode(engine.episode, session, self.caller.address))
        return engine.episode

    def _cached(self, episode_id: str) -> CachedEpisode:
        if self._unstored and self._unstored.episode.id == episode_id:
            return self._unstored
        return self._cache.get(episode_id, self.store.episodes.get)


def why_not_runnable(episode: Episode) -> str | None:
    """By what the log holds, and by what is installed here."""
    env = episode.scenario.env
    if (reason := rerun.why_not_runnable(episode)) or registry.is_playable(env):
        return reason
    why = registry.failures().get(env, f"The environment {env} is not installed.")
    return f"{why} Without it this episode can be viewed, but not run again."


def _env(episode: Episode) -> Environment:
    return registry.environment(episode.scenario.env)
