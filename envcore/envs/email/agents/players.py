"""The built-in players of email triage."""

import random
from collections.abc import Sequence
from functools import partial
from statistics import mode

from envcore.core.contract.environment import Agent
from envcore.core.data import Json
from envcore.core.scenario import Scenario, Task
from envcore.envs.email.agents.heuristic import by_shared_words, keyword_triage
from envcore.envs.email.agents.routine import Routine
from envcore.envs.email.agents.shift_heuristic import keyword_shift
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.look_ups import suggested_inputs
from envcore.envs.email.models import has_own_labels, label_set_of, tools_of

_LOOK_UP_CHANCE = 0.1


def oracle(scenario: Scenario) -> Agent:
    fields, guess = label_set_of(scenario.brief).names, heuristic_for(scenario.brief)

    def act(observation: Json) -> Json:
        email = observation["current_email"]
        gold = scenario.hidden["gold"].get(email["email_id"], {})
        action = {field: gold[field] for field in fields if gold.get(field)}
        if not action.keys() >= set(scenario.brief["required_fields"]):
            # What has no gold is not graded, so any answer is as good as another.
            return (guess(observation) or {}) | action
        if tool := gold.get("tool"):
            action |= {"use_tool": tool, "tool_input": suggested_inputs(email)[tool]}
        return action

    return act


def heuristic(observation: Json) -> Json:
    return (keyword_shift if "queue" in observation else keyword_triage)(observation)


def heuristic_for(brief: Json) -> Agent:
    return partial(by_shared_words, label_set_of(brief)) if has_own_labels(brief) else heuristic


def constants(task: Task, scenarios: Sequence[Scenario]) -> dict[str, Agent]:
    """A player for each combination of labels that the built-in train split has.

    With a collection's own labels, the one that gives each field's commonest gold.
    """
    required = task.details["required_fields"]

    def always(labels: Sequence[str]) -> Agent:
        return Routine(lambda observation: dict(zip(required, labels, strict=True)))

    if has_own_labels(task.details):
        gold = [one for scenario in scenarios for one in scenario.hidden["gold"].values()]
        fields = label_set_of(task.details).fields
        given = ([one[f.name] for one in gold if one[f.name]] or f.names for f in fields)
        combinations = {tuple(map(mode, given))}
    else:
        train = built_in_mail().by_split["train"]
        combinations = {tuple(email[field] for field in required) for email in train}
    return {", ".join(labels): always(labels) for labels in sorted(combinations)}


def random_player(brief: Json, seed: int) -> Agent:
    choices, tools = label_set_of(brief).choices, tools_of(brief)

    def act(observation: Json) -> Json:
        chance = random.Random(f"{seed}/{observation['step_count']}")
        if observation["current_email"] is None:
            queue = observation["queue"]
            return {"open": chance.choice(queue)["email_id"]} if queue else {"wait": True}
        if tools and chance.random() < _LOOK_UP_CHANCE:
            tool = chance.choice(tools)
            tool_input = suggested_inputs(observation["current_email"])[tool]
            return {"use_tool": tool, "tool_input": tool_input}
        return {field: chance.choice(values) for field, values in choices.items()}

    return act
