"""What a player is told."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.rewards.pricing import prices_of
from envcore.core.rewards.rules import STEP_LIMIT, Component, sparse_balance, total
from envcore.core.tools import LIST_TOOLS
from envcore.runtime.visibility import as_told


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
    paid, reward = step.components, step.reward
    if episode.scenario.feedback == "end":
        paid = _deferred(episode) if step.done else ()
        reward = total(paid)
    if episode.defers_feedback:
        step = as_told(episode.model_copy(update={"steps": (step,)})).steps[0]
    info = {
        **registry.reader(episode.scenario.env).step_info(episode.scenario, step),
        "components": _as_json(paid),
        **(vars(episode.result) if step.done else {}),
        **({"truncated": True} if step.found(STEP_LIMIT) else {}),
    }
    return Reply(episode.id, step.observation, reward, step.done, info)


def asks_for_tools(action: object) -> bool:
    """Such an action is answered with `tools_reply`, and is not a step."""
    return isinstance(action, Mapping) and action.get("type") == LIST_TOOLS


def tools_reply(env: Environment, episode: Episode | None) -> Reply:
    """Before any reset, all the tools that the environment has."""
    observation = {"tools": env.tools(episode.scenario.brief if episode else None)}
    done = episode is not None and not episode.is_open
    return Reply(episode.id if episode else "", observation, 0.0, done, {"components": []})


def stop_reply(episode: Episode) -> Reply:
    """A stop is not a step. It pays for what was left, or the score where rewards are sparse."""
    is_paid = episode.status == "finished"
    components = [] if is_paid else [*_deferred(episode), *_paid_at_a_stop(episode)]
    info = {"components": _as_json(components), **vars(episode.result)}
    observation = episode.observation_after(len(episode.steps))
    return Reply(episode.id, observation, total(components), True, info)


def _deferred(episode: Episode) -> tuple[Component, ...]:
    """Paid with the last reply, so that the replies' rewards still add up to the episode's."""
    steps = episode.steps if episode.scenario.feedback == "end" else ()
    return tuple(component for step in steps for component in step.components)


def _as_json(components: Iterable[Component]) -> list[Json]:
    """Several times quicker than `dict`, which goes through pydantic."""
    return [vars(component).copy() for component in components]


def _paid_at_a_stop(episode: Episode) -> list[Component]:
    env, scenario = registry.reader(episode.scenario.env), episode.scenario
    if episode.rules.sparse:
        return [sparse_balance(0.0, episode.result.score, last=True)]
    if not isinstance(env, Environment) or scenario.withheld:
        return []
    logic, prices = env.logic(scenario.task_id), prices_of(episode.rules, scenario.task_id)
    value = logic.stop_penalty(logic.scoring_inputs(scenario), prices, episode.steps)
    reason = "Stopping early is charged for all that is left."
    return [Component(name="left unhandled", value=value, reason=reason)] if value else []


def state(episode: Episode) -> Json:
    episode = as_told(episode)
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
        **({"feedback": "end"} if scenario.feedback == "end" else {}),
        "player": episode.header.player,
        "status": episode.status,
        "done": not episode.is_open,
        "total_reward": episode.total_reward,
        **vars(episode.result),
        **registry.reader(scenario.env).progress(episode),
    }


def episode_log(episode: Episode) -> Json:
    episode = as_told(episode)
    env, log = registry.reader(episode.scenario.env), state(episode)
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
