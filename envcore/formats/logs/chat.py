"""Chat messages as OpenAI and Anthropic write them, and OpenEnv's results, which hold them."""

from envcore.core.data import Json
from envcore.core.rewards.given import number
from envcore.core.tools import tool_call
from envcore.formats.logs.common.fields import (
    decoded,
    error_in,
    first_in,
    object_in,
    objects_in,
    others_in,
    usage_of,
)
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording, Turn

_READ = ("messages", "system", "model", "task_id", "trial", "tools", "functions", "usage")


def read_chat(fields: Json) -> Recording:
    recording = chat_recording("chat messages", fields)
    Conversation(recording).add_all(objects_in(fields, "messages"))
    return recording


def chat_recording(name: str, fields: Json) -> Recording:
    """With all that a record says beside its messages."""
    success = fields.get("success")
    results = {name: number(fields.get(name)) for name in ("reward", "score")}
    recording = Recording(
        name,
        player=fields.get("model"),
        task=fields.get("task_id"),
        tools=decoded(first_in(fields, "tools", "functions")),
        reward=results["reward"],
        components=first_in(fields, "components", "reward_components", "reward_breakdown"),
        score=results["score"],
        success=success if isinstance(success, bool) else None,
        usage=usage_of(object_in(fields, "usage")),
        metadata={"trial": fields.get("trial")},
        facts=others_in(fields, (*_READ, *others_in(results))),
    )
    if system := fields.get("system"):
        Conversation(recording).add({"role": "system", "content": system})
    return recording


def read_collected(fields: Json) -> Recording:
    """Its one reward is the last step's. The trace has the calls even where the messages do not."""
    recording = Recording(
        "OpenEnv results",
        player=object_in(fields, "extra").get("model"),
        task=fields.get("task"),
        facts={name: fields.get(name) for name in ("episode_id", "metrics", "verify_metrics")},
        is_finished=fields.get("done") is not False,
    )
    if not isinstance(task := fields.get("task"), str):
        recording.facts["task"] = task
    Conversation(recording).add_all(objects_in(fields, "messages"))
    calls = [turn for turn in recording.turns if "tool_name" in turn.action]
    for position, entry in enumerate(objects_in(fields, "tool_trace")):
        action, result = _call(entry.get("tool_name"), entry), object_in(entry, "result")
        if position == len(calls):
            calls.append(Turn(action))
            recording.turns.append(calls[-1])
        turn = calls[position]
        turn.observation.setdefault("result", result.get("data"))
        turn.error = error_in(result.get("error"))
        turn.reward = number(object_in(result, "metadata").get("reward"))
    last = (calls or recording.turns or [Turn({})])[-1]
    if last.reward is None:
        last.reward = number(fields.get("reward"))
    recording.reward = number(fields.get("reward"))
    return recording


def _call(name: object, holder: Json) -> Json:
    return tool_call(str(name), decoded(holder.get("arguments", {})))
