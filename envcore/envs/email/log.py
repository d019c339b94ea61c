"""Reading an inbox episode's log, in the shapes that the email peer's clients know."""

from collections.abc import Iterator
from functools import lru_cache

from envcore.core.contract.reading import Confusion, StepLabel
from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.scenario import Scenario
from envcore.envs.email.findings import DECIDED, UNGRADED, breakdown
from envcore.envs.email.models import ObservedEmail, has_own_labels, label_set_of, tools_of
from envcore.envs.email.tasks.catalogue import is_shift

_OBSERVED_FIELDS = tuple(ObservedEmail.model_fields)


def observed(email: Json) -> Json:
    return {field: email[field] for field in _OBSERVED_FIELDS}


def email_of(scenario: Scenario, step: Step) -> Json | None:
    """The email that a step acted on. In a shift there may be none."""
    if is_shift(scenario):
        email_id = (step.changes["desk"]["shift"] or {})["acted_on"]
        if email_id is None:
            return None
        mail = step.changes.get("mail", {}).get(email_id) or step.observation["current_email"]
        return {"email_id": email_id, "difficulty": None, **mail}
    emails: list[Json] = scenario.brief["emails"]
    return emails[len(emails) - int(step.observation["remaining_emails"]) - step.found(DECIDED)]


def gold_of(scenario: Scenario, step: Step) -> Json | None:
    """The gold that a step revealed by deciding its email."""
    email = email_of(scenario, step) if step.found(DECIDED) else None
    gold: dict[str, Json] = scenario.hidden["gold"]
    return gold.get(email["email_id"]) if email else None


def deciding_steps(episode: Episode) -> dict[str, Step]:
    """By the id of the email that each decided."""
    decided = ((email_of(episode.scenario, s), s) for s in episode.steps if s.found(DECIDED))
    return {email["email_id"]: step for email, step in decided if email}


def arrived(episode: Episode, count: int) -> list[Json]:
    """In a shift, all the mail that has come after `count` steps, the oldest first."""
    mail = episode.world_after(count).get("mail", {})
    emails = ({"email_id": email_id, **record} for email_id, record in mail.items())
    return sorted(emails, key=lambda email: (email["arrived"], email["email_id"]))


def step_labels(episode: Episode) -> Iterator[StepLabel]:
    scenario = episode.scenario
    fields, golds = scenario.brief["required_fields"], scenario.hidden["gold"]
    for step in episode.steps:
        index, action, kinds = step.index, step.action, step.kinds
        if "invalid" in kinds:
            yield StepLabel("error", "impossible action", index)
        email = email_of(scenario, step) if DECIDED in kinds else None
        if email and (gold := golds.get(email["email_id"])):
            for field in filter(gold.get, fields):
                yield _confusion(field, gold[field], action[field], index)
            if difficulty := email.get("difficulty"):
                yield StepLabel("difficulty", difficulty, index, step.earned)


@lru_cache(maxsize=4096)
def _confusion(field: str, gold: str, answer: str, index: int) -> StepLabel:
    return StepLabel("confusion", Confusion(field, gold, answer).name, index)


def step_info(scenario: Scenario, step: Step) -> Json:
    email_id, kinds = (email_of(scenario, step) or {}).get("email_id"), step.kinds
    info = {
        "task_id": scenario.task_id,
        "email_id": email_id,
        "graded": UNGRADED not in kinds,
        "tool_result": step.observation["tool_result"],
    }
    # A step has no reward while its feedback is deferred.
    is_told = step.reward is not None and DECIDED in kinds
    if is_told and (gold := scenario.hidden["gold"].get(email_id)):
        fields = label_set_of(scenario.brief).names
        info["breakdown"] = (
            {field: int(f"{field}_right" in kinds) for field in filter(gold.get, fields)}
            if has_own_labels(scenario.brief)
            else breakdown(step)
        )
        info["correct_action"] = {field: gold[field] for field in fields}
    return info


def progress(episode: Episode) -> Json:
    scenario, observation = episode.scenario, episode.observation_after(len(episode.steps))
    common = {
        "required_fields": scenario.brief["required_fields"],
        "available_tools": tools_of(scenario.brief),
        "email_data": observation["current_email"],
        "pending_tool_result": observation["tool_result"],
        "history": observation["history"],
    }
    if is_shift(scenario):
        return common | {name: observation[name] for name in ("clock", "queue")}
    emails = scenario.brief["emails"]
    position = len(emails) - observation["remaining_emails"]
    return common | {
        **(
            {"labels": label_set_of(scenario.brief).choices}
            if has_own_labels(scenario.brief)
            else {}
        ),
        "inbox": [observed(email) for email in emails],
        "current_email_index": position,
        "processed": [index < position for index in range(len(emails))],
        "episode_history": [
            {
                "email": observed(email_of(scenario, step) or {}),
                "agent_action": step.action,
                "reward": step.reward,
                "tool_result": step.observation["tool_result"],
            }
            for step in episode.steps
        ],
    }
