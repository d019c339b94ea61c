"""Starting, stepping and stopping one episode, with or without a store behind it."""

import secrets
from functools import partial
from typing import TYPE_CHECKING

from envcore import registry
from envcore.core.data import plain, validated
from envcore.core.engine import Engine, Recorder, require_open
from envcore.core.episode import (
    ANONYMOUS,
    BY_PLAYER,
    Attribution,
    Episode,
    Header,
    Refusal,
    Status,
    new_id,
)
from envcore.core.errors import ConflictError, InvalidInputError
from envcore.runtime.stored_data import StoredData, find_collection, find_rules

if TYPE_CHECKING:
    from envcore.store.episodes.documents import ScenarioDocument
    from envcore.store.episodes.logs import Episodes

# Short enough to read out and type again.
_DRAWN_SEEDS = 1_000_000


def given_or_drawn(seed: int | None) -> int:
    return secrets.randbelow(_DRAWN_SEEDS) if seed is None else seed


def new_engine(
    env_name: str,
    options: object,
    stored: StoredData,
    channel: str,
    run_id: str | None = None,
) -> Engine:
    env = registry.environment(env_name)
    chosen = validated(env.options, plain(options))
    collection = find_collection(stored, env, chosen.collection)
    task = env.task_on(chosen.task_id, collection)
    rules = find_rules(stored, env, task, chosen.rules, sparse=chosen.sparse)
    seed = given_or_drawn(chosen.seed)
    header = Header(
        id=chosen.episode_id or new_id(),
        player=chosen.player or ANONYMOUS,
        channel=channel,
        run_id=run_id or chosen.run_id,
        metadata=chosen.metadata,
    )
    scenario = env.scenario(task, seed, chosen, collection)
    if collection:
        scenario = scenario.model_copy(update={"gold_version": collection.gold_version})
    engine = Engine(env, scenario, rules, header)
    engine.tags = chosen.tags
    return engine


class Session:
    """Stores each change before it takes effect, so nothing answered is ever lost."""

    def __init__(self, engine: Engine, stored_in: "Episodes | None" = None) -> None:
        self._engine = engine
        self._stored_in = stored_in

    @classmethod
    def begun(
        cls,
        engine: Engine,
        stored_in: "Episodes | None",
        *,
        replace: bool = False,
        document: "ScenarioDocument | None" = None,
    ) -> "Session":
        """For a new episode, which is stored first."""
        try:
            if stored_in:
                stored_in.add(engine.episode, replace=replace, tags=engine.tags, document=document)
        except BaseException:
            engine.close(clears_away=True)
            raise
        return cls(engine, stored_in)

    def store_in(self, episodes: "Episodes") -> None:
        episodes.add(self.episode, tags=self._engine.tags)
        self._stored_in = episodes

    def release(self) -> None:
        self._engine.close(clears_away=False)

    @property
    def episode(self) -> Episode:
        return self._engine.episode

    def step(
        self, action: object, expected: int | None = None, by: Attribution | None = None
    ) -> Episode:
        """Take a step. With `expected`, the step count it is meant for, a retry applies once."""
        count = len(self.episode.steps)
        if expected is not None and expected != count:
            if count and expected == count - 1 and self._repeats_last_step(action):
                return self.episode
            require_open(self.episode)
            raise ConflictError(f"step is {expected}, but the episode's step_count is {count}.")
        self._engine.step(action, by or BY_PLAYER, self._recorder())
        return self.episode

    def stop(
        self,
        status: Status = "stopped",
        reason: str | None = None,
        refused: tuple[Refusal, ...] = (),
    ) -> Episode:
        """End the episode where it stands. Stopping one that has ended changes nothing."""
        if self.episode.is_open:
            self._engine.stop(status, reason, refused, self._recorder())
        return self.episode

    def _repeats_last_step(self, action: object) -> bool:
        try:
            return self._engine.parse(action) == self.episode.steps[-1].action
        except InvalidInputError:
            return False

    def _recorder(self) -> Recorder | None:
        if self._stored_in is None:
            return None
        return partial(self._stored_in.advance, known_steps=len(self.episode.steps))
