"""ShareGPT's conversations, with tool calls as LLaMA-Factory and Hermes write them."""

import re
from collections.abc import Iterator

from envcore.core.data import Json
from envcore.formats.logs.chat import chat_recording
from envcore.formats.logs.common.fields import decoded, first_in, objects_in, others_in, written
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording

_KEYS = ("conversations", "conversation")
_ROLES = {
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), "assistant"),
    **dict.fromkeys(("observation", "function_response", "tool_response"), "tool"),
}


def is_sharegpt(fields: Json) -> bool:
    return any(isinstance(decoded(fields.get(key)), list) for key in _KEYS)


def read_sharegpt(fields: Json, header: Json) -> Recording:
    recording = chat_recording("ShareGPT", others_in(fields, _KEYS))
    if recording.task is None:
        recording.task = recording.facts.pop("id", None)
    talk = Conversation(recording)
    for entry in (entry for key in _KEYS for entry in objects_in(fields, key)):
        talk.add_all(list(_messages(entry)) if "from" in entry else [entry])
    return recording


def _messages(entry: Json) -> Iterator[Json]:
    source, value = (
        written(entry["from"]).strip().lower(),
        first_in(entry, "value", "text", "content"),
    )
    said = others_in(entry, ("from", "value", "text", "content")) | {
        "role": _ROLES.get(source, source)
    }
    if source in ("function_call", "tool_call"):
        yield said | {"role": "assistant", "tool_calls": value}
    elif said["role"] == "tool":
        results = _tagged("tool_response", value)[0] or [value]
        yield from (said | {"content": result} for result in results)
    elif said["role"] == "assistant":
        calls, text = _tagged("tool_call", value)
        yield {"tool_calls": calls} | said | {"content": text}
    else:
        yield said | {"content": value}


def _tagged(tag: str, value: object) -> tuple[list[str], object]:
    """What stands between such tags, and the rest."""
    if not isinstance(value, str) or f"</{tag}>" not in value:
        return [], value
    pieces = re.split(f"</?{tag}>", value)
    return [piece.strip() for piece in pieces[1::2]], "".join(pieces[::2]).strip()
