"""The agents that every environment has."""

from envcore import registry
from envcore.core.data import quoted
from envcore.core.environment import Agent
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Scenario

NAMES = ("oracle", "heuristic", "random", "noop")


def built_in_agent(name: str, scenario: Scenario) -> Agent:
    """A new agent for one episode. Only the oracle is shown the scenario."""
    env = registry.environment(scenario.env)
    match name:
        case "oracle":
            return env.oracle(scenario)
        case "heuristic":
            return env.heuristic()
        case "random":
            return env.random(scenario.seed)
        case "noop":
            return lambda observation: None
    raise InvalidInputError(f"agent should be one of {', '.join(NAMES)}, not {quoted(name)}.")
