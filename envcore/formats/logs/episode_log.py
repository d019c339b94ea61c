"""The reply of `/episode_log`: the email peer's, or our own."""

from envcore.core.data import Json
from envcore.core.rewards.given import number
from envcore.formats.logs.common.fields import object_in, objects_in
from envcore.formats.logs.common.recording import Recording, Turn

_SHOWN = ("email", "correct_action", "tool_result")
_OF_AN_EMAIL = ("email_id", "sender", "subject", "email_text")


def read_episode_log(fields: Json) -> Recording:
    task, success = fields.get("task_id"), fields.get("success")
    return Recording(
        "episode log",
        player=fields.get("player"),
        task=f"email task {task}" if isinstance(task, int) else task,
        turns=list(map(_turn, objects_in(fields, "episode_history"))),
        score=number(fields.get("score")),
        success=success if isinstance(success, bool) else None,
        is_finished=fields.get("done") is not False,
    )


def _turn(entry: Json) -> Turn:
    given = object_in(entry, "agent_action") or object_in(entry, "action")
    action = {name: value for name, value in given.items() if value is not None}
    observation = {name: entry[name] for name in _SHOWN if entry.get(name)}
    if email := object_in(entry, "email"):
        observation["email"] = {name: email[name] for name in _OF_AN_EMAIL if name in email}
    right = object_in(entry, "correct_action")
    wrong = [name for name in right if name in action and action[name] != right[name]]
    return Turn(
        action,
        observation or object_in(entry, "observation"),
        number(entry.get("reward")),
        entry.get("components"),
        error=f"Differs from the correct action in {', '.join(wrong)}." if wrong else None,
    )
