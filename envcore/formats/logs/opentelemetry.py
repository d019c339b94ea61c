"""OpenTelemetry's GenAI spans, as OTLP JSON or as the SDK prints them.

A conversation is an episode, or else a trace is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from envcore.core.data import Json, object_or_empty
from envcore.core.rewards.given import number
from envcore.formats.inputs.json_records import Wrapper
from envcore.formats.logs.common.content import Result
from envcore.formats.logs.common.fields import (
    decoded,
    first_in,
    moment,
    object_in,
    objects_in,
    others_in,
    usage_of,
    written,
)
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording, Turn

WRAPPER = Wrapper(("resourceSpans", "scopeSpans", "spans"))

_PREFIX = "gen_ai."
_MODEL_CALLS = (None, "chat", "text_completion", "generate_content")
_NUMBERED = re.compile(r"(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(\w+)")
_NO_CONTENT = "A model call has no messages. Turn on content capture where the spans are made."


@dataclass(frozen=True)
class _Span:
    name: str
    values: Json
    """Its GenAI attributes, without their prefix."""
    others: Json
    events: list[tuple[str, Json]]
    start: datetime | None
    end: datetime | None
    error: str | None

    @property
    def operation(self) -> object:
        return self.values.get("operation.name")

    @property
    def is_model_call(self) -> bool:
        return self.operation in _MODEL_CALLS and bool(
            self.operation or "request.model" in self.values
        )


def is_span(fields: Json) -> bool:
    return bool(trace_of(fields)) and "name" in fields


def trace_of(fields: Json) -> str:
    return written(first_in(fields | object_in(fields, "context"), "traceId", "trace_id"))


def conversation_of(fields: Json) -> str:
    return written(_attributes(fields).get(f"{_PREFIX}conversation.id"))


def read_spans(given: list[Json]) -> Recording | None:
    """None if they have nothing to do with a model."""
    spans = sorted(map(_span, given), key=lambda span: span.start.timestamp() if span.start else 0)
    calls = [span for span in spans if span.is_model_call]
    # An agent's span repeats the messages of the model calls within it.
    calls = calls or [span for span in spans if "output.messages" in span.values]
    if not (calls or any(span.operation == "execute_tool" for span in spans)):
        return None
    known = {k: v for span in reversed(spans) for k, v in (span.others | span.values).items()}
    recording = Recording(
        "OpenTelemetry",
        player=first_in(known, "request.model", "response.model", "agent.name"),
        task=first_in(known, "task_id", "task.id"),
        tools=decoded(known.get("tool.definitions")),
        facts={
            "traces": sorted(set(map(trace_of, given))),
            "conversation": known.get("conversation.id"),
        },
        at=spans[0].start,
    )
    talk, steps, aside = Conversation(recording), set(map(id, calls)), []
    for span in spans:
        if id(span) in steps:
            _add_model_call(recording, talk, span)
        elif span.operation == "execute_tool":
            _add_tool_run(talk, span)
        else:
            aside.append(
                others_in({"name": span.name, "error": span.error, **span.others, **span.values})
            )
        _add_evaluations(recording, span)
    if aside:
        recording.facts["other_spans"] = aside
    if calls and calls[-1].error:
        recording.error = calls[-1].error
    return recording


def _add_model_call(recording: Recording, talk: Conversation, span: _Span) -> None:
    """Each call repeats the conversation so far. What follows the agent's last word is new."""
    inputs, outputs = _messages(span, "input"), _messages(span, "output")
    if not (inputs or outputs or span.error):
        recording.warn(_NO_CONTENT, span.name)
    if recording.turns or recording.opening:
        spoken = [n for n, said in enumerate(inputs) if said.get("role") in ("assistant", "system")]
        is_retry = bool(recording.turns) and recording.turns[-1].metadata.get("no_reply")
        inputs = [] if is_retry else inputs[max(spoken, default=-1) + 1 :]
    elif system := decoded(span.values.get("system_instructions")):
        talk.add({"role": "system", "content": system})
    talk.add_all(inputs, is_prompt=True)
    turns = talk.add({"role": "assistant", **(outputs[0] if outputs else {})})
    if not turns:
        return
    usage = {name.removeprefix("usage."): value for name, value in span.values.items()}
    turns[0].usage = usage_of(usage)
    turns[0].metadata |= {
        "other_choices": outputs[1:],
        "no_reply": (bool(span.error) and not outputs) or None,
    }
    turns[0].metadata |= {"attributes": span.others}
    for turn in turns:
        _time(turn, span, is_first=turn is turns[0])


