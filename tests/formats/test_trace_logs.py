"""OpenTelemetry's GenAI spans."""

import json

import pytest

from envcore.core.conversation import reply
from tests.logs import calls, heard, lines, load

ASKED = {"role": "user", "parts": [{"type": "text", "content": "Is it cold?"}]}
CALL = {"type": "tool_call", "id": "c", "name": "weather", "arguments": {"city": "Oslo"}}
CALLED = {"role": "assistant", "parts": [CALL]}
RESULT = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "frost"}]}
ANSWERED = {"role": "assistant", "parts": [{"type": "text", "content": "Yes."}]}


def typed(value):
    kinds = {int: "intValue", float: "doubleValue", str: "stringValue"}
    if type(value) not in kinds:
        return {"stringValue": json.dumps(value)}
    return {kinds[type(value)]: str(value) if type(value) is int else value}


def span(second, values, trace="t1", **more):
    return {
        "traceId": trace,
        "name": "span",
        "startTimeUnixNano": str((1_800_000_000 + second) * 10**9),
        "endTimeUnixNano": str((1_800_000_000 + second) * 10**9 + 250_000_000),
        "attributes": [{"key": f"gen_ai.{key}", "value": typed(values[key])} for key in values],
        **more,
    }


def chat(inputs, output, **more):
    asked = {"operation.name": "chat", "request.model": "m", "usage.input_tokens": 12}
    said = {"input.messages": inputs, "output.messages": [output], "usage.output_tokens": 3}
    return asked | said | more


def exported(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


FIRST, SECOND = chat([ASKED], CALLED), chat([ASKED, CALLED, RESULT], ANSWERED)
TOOL = {"operation.name": "execute_tool", "tool.call.id": "c", "tool.call.result": "frost"}
NUMBERED = [
    {
        "prompt.0.role": "user",
        "prompt.0.content": "Is it cold?",
        "completion.0.tool_calls.0.id": "c",
        "completion.0.tool_calls.0.name": "weather",
        "completion.0.tool_calls.0.arguments": {"city": "Oslo"},
    },
    {
        "prompt.1.role": "assistant",
        "prompt.2.role": "tool",
        "prompt.2.content": "frost",
        "completion.0.content": "Yes.",
    },
]
LOGS = {
    "model calls": [exported(span(0, FIRST), span(2, SECOND))],
    "with the tool's span": [exported(span(2, SECOND), span(1, TOOL), span(0, FIRST))],
    "in two batches": [exported(span(0, FIRST)), exported(span(2, SECOND))],
    "two traces of one conversation": [
        exported(span(n, values | {"conversation.id": "k"}, trace=f"t{n}"))
        for n, values in enumerate((FIRST, SECOND))
    ],
    "numbered attributes": [
        exported(*(span(n, values | {"request.model": "m"}) for n, values in enumerate(NUMBERED)))
    ],
}


@pytest.mark.parametrize("log", LOGS)
def test_spans_become_one_conversation_with_nothing_said_twice(store, log):
    report, (episode,) = load(store, lines(*LOGS[log]))
    assert heard(episode.first_observation) == [("user", "Is it cold?")]
    assert calls(episode) == [("weather", {"city": "Oslo"}, "frost")]
    assert not heard(episode.steps[0].observation)
    assert [step.action for step in episode.steps[1:]] == [reply("Yes.")]
    assert episode.header.player == "m"
    assert not report.warnings


def test_usage_time_and_an_evaluation_are_kept(store):
    judged = {"evaluation.name": "helpful", "evaluation.score.value": 0.8}
    _, (episode,) = load(store, lines(exported(span(0, chat([ASKED], ANSWERED, **judged)))))
    (step,) = episode.steps
    assert step.by.usage == {"prompt_tokens": 12, "completion_tokens": 3}
    assert (step.by.latency_ms, step.reward) == (pytest.approx(250), 0.8)


def test_a_failed_call_is_an_error_and_a_trace_without_a_model_is_counted(store):
    failed = span(0, {"operation.name": "chat"}, status={"code": 2, "message": "Rate limit"})
    report, (episode,) = load(store, lines(exported(failed, span(1, {}, trace="database"))))
    assert (episode.status, episode.end_reason) == ("errored", "Rate limit")
    assert list(report.skipped) == ["A trace has no GenAI spans."]


def test_spans_without_messages_say_what_to_turn_on(store):
    report, _ = load(store, lines(exported(span(0, {"operation.name": "chat"}))))
    (warning,) = report.warnings
    assert "content capture" in warning
