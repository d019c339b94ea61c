"""`envcore.record`: storing the episodes of a loop that runs in someone's own code."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from envcore.core.contract.reading import RECORDED
from envcore.core.data import Json, nearest_json, object_or_empty, plain, validated
from envcore.core.episode import Attribution, Episode, Header, Score, Status, Step, new_id
from envcore.core.errors import ConflictError, InvalidInputError
from envcore.core.rewards.given import components_in, components_of, number, reward_number
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import MAX_SEED, Grouping, Scenario
from envcore.runtime.step_results import noted, parts_of

if TYPE_CHECKING:
    from envcore.store.store import Store

_NO_LIMIT = 2**31 - 1


class _Log:
    """The episode that is being written. It is apart, so that it can be ended at exit."""

    def __init__(self, store: "Store") -> None:
        self.store = store
        self.episode: Episode | None = None

    def advance(self, **changes: object) -> None:
        if self.episode is None or not self.episode.is_open:
            raise ConflictError("No episode is being recorded. Reset, or begin one, first.")
        later = self.episode.model_copy(update=changes)
        self.store.episodes.advance(later, len(self.episode.steps))
        self.episode = later

    def leave(self, status: Status, reason: str | None) -> None:
        """Most loops end with a reset that nobody plays, and that is no episode."""
        if not (self.episode and self.episode.is_open):
            return
        if self.episode.steps or status == "errored":
            with suppress(ConflictError):
                self.advance(status=status, end_reason=reason)
        else:
            self.store.episodes.delete([self.episode.id])
            self.episode = None


class Recorder:
    """Stores each step before it returns. Get one from `record`."""

    def __init__(self, env: Any, name: str, player: str, run_id: str, grouping: Grouping) -> None:
        from envcore.store.store import Store

        self._env, self._name, self._player, self._grouping = env, name, player, grouping
        self.run_id = run_id
        self._log, self._begun = _Log(Store()), 0
        self._log.store.runs.require_joinable(self.run_id)
        weakref.finalize(self, self._log.leave, "interrupted", "Its program ended.")

    @property
    def episode_id(self) -> str | None:
        """The id of the episode that is being recorded."""
        return self._log.episode.id if self._log.episode else None

    def reset(self, *arguments: Any, **options: Any) -> Any:
        """Reset the environment and start an episode. `run_id`, `tags` and `metadata` stay here."""
        ours = {name: options.pop(name) for name in Grouping.model_fields if name in options}
        validated(Grouping, _as_json(ours))

        def note(result: Any) -> None:
            observation, *_, info = parts_of(result)
            self.begin(
                observation,
                task_id=options.get("task_id"),
                seed=options.get("seed"),
                info=info,
                **ours,
            )

        return noted(self._wrapped().reset(*arguments, **options), note)

    def step(self, action: Any, *arguments: Any, **options: Any) -> Any:
        """Step the environment, and store what it returns."""

        def note(result: Any) -> None:
            observation, reward, done, info = parts_of(result)
            self.add(action, observation, reward, done=done, info=info)

        return noted(self._wrapped().step(action, *arguments, **options), note)

    def begin(
        self,
        observation: Any = None,
        *,
        task_id: int | str | None = None,
        seed: int | None = None,
        info: Mapping[str, Any] | None = None,
        **grouping: Any,
    ) -> str:
        """Start an episode, and return its id. One that is still open is stopped."""
        own = validated(Grouping, _as_json(grouping))
        if own.run_id:
            self._log.store.runs.require_joinable(own.run_id)
        seed = _as_json(seed)
        has_seed = isinstance(seed, int) and 0 <= seed <= MAX_SEED
        unnamed = "default" if has_seed else f"episode {self._begun + 1}"
        scenario = {
            "env": RECORDED,
            "collection": self._name,
            "split": "train",
            "step_limit": _NO_LIMIT,
            "task_id": unnamed if task_id is None else _as_json(task_id),
            "seed": seed if has_seed else 0,
            "brief": {"format": "envcore.record", "is_seeded": has_seed},
            "world": {},
            "hidden": {},
        }
        header = {"player": self._player, "origin": "foreign", "run_id": own.run_id or self.run_id}
        metadata = (self._grouping.metadata or {}) | (own.metadata or {})
        episode = Episode(
            header=validated(Header, header | {"metadata": metadata or None}),
            engine_version=0,
            scenario=validated(Scenario, scenario),
            rules=Rules(name="as recorded"),
            first_observation=_as_object(observation, "observation"),
            first_metadata=_as_json(info) or None,
        )
        self._log.leave("stopped", "Its player began another.")
        self._log.store.episodes.add(episode, tags=(*self._grouping.tags, *own.tags))
        self._log.episode, self._begun = episode, self._begun + 1
        return episode.id

    def add(
        self,
        action: Any,
        observation: Any = None,
        reward: float | None = None,
        *,
        done: bool = False,
        components: Mapping[str, float] | None = None,
        reasoning: str | None = None,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        """Store a step. At the last, `info` may give a `score` from 0 to 1, and `success`."""
        told, given, parts = object_or_empty(_as_json(info)), _as_json(reward), _as_json(components)
        paid = reward_number(given)
        if paid is None and given is not None:
            raise InvalidInputError(f"A reward is a number, not {type(reward).__name__}.")
        if reward is None and parts:
            paid = sum(number(value) or 0.0 for value in parts.values())
        steps = self._log.episode.steps if self._log.episode else ()
        step = Step(
            index=len(steps),
            action=_as_object(action, "action"),
            observation=_as_object(observation, "observation"),
            findings=(),
            components=components_of(paid, parts or components_in(told)),
            reward=paid,
            done=bool(done),
            digest="",
            changes={},
            by=Attribution(reasoning=_as_json(reasoning)),
            metadata=told or None,
        )
        ending = {"status": "finished", "result": Score.told_in(told)} if done else {}
        self._log.advance(steps=(*steps, step), **ending)

    def end(self, *, score: float | None = None, success: bool | None = None) -> None:
        """Finish an episode whose last step did not say that it was done."""
        result = validated(Score, _as_json({"score": score, "success": success}))
        if result.score is not None and not 0 <= result.score <= 1:
            raise InvalidInputError("A score lies from 0 to 1. Give any other figure as a reward.")
        self._log.advance(status="finished", result=result)

    def close(self) -> Any:
        """Stops an episode that is still open, and closes the environment."""
        self._log.leave("stopped", "Its recorder was closed.")
        return self._env.close() if hasattr(self._env, "close") else None

    def __enter__(self) -> Self:
        if hasattr(self._env, "__enter__"):
            self._env.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: object) -> None:
        self._leave(kind)
        if hasattr(self._env, "__exit__"):
            self._env.__exit__(kind, *error)

    async def __aenter__(self) -> Self:
        if hasattr(self._env, "__aenter__"):
            await self._env.__aenter__()
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *error: object) -> None:
        self._leave(kind)
        if hasattr(self._env, "__aexit__"):
            await self._env.__aexit__(kind, *error)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._env is None:
            raise AttributeError(name)
        return getattr(self._env, name)

    def _leave(self, error: type[BaseException] | None) -> None:
        if error:
            self._log.leave("errored", f"Its program raised {error.__name__}.")
        self._log.leave("stopped", "Its recorder was closed.")

    def _wrapped(self) -> Any:
        if self._env is None:
            raise ConflictError("This recorder wraps no environment. Call begin, add and end.")
        return self._env


def record(
    env: Any = None,
    *,
    name: str | None = None,
    player: str | None = None,
    run_id: str | None = None,
    tags: Sequence[str] = (),
    metadata: Mapping[str, Any] | None = None,
) -> Recorder:
    """Wrap a Gymnasium environment or an OpenEnv client, and store what passes, in PLAYTHROUGH_DB.

    Without `env`, give it steps one by one. `name` is the environment's, by which runs are paired.
    """
    if env is not None and not (hasattr(env, "reset") and hasattr(env, "step")):
        raise InvalidInputError(
            "record takes an environment with reset and step. Give a name as name=."
        )
    if getattr(env, "num_envs", None):
        raise InvalidInputError("Wrap each environment of a vector, not the vector itself.")
    grouping = validated(Grouping, _as_json({"run_id": run_id, "tags": tags, "metadata": metadata}))
    own_name = getattr(getattr(env, "spec", None), "id", None) or getattr(env, "name", None)
    name = name or (
        own_name if isinstance(own_name, str) else "recorded" if env is None else type(env).__name__
    )
    run_id = grouping.run_id or f"{name[:60]}-{new_id()[:6]}"
    return Recorder(env, name, player or run_id, run_id, grouping)


def _as_json(value: object) -> Any:
    return plain(value, convert=nearest_json)


def _as_object(value: object, name: str) -> Json:
    found = _as_json(value)
    return found if isinstance(found, dict) else {} if found is None else {name: found}
