"""The episodes that the checker plays, in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from envcore.core.contract.environment import SEEDS_A_TASK, Environment
from envcore.core.data import Json, quoted
from envcore.core.engine import Engine
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError, PluginError, described
from envcore.core.scenario import Task

_FEWEST_SEEDS = 3
# Only the reference solution needs to reach the end of a long episode.
_MOST_OTHER_STEPS = 50


@dataclass(frozen=True)
class Trial:
    task: Task
    seed: int
    agent: str
    episode: Episode | None
    """None where the environment raised."""
    error: str | None = None

    @property
    def place(self) -> str:
        return f"task {self.task.task_id}, seed {self.seed}"


def all_trials(env: Environment) -> Iterator[Trial]:
    for task in env.tasks:
        for seed in range(max(_FEWEST_SEEDS, SEEDS_A_TASK // len(env.tasks))):
            yield from (play(env, task, seed, agent) for agent in env.agents)


def short_trials(env: Environment) -> list[Trial]:
    """A few, for the checks that play more than once."""
    return [
        play(env, task, seed, agent)
        for task in env.tasks
        for seed in range(_FEWEST_SEEDS)
        for agent in ("oracle", "random")
    ]


def start(env: Environment, task: Task, seed: int) -> Engine:
    return Engine(env, env.scenario(task, seed, env.options(), None), env.rules(task))


def play(env: Environment, task: Task, seed: int, name: str, most: int | None = None) -> Trial:
    action = None
    try:
        engine = start(env, task, seed)
        scenario = engine.episode.scenario
        agent = env.built_in_agent(name, scenario, seed)
        for _ in range(most or (scenario.step_limit if name == "oracle" else _MOST_OTHER_STEPS)):
            action = None
            if not engine.episode.is_open or (action := agent(engine.observation)) is None:
                break
            engine.step(action)
        if engine.episode.is_open:
            engine.stop()
    except Exception as error:
        return Trial(task, seed, name, None, failure(error, action))
    return Trial(task, seed, name, engine.episode)


def try_action(env: Environment, task: Task, action: Json) -> str | None:
    """What went wrong, unless it was a step or a refusal."""
    try:
        start(env, task, 0).step(action)
    except InvalidInputError:
        return None
    except Exception as error:
        return failure(error, action)
    return None


def failure(error: Exception, action: Json | None) -> str:
    said = str(error) if isinstance(error, PluginError) else f"{described(error, Path.cwd())}."
    if action is None:
        return said
    call = f"{action['tool_name']} {action['arguments']}" if "arguments" in action else str(action)
    return f"{said} The action was {quoted(call, 200)[1:-1]}."
