"""The ceiling and the floor: a player that knows the gold, and one that guesses."""

import random

from envcore.core.data import Json
from envcore.core.environment import Agent
from envcore.core.scenario import Scenario
from envcore.inbox.heuristic import keyword_triage
from envcore.inbox.models import LABELS, TOOLS
from envcore.inbox.tools import suggested_inputs

_LOOK_UP_CHANCE = 0.1


def oracle(scenario: Scenario) -> Agent:
    def act(observation: Json) -> Json:
        email = observation["current_email"]
        gold = scenario.hidden["gold"].get(email["email_id"])
        if gold is None:
            # Nothing is graded here, so any answer is as good as another.
            return keyword_triage(observation)
        action = {field: gold[field] for field in LABELS if gold[field]}
        if tool := gold["tool"]:
            action |= {"use_tool": tool, "tool_input": suggested_inputs(email)[tool]}
        return action

    return act


def random_player(seed: int) -> Agent:
    def act(observation: Json) -> Json:
        chance = random.Random(f"{seed}/{observation['step_count']}")
        if chance.random() < _LOOK_UP_CHANCE:
            tool = chance.choice(TOOLS)
            tool_input = suggested_inputs(observation["current_email"])[tool]
            return {"use_tool": tool, "tool_input": tool_input}
        return {field: chance.choice(values) for field, values in LABELS.items()}

    return act
