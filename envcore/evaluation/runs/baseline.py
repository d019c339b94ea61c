"""Measured reference scores, and the first episodes of a new store."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from statistics import fmean

from envcore import registry
from envcore.core.contract.environment import BUILT_IN_AGENTS, SEEDS_A_TASK
from envcore.core.data import Json, content_hash, quoted
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError, InvalidInputError, PluginError
from envcore.evaluation.agents.autoplay import dry_run, play_on
from envcore.evaluation.agents.callables import BuiltInPlayer
from envcore.evaluation.agents.catalogue import full_name
from envcore.evaluation.agents.player import AgentError
from envcore.evaluation.runs.batch import CHANNEL, Batch, Plan
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import new_engine

# A model's episodes cost money.
MODEL_SEEDS_A_TASK = 3
_STARTER_SEEDS = (1, 2, 3)
_model_runs: dict[tuple[str, str], str] = {}
_model_lock = threading.Lock()


def baseline(service: EpisodeService, env_name: str, agent: str) -> Json:
    """The agent's mean score on each graded task, over the test split's first seeds."""
    if agent in BUILT_IN_AGENTS:
        return _built_in_baseline(env_name, agent)
    if agent != "llm":
        choices = ", ".join((*BUILT_IN_AGENTS, "llm"))
        raise InvalidInputError(f"agent should be one of {choices}, not {quoted(agent)}.")
    with _model_lock:
        return _model_baseline(service, env_name, full_name(agent))


def play_starter_episodes(service: EpisodeService) -> None:
    """Give an empty store something to replay: real episodes by the built-in agents."""
    if service.store.listings.recent(1):
        return
    for seed in _STARTER_SEEDS:
        for env in reversed(registry.environments()):
            # A plug-in that raises must not keep the server from starting.
            with suppress(PluginError):
                fresh = new_engine(env.name, {"seed": seed}, service, CHANNEL).episode
                for agent in (a for a in ("random", "oracle", "heuristic") if a in env.agents):
                    play_alongside(service, fresh, agent)


def play_alongside(service: EpisodeService, episode: Episode, agent: str) -> str:
    """Have a built-in agent play that scenario, unless it has. Returns its episode's id."""
    ground = episode.model_dump(mode="json", include={"scenario", "rules"})
    episode_id, scenario = content_hash([ground, agent])[:32], episode.scenario
    options = scenario.model_dump(include={"task_id", "seed", "split", "collection"})
    options |= {"rules": episode.rules.name, "player": agent, "episode_id": episode_id}
    # Another visitor or server may be having the same one played.
    with suppress(ConflictError):
        service.start(scenario.env, options, CHANNEL)
    with suppress(ConflictError):
        play_on(service, episode_id, BuiltInPlayer(agent))
    return episode_id


@cache
def _built_in_baseline(env_name: str, agent: str) -> Json:
    env = registry.environment(env_name)
    options = env.options(split="test")
    scores = (
        (task.task_id, dry_run(agent, scenario, env.rules(task)).result.score)
        for task in env.graded_tasks
        for scenario in (env.scenario(task, seed, options, None) for seed in range(SEEDS_A_TASK))
    )
    return _summary(agent, scores, SEEDS_A_TASK)


def _model_baseline(service: EpisodeService, env_name: str, agent: str) -> Json:
    """One stored run for each start of the server. Asking again only fills in what errored."""
    if (env_name, agent) not in _model_runs:
        count = len(registry.environment(env_name).graded_tasks) * MODEL_SEEDS_A_TASK
        plan = Plan(env=env_name, agent=agent, episodes=count, options={"split": "test"})
        _model_runs[env_name, agent] = Batch.create(service, plan).run_id
    batch = Batch(service, _model_runs[env_name, agent])
    batch.play(batch.players(), concurrency=4, on_end=lambda episode: None)
    played = batch.episodes()
    if errors := [episode.end_reason for episode in played if episode.status == "errored"]:
        raise AgentError(str(errors[0]))
    scores = ((episode.task_id, episode.score) for episode in played)
    return {**_summary(agent, scores, MODEL_SEEDS_A_TASK), "run_id": batch.run_id}


def _summary(agent: str, scores: Iterable[tuple[int | str, float | None]], seeds: int) -> Json:
    by_task: dict[str, list[float]] = {}
    for task_id, score in scores:
        by_task.setdefault(f"task_{task_id}", []).extend([] if score is None else [score])
    by_task["average"] = [fmean(values) for values in by_task.values() if values]
    rounded = {name: round(fmean(known), 3) if known else None for name, known in by_task.items()}
    return {**rounded, "mode": agent, "split": "test", "episodes_per_task": seeds}
