"""What the reference players score on a task, in memory. A task is sound if they are far apart."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean

from envcore.core.contract.environment import Agent, Environment
from envcore.core.data import Json
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Scenario, Task
from envcore.evaluation.agents.autoplay import dry_run_with
from envcore.evaluation.agents.callables import built_in_agent

_SCREENED_ON = 10
_FINALISTS = 5


def reference_scores(
    env: Environment,
    task: Task,
    scenarios: Sequence[Scenario],
    learned: Callable[[Json, Json], Json] | None,
) -> Json:
    mean = partial(_mean_score, env.rules(task))
    scores: Json = {"oracle": mean(scenarios, partial(built_in_agent, "oracle"))}
    name, scores["best_constant"] = _best_constant(
        env.constants(task, scenarios), env.rules(task), scenarios
    )
    for agent in ("random", "heuristic"):
        is_there = agent in env.agents
        scores[agent] = mean(scenarios, partial(built_in_agent, agent)) if is_there else None
    scores["learned"] = (
        mean(scenarios, lambda one: partial(learned, one.brief)) if learned else None
    )
    return {**scores, "constant": name}


def _best_constant(
    constants: Mapping[str, Agent], rules: Rules, scenarios: Sequence[Scenario]
) -> tuple[str | None, float | None]:
    """All are tried on the first few scenarios, and the best of them on all."""

    def mean(name: str, some: Sequence[Scenario]) -> float | None:
        return _mean_score(rules, some, lambda _: constants[name])

    first = {name: mean(name, scenarios[:_SCREENED_ON]) for name in constants}
    # Where the first few have no gold, they screen nobody out.
    known = {name: score for name, score in first.items() if score is not None}
    finalists = sorted(known, key=lambda name: -known[name])[:_FINALISTS] or constants
    finals = ((name, score) for name in finalists if (score := mean(name, scenarios)) is not None)
    return max(finals, key=lambda final: final[1], default=(None, None))


def _mean_score(
    rules: Rules, scenarios: Sequence[Scenario], agent_for: Callable[[Scenario], Agent]
) -> float | None:
    scores = [dry_run_with(agent_for(one), one, rules).result.score for one in scenarios]
    known = [score for score in scores if score is not None]
    return fmean(known) if known else None
