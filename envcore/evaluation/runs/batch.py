"""Batch runs. Everything is in the store, so a run can be taken up again at any point."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pydantic import Field

from envcore import registry
from envcore.core.data import Frozen, Json, content_hash, validated
from envcore.core.episode import Episode, new_id
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Grouping, Name, Seed
from envcore.core.throttle import Throttle
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.catalogue import PlayerFactory, is_model, players_of
from envcore.evaluation.agents.llm.settings import ModelSettings, on_resuming, settings_for
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import new_engine
from envcore.runtime.stored_data import find_collection_task
from envcore.store.episodes.runs import RunEpisode
from envcore.store.store import Store

CHANNEL = "agent"
# An endpoint that has failed this many episodes running is taken to be down.
_ERRORS_IN_A_ROW = 5


class Plan(Frozen):
    env: Name
    agent: Name
    task_id: int | str | None = None
    """With none, the episodes are spread over all graded tasks."""
    episodes: int = Field(ge=1, le=1_000_000)
    repeats: int = Field(default=1, ge=1, le=1000)
    seed: Seed = 0
    max_steps: int | None = Field(default=None, ge=1, exclude_if=lambda value: value is None)
    options: Json = Field(default_factory=dict)
    """Further reset options, such as the split."""
    model: ModelSettings | None = Field(default=None, exclude_if=lambda value: value is None)

    @property
    def collection(self) -> str | None:
        name = self.options.get("collection")
        return name if isinstance(name, str) else None

    @property
    def caution(self) -> str | None:
        """Rules that suit some tasks can make the scores of others meaningless."""
        tasks = registry.environment(self.env).tasks_for(self.options)
        rules, own = self.options.get("rules"), dict.fromkeys(task.rules for task in tasks)
        if not rules or self.task_id is not None or len(own) < 2:
            return None
        return (
            f"The {rules} rules will score every task, though these tasks were made for different "
            f"rules ({', '.join(own)}). Name one task to keep to those that they suit."
        )

    def players(
        self, store: Store | None, *, may_import: bool = False, throttle: Throttle | None = None
    ) -> PlayerFactory:
        return players_of(
            self.agent,
            store,
            self.collection,
            env=self.env,
            may_import=may_import,
            throttle=throttle,
            settings=self.model,
        )

    def reset_options(self, index: int) -> Json:
        env = registry.environment(self.env)
        task_and_seed = env.task_and_seed(index, self.task_id, self.seed, self.options)
        return {"player": self.agent, **self.options, **task_and_seed}


@dataclass(frozen=True)
class _Slot:
    episode_id: str
    index: int
    repeat: int


class Batch:
    def __init__(self, service: EpisodeService, run_id: str) -> None:
        self.run_id, self.service = run_id, service
        self.plan = validated(Plan, service.store.runs.plan(run_id))
        self._statuses = {found.id: found.status for found in self.episodes()}
        self._halted = threading.Event()
        self._lock = threading.Lock()
        self._errors_in_a_row = 0

    @classmethod
    def create(cls, service: EpisodeService, plan: Plan) -> "Batch":
        env = registry.environment(plan.env)
        env.require_agent(plan.agent)
        if plan.task_id is None and (
            task := find_collection_task(service.store, env, plan.collection)
        ):
            plan = plan.model_copy(update={"task_id": task.task_id})
        if plan.options.get("run_id") is not None:
            raise InvalidInputError(
                "A planned run gets an id of its own. Mark it with tags instead."
            )
        # Options that are wrong are reported before there is a run.
        for index in (0, plan.episodes - 1):
            new_engine(plan.env, plan.reset_options(index), service.store, CHANNEL)
        if is_model(plan.agent) and plan.model is None:
            plan = plan.model_copy(update={"model": settings_for(plan.agent)})
        run_id = new_id()[:12]
        service.store.runs.add(run_id, plan.model_dump(mode="json"))
        return cls(service, run_id)

    def players(
        self,
        model_options: Json | None = None,
        *,
        may_import: bool = False,
        throttle: Throttle | None = None,
    ) -> PlayerFactory:
        """If a model's request options have changed since the run began, its plan records that."""
        plan, store = self.plan, self.service.store
        if is_model(plan.agent):
            recorded = plan.model or settings_for(plan.agent)
            settings = on_resuming(plan.agent, recorded, model_options or {})
            if settings != plan.model:
                self.plan = plan = plan.model_copy(update={"model": settings})
                store.runs.change_plan(self.run_id, plan.model_dump(mode="json"))
        return plan.players(store, may_import=may_import, throttle=throttle)

    @property
    def size(self) -> int:
        return self.plan.episodes * self.plan.repeats

    @property
    def ended(self) -> int:
        return sum(map(_is_scored, self._statuses.values()))

    @property
    def has_one_state(self) -> bool:
        return registry.environment(self.plan.env).has_one_state(self.service.store)

    def cautions(self) -> list[str]:
        """What would make its scores surprising."""
        plan, found = self.plan, list(filter(None, [self.plan.caution]))
        if plan.model and plan.model.changes:
            found.append(f"Changed since the run began: {'; '.join(plan.model.changes)}.")
        mail = plan.collection and self.service.store.collections.find(plan.env, plan.collection)
        if mail and mail.withholds:
            found.append(
                "This collection is out for labelling, so only its published gold grades. To grade "
                "by the imported labels too, close its queue under Settings in Review."
            )
        return found

    def episodes(self) -> list[RunEpisode]:
        return self.service.store.runs.episodes(self.run_id)

    def halt(self) -> None:
        """Requests under way are answered and stored first, so none is paid for twice."""
        self._halted.set()

    def play(
        self, players: PlayerFactory, concurrency: int, on_end: Callable[[Episode], None]
    ) -> None:
        """Play what is still missing. Errored episodes carry on from their last step."""
        slots, concurrency = self._missing(), 1 if self.has_one_state else concurrency

        def work() -> None:
            try:
                while slot := self._next(slots):
                    self._record(self._play_slot(slot, players), on_end)
            except BaseException:
                self.halt()
                raise

        with ThreadPoolExecutor(concurrency) as pool:
            for worker in [pool.submit(work) for _ in range(concurrency)]:
                worker.result()

    def unplayed(self) -> Iterator[tuple[Episode, int]]:
        """What is still missing, each at its start and with its repeat, to be played elsewhere."""
        slots = self._missing()
        while slot := self._next(slots):
            options = {**self.plan.reset_options(slot.index), "episode_id": slot.episode_id}
            engine = new_engine(self.plan.env, options, self.service, CHANNEL, self.run_id)
            yield engine.episode, slot.repeat

    def keep(self, episode: Episode, on_end: Callable[[Episode], None]) -> None:
        """Store one of `unplayed` that has been played."""
        tags = validated(Grouping, {"tags": self.plan.options.get("tags")}).tags
        self.service.store.episodes.add(episode, replace=episode.id in self._statuses, tags=tags)
        self._record(episode, on_end)

    def _missing(self) -> Iterator[_Slot]:
        return (s for s in self._slots() if not _is_scored(self._statuses.get(s.episode_id)))

    def _slots(self) -> Iterator[_Slot]:
        for index in range(self.plan.episodes):
            for repeat in range(self.plan.repeats):
                yield _Slot(content_hash([self.run_id, index, repeat])[:32], index, repeat)

    def _next(self, slots: Iterator[_Slot]) -> _Slot | None:
        with self._lock:
            return None if self._halted.is_set() else next(slots, None)

    def _play_slot(self, slot: _Slot, players: PlayerFactory) -> Episode:
        player, begun = players(slot.repeat), slot.episode_id in self._statuses
        is_on_a_server = (
            begun and self.service.episode(slot.episode_id).header.origin != "simulated"
        )
        if begun and player.can_resume and not is_on_a_server:
            self.service.store.episodes.reopen(slot.episode_id)
        else:
            if is_on_a_server:
                self.service.stop(slot.episode_id, "interrupted")
            options = {**self.plan.reset_options(slot.index), "episode_id": slot.episode_id}
            self.service.start(self.plan.env, options, CHANNEL, run_id=self.run_id, replace=begun)
        return play_on(
            self.service, slot.episode_id, player, self._halted.is_set, self.plan.max_steps
        )

    def _record(self, episode: Episode, on_end: Callable[[Episode], None]) -> None:
        with self._lock:
            self._statuses[episode.id] = episode.status
            if episode.is_open:
                return
            self._errors_in_a_row = 0 if _is_scored(episode.status) else self._errors_in_a_row + 1
            if self._errors_in_a_row >= _ERRORS_IN_A_ROW:
                self.halt()
            on_end(episode)


def _is_scored(status: str | None) -> bool:
    return status in ("finished", "stopped")
