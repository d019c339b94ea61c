"""Reading what an endpoint answers, whichever API it came through."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from envcore.core.data import Json, object_or_empty, objects_or_empty, parse_json, plain
from envcore.core.episode import CACHED_TOKENS
from envcore.core.model_calls import ModelCall

CUT_OFF, FILTERED, DECLINED = "length", "content_filter", "refusal"
REASONING = "reasoning_content"

# DeepSeek's, OpenRouter's, LiteLLM's and Gemini's.
_SENT_BACK = (REASONING, "reasoning_details", "thinking_blocks", "extra_content")
_BROKEN_OFF = ("error", "insufficient_system_resource", "failed", "cancelled")
# The opening tag may have been part of the prompt, and a reply may end before the closing one.
_THINKING = re.compile(
    r"\A(?:\s*<(?:think|thinking|thought)>)?(.*)</(?:think|thinking|thought)>"
    r"|\A\s*<(?:think|thinking|thought)>(.*)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    thoughts: str = ""
    tool_calls: list[Json] = field(default_factory=list)
    """As chat completions give them."""
    usage: Json | None = None
    no_answer: str | None = None
    """CUT_OFF, FILTERED or DECLINED."""
    bad_call: str | None = None
    """Why the endpoint itself refused the call that the model wrote."""
    send_back: Json = field(default_factory=dict)
    """Fields of a chat message that its provider wants to see again."""
    items: list[Json] = field(default_factory=list)
    """The output of the Responses API, which wants all of it again."""


def read_reply(text: str) -> Reply | None:
    """None for anything that is not a model's reply."""
    with suppress(ValueError, LookupError, TypeError):
        body = plain(parse_json(text))
        return _from_responses(body) if "output" in body else _from_chat(body)
    return None


def reply_among(calls: Sequence[ModelCall]) -> Reply | None:
    """The one that an attempt ended with."""
    asked = [call for call in calls if not call.is_probe]
    return read_reply(asked[-1].reply or "") if asked and asked[-1].status == 200 else None


def without_echo(text: str) -> str:
    """The Responses API repeats every tool in every reply, which a log need not."""
    with suppress(ValueError):
        body = object_or_empty(parse_json(text))
        if "output" in body and body.get("tools"):
            return json.dumps(body | {"tools": "[as in the request]"}, ensure_ascii=False)
    return text


def _from_chat(body: Json) -> Reply | None:
    choice = dict(body["choices"][0])
    message, ending = dict(choice["message"]), str(choice.get("finish_reason")).lower()
    if ending in _BROKEN_OFF:
        return None
    thoughts, said = _apart(_words(message.get("content")))
    reasoned = _words(message.get(REASONING) or message.get("reasoning"))
    refusal = _words(message.get("refusal"))
    return Reply(
        text=refusal or said,
        thoughts=reasoned or thoughts,
        tool_calls=objects_or_empty(message.get("tool_calls")),
        usage=_usage(object_or_empty(body.get("usage")), "prompt", "completion"),
        no_answer=DECLINED if refusal else _no_answer(ending),
        send_back={name: message[name] for name in _SENT_BACK if message.get(name) is not None},
    )


def _from_responses(body: Json) -> Reply | None:
    if body.get("status") in _BROKEN_OFF or not isinstance(body["output"], list):
        return None
    items = objects_or_empty(body["output"])

    def parts(kind: str, name: str) -> list[Json]:
        of_kind = (item for item in items if item.get("type") == kind)
        return [part for item in of_kind for part in objects_or_empty(item.get(name))]

    thoughts, said = _apart(_words(parts("message", "content")))
    refusal = "".join(_words(part.get("refusal")) for part in parts("message", "content"))
    ending = object_or_empty(body.get("incomplete_details")).get("reason")
    unfinished = _no_answer(str(ending)) or (
        CUT_OFF if body.get("status") == "incomplete" else None
    )
    return Reply(
        text=refusal or said,
        thoughts=_words(parts("reasoning", "summary") or parts("reasoning", "content")) or thoughts,
        tool_calls=[
            {"id": item.get("call_id"), "function": item}
            for item in items
            if item.get("type") == "function_call"
        ],
        usage=_usage(object_or_empty(body.get("usage")), "input", "output"),
        no_answer=DECLINED if refusal else unfinished,
        items=items,
    )


def _no_answer(ending: str) -> str | None:
    if ending.startswith(FILTERED):
        return FILTERED
    return CUT_OFF if ending in (CUT_OFF, "model_length", "max_output_tokens") else None


def _usage(given: Json, sent: str, written: str) -> Json | None:
    found = {
        "prompt_tokens": given.get(f"{sent}_tokens"),
        "completion_tokens": given.get(f"{written}_tokens"),
        CACHED_TOKENS: object_or_empty(given.get(f"{sent}_tokens_details")).get(CACHED_TOKENS),
    }
    counts = {name: count for name, count in found.items() if type(count) is int}
    if type(total := given.get("total_tokens")) is int and "prompt_tokens" in counts:
        # Gemini counts its thinking, which is paid for as output, only in the total.
        counts["completion_tokens"] = max(
            counts.get("completion_tokens", 0), total - counts["prompt_tokens"]
        )
    return counts or None


def _apart(content: str) -> tuple[str, str]:
    """What an open reasoning model thought, and what it then said."""
    if found := _THINKING.match(content):
        return (found[1] or found[2] or "").strip(), content[found.end() :].strip()
    return "", content


def _words(content: object) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in objects_or_empty(content)).strip()
    return content.strip() if isinstance(content, str) else ""
