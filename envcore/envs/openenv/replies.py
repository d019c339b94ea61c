"""What a server's reply to a reset or a step means."""

from envcore.core.contract.connection import Judged, Outcome
from envcore.core.data import Json, object_or_empty
from envcore.core.episode import Episode, Score, Traffic
from envcore.core.rewards.given import components_in, components_of, reward_number
from envcore.core.rewards.rules import Finding

_ENDINGS = ("done", "terminated", "truncated")
_OF_A_REPLY = ("observation", "reward", "metadata", "info", *_ENDINGS)
_TOTALS = ("value", "total", "reward", "score", "total_reward")
_LOCAL = ("url", "http")


def begun(episode: Episode, about: Json, reply: Json) -> Episode:
    """What the server is goes into the scenario, but not where it is."""
    brief = episode.scenario.brief
    # One that is run again keeps what it was played under, such as having no rule for success.
    if "tools" not in brief:
        brief = {k: v for k, v in about.items() if k not in _LOCAL} | brief
    changes = {
        "header": episode.header.model_copy(update={"origin": "remote"}),
        "scenario": episode.scenario.model_copy(update={"brief": brief}),
        "first_observation": _observation(reply),
        "first_metadata": _metadata(reply) or None,
    }
    return episode.model_copy(update=changes)


def outcome(reply: Json, traffic: Traffic) -> Outcome:
    observation, findings = _observation(reply), []
    if error := observation.get("error"):
        reason = str(error.get("message", error) if isinstance(error, dict) else error)
        findings.append(Finding(kind="error", reason=reason, mistake=True))
    is_done = any(reply.get(name) is True for name in _ENDINGS)
    return Outcome(observation, findings, is_done, traffic, _judged(reply))


def refusal(kind: str, message: str) -> Json:
    """An action that the server turned down, as a reply."""
    return {"observation": {"error": {"error_type": kind, "message": message}}}


def complaint(details: object, otherwise: object) -> str:
    """`details` may be pydantic's list of errors."""
    faults = [
        f"{'.'.join(map(str, detail.get('loc') or ()))}: {detail.get('msg')}."
        for detail in (details if isinstance(details, list) else ())
        if isinstance(detail, dict)
    ]
    return " ".join(faults) or str(otherwise)


def _observation(reply: Json) -> Json:
    found = reply.get("observation")
    if not isinstance(found, dict):
        return {"observation": found}
    return {name: part for name, part in found.items() if name != "metadata"}


def _metadata(reply: Json) -> Json:
    told = object_or_empty(object_or_empty(reply.get("observation")).get("metadata"))
    told = told | {name: part for name, part in reply.items() if name not in _OF_A_REPLY}
    told |= object_or_empty(reply.get("metadata")) | object_or_empty(reply.get("info"))
    return told | ({"reward": reply["reward"]} if isinstance(reply.get("reward"), dict) else {})


def _judged(reply: Json) -> Judged:
    told, given = _metadata(reply), reply.get("reward")
    parts = components_in(object_or_empty(reply.get("observation")) | told)
    if isinstance(given, dict):
        parts = components_in(given) or given.get("breakdown") or parts
        given = next((given[key] for key in _TOTALS if key in given), None)
    reward = reward_number(given)
    return Judged(reward, components_of(reward, parts), Score.told_in(told), told or None)