def _add_tool_run(talk: Conversation, span: _Span) -> None:
    call_id, name = span.values.get("tool.call.id"), span.values.get("tool.name") or span.name
    if not talk.is_waiting_for(call_id, name):
        call = {"id": call_id, "name": name, "arguments": span.values.get("tool.call.arguments")}
        for turn in talk.add({"role": "assistant", "tool_calls": [call]}):
            turn.at = span.start
    if "tool.call.result" in span.values or span.error:
        talk.answer(
            Result(call_id, span.values.get("tool.call.result"), span.error), may_repeat=True
        )


def _time(turn: Turn, span: _Span, *, is_first: bool) -> None:
    turn.at = span.start
    if is_first and span.start and span.end:
        turn.latency_ms, turn.error = (span.end - span.start).total_seconds() * 1000, span.error


def _add_evaluations(recording: Recording, span: _Span) -> None:
    for values in (span.values, *(values for _, values in span.events)):
        if name := written(values.get("evaluation.name")):
            value = number(values.get("evaluation.score.value"))
            said = written(first_in(values, "evaluation.score.label", "evaluation.score.value"))
            explanation = written(values.get("evaluation.explanation"))
            recording.checks.append({"name": f"{name}: {said}", "explanation": explanation})
            if recording.reward is None and value is not None:
                recording.reward, recording.components = value, {name: value}


def _messages(span: _Span, side: str) -> list[Json]:
    """From today's attribute, from the events of earlier versions, or from numbered attributes."""
    for values in (span.values, *(values for _, values in span.events)):
        for name in (f"{side}.messages", "prompt" if side == "input" else "completion"):
            if isinstance(decoded(values.get(name)), list):
                return objects_in(values, name)
    return list(_from_events(span, side)) or _from_numbered(span, side)


def _from_events(span: _Span, side: str) -> Iterator[Json]:
    for name, values in span.events:
        body = object_or_empty(decoded(values.get("event.content"))) or others_in(
            values, ("system",)
        )
        if side == "output" and name == "choice":
            message = decoded(body.get("message"))
            yield message if isinstance(message, dict) else {"content": message}
        elif side == "input" and name.endswith(".message"):
            yield {"role": name.removesuffix(".message"), "tool_call_id": body.get("id"), **body}


def _from_numbered(span: _Span, side: str) -> list[Json]:
    messages: dict[int, Json] = {}
    calls: dict[int, dict[int, Json]] = {}
    for key, value in span.values.items():
        if (found := _NUMBERED.fullmatch(key)) and (found[1] == "prompt") == (side == "input"):
            holder = messages.setdefault(int(found[2]), {})
            if found[3]:
                holder = calls.setdefault(int(found[2]), {}).setdefault(int(found[3]), {})
            holder[found[4]] = value
    return [
        {"tool_calls": [call for _, call in sorted(calls.get(position, {}).items())]} | said
        for position, said in sorted(messages.items())
    ]


def _span(fields: Json) -> _Span:
    attributes, status = _attributes(fields), object_in(fields, "status")
    has_failed = first_in(status, "code", "status_code") in (2, "STATUS_CODE_ERROR", "ERROR")
    why = first_in(status | attributes, "message", "description", "error.type") or "It failed."
    return _Span(
        written(fields["name"]),
        _unprefixed({key: v for key, v in attributes.items() if key.startswith(_PREFIX)}),
        {key: value for key, value in attributes.items() if not key.startswith(_PREFIX)},
        [
            (written(event.get("name")).removeprefix(_PREFIX), _unprefixed(_attributes(event)))
            for event in objects_in(fields, "events")
        ],
        _moment(fields, "start"),
        _moment(fields, "end"),
        written(why) if has_failed else None,
    )


def _unprefixed(attributes: Json) -> Json:
    return {key.removeprefix(_PREFIX): value for key, value in attributes.items()}


def _moment(fields: Json, end: str) -> datetime | None:
    given = first_in(fields, f"{end}TimeUnixNano", f"{end}_time_unix_nano", f"{end}_time")
    nanoseconds = number(given)
    return moment(given if nanoseconds is None else nanoseconds / 1e9)


def _attributes(fields: Json, name: str = "attributes") -> Json:
    if isinstance(given := fields.get(name), dict):
        return given
    return {
        written(pair.get("key")): _value(pair.get("value")) for pair in objects_in(fields, name)
    }


def _value(typed: Any) -> Any:
    """OTLP wraps each value in its type, and writes whole numbers as text."""
    kind, value = next(iter(object_or_empty(typed).items()), ("", None))
    if kind == "arrayValue":
        return list(map(_value, objects_in(object_or_empty(value), "values")))
    if kind == "kvlistValue":
        return _attributes(object_or_empty(value), "values")
    return int(whole) if kind == "intValue" and (whole := number(value)) is not None else value
