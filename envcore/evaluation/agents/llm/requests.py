"""A conversation as a request to chat completions or to the Responses API."""

from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto

from envcore.core.data import Json, object_or_empty
from envcore.evaluation.agents.llm.conversation import Message
from envcore.evaluation.agents.llm.replies import REASONING
from envcore.evaluation.agents.llm.settings import REPLY_LIMITS

CHAT, RESPONSES = "chat/completions", "responses"
# What Google documents for a call that its model did not make.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Demand(Enum):
    """What an endpoint may turn out to want. None changes what the model is told."""

    RESPONSES_API = auto()
    NO_ENCRYPTED_REASONING = auto()
    MAX_COMPLETION_TOKENS = auto()
    EVERY_CALL_SIGNED = auto()
    REASONING_IN_EVERY_MESSAGE = auto()
    NO_REASONING_SENT_BACK = auto()


def request_for(
    model: str, messages: Sequence[Message], tools: list[Json], options: Json, demands: Set[Demand]
) -> tuple[str, Json]:
    """Its path and its body."""
    if Demand.RESPONSES_API in demands:
        return RESPONSES, {"model": model, **_responses(messages, tools, options, demands)}
    if Demand.MAX_COMPLETION_TOKENS in demands:
        options = _with_limit_as("max_completion_tokens", options)
    said = [part for message in messages for part in _chat_messages(message, demands)]
    return CHAT, {
        "model": model,
        "messages": said,
        **({"tools": tools} if tools else {}),
        **options,
    }


def _chat_messages(message: Message, demands: Set[Demand]) -> Iterator[Json]:
    written: Json = {"role": message.role, "content": message.text}
    if message.role == "assistant" and Demand.REASONING_IN_EVERY_MESSAGE in demands:
        written[REASONING] = ""
    if message.reply and Demand.NO_REASONING_SENT_BACK not in demands:
        written |= message.reply.send_back
    for position, call in enumerate(message.calls):
        function = {"name": call.name, "arguments": call.arguments}
        is_signed = Demand.EVERY_CALL_SIGNED in demands and not position
        extra = call.original.get("extra_content") or (_NO_SIGNATURE if is_signed else None)
        written.setdefault("tool_calls", []).append(
            {"id": call.id, "type": "function", "function": function}
            | ({"extra_content": extra} if extra else {})
        )
    yield written
    for call in message.calls:
        yield {"role": "tool", "tool_call_id": call.id, "content": call.result}


def _responses(
    messages: Sequence[Message], tools: list[Json], options: Json, demands: Set[Demand]
) -> Json:
    """Nothing is left with the provider, so that the log alone can resume or fork an episode."""
    body: Json = {"input": [item for message in messages for item in _items(message)]}
    if tools:
        # Strict, which is the default here, would make every optional argument required.
        body["tools"] = [{"type": "function", **t["function"], "strict": False} for t in tools]
    body["store"] = False
    if Demand.NO_ENCRYPTED_REASONING not in demands:
        body["include"] = ["reasoning.encrypted_content"]
    options = _with_limit_as("max_output_tokens", options)
    if (effort := options.pop("reasoning_effort", None)) is not None:
        options["reasoning"] = {"effort": effort, **object_or_empty(options.get("reasoning"))}
    return body | options


def _items(message: Message) -> Iterator[Json]:
    if not message.calls:
        yield {"role": message.role, "content": message.text}
        return
    items = message.reply.items if message.reply and message.reply.tool_calls else []
    # A reasoning item that holds only its id would have to be looked up, and none is stored.
    is_whole = all(
        item.get("encrypted_content") or item.get("content")
        for item in items
        if item.get("type") == "reasoning"
    )
    items = items if is_whole else []
    calls = iter(message.calls)
    for item in items or [{"type": "function_call"}] * len(message.calls):
        if item.get("type") != "function_call":
            yield item
        elif call := next(calls, None):
            yield item | {"call_id": call.id, "name": call.name, "arguments": call.arguments}
    for call in message.calls:
        yield {"type": "function_call_output", "call_id": call.id, "output": call.result}


def _with_limit_as(name: str, options: Json) -> Json:
    return {name if key in REPLY_LIMITS else key: value for key, value in options.items()}
