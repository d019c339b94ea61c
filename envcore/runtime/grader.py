"""Scoring actions without starting an episode."""

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, plain, validated
from envcore.core.engine import Engine
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import ResetOptions
from envcore.runtime.reply import latest_reply
from envcore.runtime.session import Session
from envcore.runtime.stored_data import StoredData, find_collection, find_rules


def grade(env: Environment, request: Json, stored: StoredData) -> Json:
    request = plain(request)
    collection = find_collection(stored, env, request.get("collection"))
    trial = env.trial(request, collection)
    task, asked = env.task_on(trial.scenario.task_id, collection), _rule_options(request)
    rules = find_rules(stored, env, task, asked.rules, sparse=asked.sparse)
    session = Session(Engine(env, trial.scenario, rules))
    for number, action in enumerate(trial.actions, start=1):
        if not session.episode.is_open:
            raise InvalidInputError(f"The episode ends before action {number}.")
        session.step(action)
    episode = session.stop()
    details = {**latest_reply(episode).info, **dict(episode.result)}
    # The grader says how good an answer is, and does not hand out the right one.
    details.pop("correct_action", None)
    details["components"] = [
        {"name": component.name, "value": component.value}
        for step in episode.steps
        for component in step.components
    ]
    return {"score": episode.result.score, "details": details}


def _rule_options(request: Json) -> ResetOptions:
    return validated(ResetOptions, {k: v for k, v in request.items() if k in ("rules", "sparse")})
