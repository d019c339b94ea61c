"""Letting a built-in agent play: in a stored episode, or on the side for comparison."""

from envcore import registry
from envcore.agents.builtin import built_in_agent
from envcore.core.engine import Engine
from envcore.core.episode import Attribution, Episode
from envcore.core.errors import ConflictError
from envcore.core.rules import Rules
from envcore.core.scenario import Scenario
from envcore.play.desk import Desk
from envcore.play.session import Session


def take_steps(
    desk: Desk, episode_id: str, agent_name: str, expected: int, limit: int | None = None
) -> Episode:
    """Play on from step count `expected`, for `limit` steps or to the end."""
    episode = desk.episode(episode_id)
    if len(episode.steps) != expected:
        raise ConflictError("The episode has moved on, so the agent did not step.")
    agent = built_in_agent(agent_name, episode.scenario)
    # An agent with a memory needs to have seen the episode so far.
    for count in range(expected):
        agent(episode.observation_after(count))
    while episode.is_open and (limit is None or len(episode.steps) < expected + limit):
        count = len(episode.steps)
        action = agent(episode.observation_after(count))
        if action is None:
            return desk.stop(episode_id)
        episode = desk.step(episode_id, action, count, Attribution(actor=agent_name))
    return episode


def rehearse(agent_name: str, scenario: Scenario, rules: Rules) -> Episode:
    """A whole episode in memory. Nothing is stored."""
    agent = built_in_agent(agent_name, scenario)
    engine = Engine(registry.environment(scenario.env), scenario, rules)
    session = Session(engine)
    while session.episode.is_open and (action := agent(engine.observation)) is not None:
        session.step(action)
    return session.stop()
