"""Measured reference scores, and the first episodes of a new store."""

from functools import cache
from statistics import fmean

from envcore import registry
from envcore.agents.autoplay import rehearse, take_steps
from envcore.core.data import Json
from envcore.play.desk import Desk

BASELINE_SEEDS = 100
_STARTER_SEEDS = (1, 2, 3)


@cache
def baseline(env_name: str, agent_name: str) -> Json:
    """The agent's mean score on each graded task, over the test split's first seeds."""
    env = registry.environment(env_name)
    options = env.options(split="test")
    scores = {}
    for task in env.tasks:
        if task.graded:
            episodes = (
                rehearse(agent_name, env.scenario(task, seed, options, None), env.rules(task))
                for seed in range(BASELINE_SEEDS)
            )
            scores[f"task_{task.task_id}"] = fmean(e.result.score or 0.0 for e in episodes)
    scores["average"] = fmean(scores.values())
    return {
        **{name: round(score, 3) for name, score in scores.items()},
        "mode": agent_name,
        "split": "test",
        "episodes_per_task": BASELINE_SEEDS,
    }


def play_starter_episodes(desk: Desk) -> None:
    """Give an empty store something to replay: real episodes by the built-in agents."""
    if desk.store.listings.recent(1):
        return
    for seed in _STARTER_SEEDS:
        for env in reversed(registry.environments()):
            for agent_name in ("random", "oracle", "heuristic"):
                episode = desk.start(env.name, {"seed": seed, "player": agent_name}, "agent")
                take_steps(desk, episode.id, agent_name, expected=0)
