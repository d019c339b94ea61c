"""What a player is told."""

from collections.abc import Mapping
from dataclasses import dataclass

from envcore import registry
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.rules import sparse_balance, total


@dataclass(frozen=True)
class Reply:
    """The answer to a reset, a step or a stop."""

    episode_id: str
    observation: Json
    reward: float | None
    """None after a reset."""
    done: bool
    info: Json
    """`components` sum to the reward. The last reply adds `score` and `success`."""


def latest_reply(episode: Episode) -> Reply:
    """The reply to the last step, or to the reset if there is none."""
    if not episode.steps:
        return Reply(episode.id, episode.first_observation, None, False, {})
    step = episode.steps[-1]
    info = {
        **registry.environment(episode.scenario.env).step_info(episode.scenario, step),
        "components": [dict(component) for component in step.components],
        **(dict(episode.result) if step.done else {}),
    }
    return Reply(episode.id, step.observation, step.reward, step.done, info)


def reply_without_step(episode: Episode, action: object) -> Reply | None:
    """The answer to an action that only asks. None for one that has to be played."""
    env = registry.environment(episode.scenario.env)
    asked = dict(action) if isinstance(action, Mapping) else {}
    if (observation := env.answer_without_step(episode.scenario, asked)) is None:
        return None
    return Reply(episode.id, observation, 0.0, not episode.is_open, {"components": []})


def stop_reply(episode: Episode) -> Reply:
    """A stop is not a step. It pays nothing, or the score where rewards are sparse."""
    owed = episode.rules.sparse and episode.status != "finished"
    components = [sparse_balance(0.0, episode.result.score, last=True)] if owed else []
    info = {"components": [dict(component) for component in components], **dict(episode.result)}
    observation = episode.observation_after(len(episode.steps))
    return Reply(episode.id, observation, total(components), True, info)


def state(episode: Episode) -> Json:
    scenario = episode.scenario
    return {
        "episode_id": episode.id,
        "step_count": len(episode.steps),
        "step_limit": scenario.step_limit,
        "task_id": scenario.task_id,
        "seed": scenario.seed,
        "split": scenario.split,
        "collection": scenario.collection,
        "rules": episode.rules.name,
        "player": episode.header.player,
        "status": episode.status,
        "done": not episode.is_open,
        "total_reward": episode.total_reward,
        **dict(episode.result),
        **registry.environment(scenario.env).progress(episode),
    }


def episode_log(episode: Episode) -> Json:
    env, log = registry.environment(episode.scenario.env), state(episode)
    own_entries = log.get("episode_history") or [{}] * len(episode.steps)
    log["episode_history"] = [
        {
            **entry,
            **env.step_info(episode.scenario, step),
            **step.model_dump(
                mode="json",
                include={
                    "index",
                    "action",
                    "observation",
                    "reward",
                    "components",
                    "done",
                    "digest",
                },
            ),
            "actor": episode.actor(step),
        }
        for step, entry in zip(episode.steps, own_entries, strict=True)
    ]
    return log
