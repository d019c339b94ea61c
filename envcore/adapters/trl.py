"""Any environment for TRL's `GRPOTrainer(environment_factory=...)`. It does not import TRL."""

import secrets
import warnings
from collections.abc import Callable
from types import MethodType
from typing import Any

from envcore import registry
from envcore.adapters.tool_methods import tool_method
from envcore.core.data import (
    Json,
    content_hash,
    nearest_json,
    objects_or_empty,
    plain,
    text_or_json,
)
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.prompting import Prompting
from envcore.core.scenario import Grouping
from envcore.core.tools import tool_call
from envcore.runtime.python_api import LazyStore, episode_in, make
from envcore.runtime.stored_data import find_collection_task

__all__ = ["dataset_rows", "environment_factory"]

_NO_SEED = (
    "These rows have no seed. Rollouts of one row still play one problem, but so do equal rows of "
    "one batch, and training cannot be repeated. Give the data set a seed column."
)
_SEED_IGNORED = (
    "Two rollouts of one row began differently, so GRPO is comparing different problems. Make the "
    "environment's reset depend on its seed alone."
)


def environment_factory(
    name: str,
    *,
    store: bool = False,
    compact: bool = False,
    training_step: Callable[[], int] | None = None,
    **options: Any,
) -> type:
    """A class with a method for each tool of the task. Keywords are the options of every reset.

    A data set's columns that are reset options, such as `task_id` and `seed`, choose the episode.
    With `store` and a `run_id`, rollouts are recorded as a run. Each is marked with what
    `training_step` returns, or else with the number of batches before its own.
    """
    environment, prompting = registry.environment(name), Prompting(compact=compact)
    batches = _Batches()

    def call(episodes: Any, tool_name: str, arguments: Json) -> str:
        done = episodes._env.step(tool_call(tool_name, arguments)).done
        episode = episode_in(episodes._env)
        seen = prompting.seen(environment, episode, len(episode.steps))
        return text_or_json({**seen, "done": done})

    # TRL makes a tool of every public method but these two, so there can be no others.
    class Episodes:
        def __init__(self) -> None:
            self._env = make(name, store=store)

        def __getattr__(self, tool_name: str) -> Callable[..., str]:
            """The tools of other tasks can still be called, and are not offered to the model."""
            for tool in environment.tools(None):
                if tool["name"] == tool_name:
                    return MethodType(tool_method(tool, call), self)
            raise AttributeError(tool_name)

        def reset(self, **row: Any) -> str:
            known = environment.options.model_fields
            chosen = options | {k: v for k, v in row.items() if k in known and v is not None}
            batches.begin()
            if chosen.get("seed") is None:
                warnings.warn(_NO_SEED, stacklevel=2)
                chosen["seed"] = batches.seed_for(row)
            if training_step or chosen.get("run_id"):
                step = training_step() if training_step else batches.number
                chosen["metadata"] = {**(chosen.get("metadata") or {}), "training_step": step}
            observation = self._env.reset(**chosen).observation
            if not batches.is_as_before(chosen, observation):
                warnings.warn(_SEED_IGNORED, stacklevel=2)
            episode = episode_in(self._env)
            told = prompting.system_prompt(environment, episode.scenario.brief)
            seen = text_or_json(prompting.seen(environment, episode, 0))
            is_told = any(one.get("content") == told for one in objects_or_empty(row.get("prompt")))
            return seen if is_told else f"\n\n{told}\n\n{seen}"

        def get_reward(self) -> float:
            """The score, or else the return. An unfinished episode is scored as it stands."""
            batches.is_scored = True
            score = self._env.stop().info["score"]
            return (episode_in(self._env).total_reward if score is None else score) or 0.0

    briefs = [episode.scenario.brief for episode in _one_of_each_task(name, options)]
    for tool in _merged([prompting.listings(environment, brief) for brief in briefs]):
        method = tool_method(tool, call)
        setattr(Episodes, method.__name__, method)
    return Episodes


def dataset_rows(name: str, count: int, *, compact: bool = False, **options: Any) -> list[Json]:
    """Rows for `Dataset.from_list`, each with a seed and the system prompt that `eval` sends.

    They go round the graded tasks unless `task_id` names one, from the seed in `seed` on.
    """
    environment, prompting = registry.environment(name), Prompting(compact=compact)
    first_seed, tasks, rows = options.pop("seed", 0), _task_ids(name, options), []
    for index in range(count):
        lap, position = divmod(index, len(tasks))
        chosen = {"task_id": tasks[position], "seed": first_seed + lap}
        told = prompting.system_prompt(environment, _start(name, options | chosen).scenario.brief)
        prompt = [{"role": "system", "content": told}, {"role": "user", "content": ""}]
        rows.append({"prompt": prompt, **options, **chosen})
    return rows


class _Batches:
    """TRL resets every rollout of a batch before it scores any, which tells batches apart."""

    def __init__(self) -> None:
        self.number, self.is_scored = 0, False
        self._salt = secrets.token_hex()
        self._openings: dict[str, str] = {}

    def begin(self) -> None:
        if self.is_scored:
            self.number, self.is_scored, self._openings = self.number + 1, False, {}

    def seed_for(self, row: Json) -> int:
        drawn_from = [self._salt, self.number, plain(row, convert=nearest_json)]
        return int(content_hash(drawn_from)[:7], 16)

    def is_as_before(self, options: Json, observation: Json) -> bool:
        opening = content_hash(observation)
        return self._openings.setdefault(content_hash(plain(options)), opening) == opening


def _task_ids(name: str, options: Json) -> list[int | str]:
    environment = registry.environment(name)
    if options.get("task_id") is not None:
        return [options["task_id"]]
    own = find_collection_task(LazyStore(), environment, options.get("collection"))
    return [task.task_id for task in ([own] if own else environment.tasks_for(options))]


def _one_of_each_task(name: str, options: Json) -> list[Episode]:
    """A task that needs more options than these is left for rows that bring them."""
    found, problem = [], InvalidInputError(f"{name} has no task for these options.")
    for task_id in _task_ids(name, options):
        try:
            found.append(_start(name, {**options, "task_id": task_id, "seed": 0}))
        except InvalidInputError as error:
            problem = error
    if not found:
        raise problem
    return found


def _start(name: str, options: Json) -> Episode:
    """Only a reset says what a server's tools are. It is not stored."""
    env = make(name)
    env.reset(**{key: part for key, part in options.items() if key not in Grouping.model_fields})
    env.stop()
    return episode_in(env)


def _merged(listings: list[list[Json]]) -> list[Json]:
    """Where tasks share a tool, it requires only the arguments that they all require."""
    merged: dict[str, Json] = {}
    for tool in (tool for tools in listings for tool in tools):
        schemas = merged.setdefault(tool["name"], tool)["input_schema"], tool["input_schema"]
        required = [
            n for n in schemas[0].get("required", ()) if n in schemas[1].get("required", ())
        ]
        merged[tool["name"]] = tool | {"input_schema": schemas[1] | {"required": required}}
    return list(merged.values())
