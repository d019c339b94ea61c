"""OpenAI chat messages in both spellings, and OpenEnv's results.jsonl, which holds them."""

from envcore.core.data import Json
from envcore.core.rewards.given import number
from envcore.core.tools import tool_call
from envcore.formats.logs.recording import (
    Recording,
    Turn,
    decoded,
    message,
    object_in,
    objects_in,
    text_of,
)


def read_chat(fields: Json) -> Recording:
    success = fields.get("success")
    recording = Recording(
        "OpenAI chat",
        player=fields.get("model"),
        task=fields.get("task_id"),
        score=number(fields.get("score")),
        success=success if isinstance(success, bool) else None,
    )
    _converse(recording, objects_in(fields, "messages"))
    if recording.turns:
        recording.turns[-1].reward = number(fields.get("reward"))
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
    _converse(recording, objects_in(fields, "messages"))
    calls = [turn for turn in recording.turns if "tool_name" in turn.action]
    for position, entry in enumerate(objects_in(fields, "tool_trace")):
        action, result = _call(entry.get("tool_name"), entry), object_in(entry, "result")
        if position == len(calls):
            calls.append(Turn(action))
            recording.turns.append(calls[-1])
        turn = calls[position]
        turn.observation.setdefault("result", result.get("data"))
        turn.error = text_of(result.get("error"))
        turn.reward = number(object_in(result, "metadata").get("reward"))
    last = (calls or recording.turns or [Turn({})])[-1]
    if last.reward is None:
        last.reward = number(fields.get("reward"))
    recording.facts["reward"] = fields.get("reward")
    return recording


def _converse(recording: Recording, messages: list[Json]) -> None:
    """Each tool call is a step, and so is each reply without one."""
    waiting: list[tuple[object, Turn]] = []
    for said in messages:
        role, text = str(said.get("role")), text_of(said.get("content"))
        if role == "assistant":
            waiting = [
                (call.get("id"), Turn(_call(function.get("name"), function)))
                for call in objects_in(said, "tool_calls") or _older_spelling(said)
                for function in [object_in(call, "function")]
            ]
            turns = [turn for _, turn in waiting] or [Turn(message(text))]
            thoughts = (text_of(said.get("reasoning_content")), text if waiting else "")
            turns[0].reasoning = "\n\n".join(filter(None, thoughts))
            recording.turns += turns
        elif role in ("tool", "function") and waiting:
            # Some writers give every call one id, and the older spelling has none.
            ids = [call_id for call_id, _ in waiting]
            position = ids.index(said["tool_call_id"]) if said.get("tool_call_id", ()) in ids else 0
            waiting.pop(position)[1].observation["result"] = decoded(text)
        else:
            recording.hear(role, text)


def _older_spelling(said: Json) -> list[Json]:
    return [{"function": said["function_call"]}] if said.get("function_call") else []


def _call(name: object, holder: Json) -> Json:
    return tool_call(str(name), decoded(holder.get("arguments", {})))
