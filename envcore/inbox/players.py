"""The built-in players of email triage."""

import random
from collections.abc import Sequence

from envcore.core.data import Json
from envcore.core.environment import Agent
from envcore.core.scenario import Scenario
from envcore.inbox.builtin import built_in_mail
from envcore.inbox.heuristic import keyword_triage
from envcore.inbox.models import LABELS, TOOLS
from envcore.inbox.shift.heuristic import keyword_shift
from envcore.inbox.shift.routine import Routine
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


def heuristic(observation: Json) -> Json:
    return (keyword_shift if "queue" in observation else keyword_triage)(observation)


def constants(required: Sequence[str]) -> dict[str, Agent]:
    """A player for each combination of labels that the train split has."""

    def always(labels: Sequence[str]) -> Agent:
        return Routine(lambda observation: dict(zip(required, labels, strict=True)))

    train = built_in_mail().by_split["train"]
    combinations = sorted({tuple(email[field] for field in required) for email in train})
    return {", ".join(labels): always(labels) for labels in combinations}


def random_player(seed: int) -> Agent:
    def act(observation: Json) -> Json:
        chance = random.Random(f"{seed}/{observation['step_count']}")
        if observation["current_email"] is None:
            queue = observation["queue"]
            return {"open": chance.choice(queue)["email_id"]} if queue else {"wait": True}
        if chance.random() < _LOOK_UP_CHANCE:
            tool = chance.choice(TOOLS)
            tool_input = suggested_inputs(observation["current_email"])[tool]
            return {"use_tool": tool, "tool_input": tool_input}
        return {field: chance.choice(values) for field, values in LABELS.items()}

    return act
