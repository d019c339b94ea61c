import json

import pytest

from envcore.core.conversation import reply
from envcore.formats.logs.common.messages import UNKNOWN_CONTENT
from tests.logs import assistant, calls, heard, lines, load, only, reasons, user

ARGUMENTS = {"city": "Oslo"}
FUNCTION = {"name": "weather", "arguments": json.dumps(ARGUMENTS)}
ASKED, ANSWERED = user("Is it cold?"), assistant("Yes.")
SPELLINGS = {
    "OpenAI": {
        "messages": [
            ASKED,
            assistant(None, tool_calls=[{"id": "c", "type": "function", "function": FUNCTION}]),
            {"role": "tool", "tool_call_id": "c", "content": "frost"},
            ANSWERED,
        ]
    },
    "OpenAI's functions": {
        "messages": [
            ASKED,
            assistant(None, function_call=FUNCTION),
            {"role": "function", "name": "weather", "content": "frost"},
            ANSWERED,
        ]
    },
    "OpenAI's responses": {
        "messages": [
            ASKED,
            {"type": "function_call", "call_id": "c", **FUNCTION},
            {"type": "function_call_output", "call_id": "c", "output": "frost"},
            assistant([{"type": "output_text", "text": "Yes."}]),
        ]
    },
    "Anthropic": {
        "messages": [
            user([{"type": "text", "text": "Is it cold?"}]),
            assistant([{"type": "tool_use", "id": "c", "name": "weather", "input": ARGUMENTS}]),
            user([{"type": "tool_result", "tool_use_id": "c", "content": "frost"}]),
            ANSWERED,
        ]
    },
    "ShareGPT": {
        "conversations": [
            {"from": "human", "value": "Is it cold?"},
            {"from": "function_call", "value": json.dumps(FUNCTION)},
            {"from": "observation", "value": "frost"},
            {"from": "gpt", "value": "Yes."},
        ]
    },
    "Hermes": {
        "conversations": [
            {"from": "Human", "value": "Is it cold?"},
            {"from": "gpt", "value": f"<tool_call>\n{json.dumps(FUNCTION)}\n</tool_call>"},
            {"from": "tool", "value": "<tool_response>\nfrost\n</tool_response>"},
            {"from": "gpt", "value": "Yes."},
        ]
    },
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_conversation_reads_the_same_in_each_spelling(store, spelling):
    episode = only(store, SPELLINGS[spelling])
    assert heard(episode.first_observation) == [("user", "Is it cold?")]
    assert calls(episode) == [("weather", ARGUMENTS, "frost")]
    assert [step.action for step in episode.steps[1:]] == [reply("Yes.")]
    assert [step.reward for step in episode.steps] == [None, None]


def test_results_find_their_calls_by_id_and_a_failed_one_is_an_error(store):
    uses = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in "ab"]
    results = [
        {"type": "tool_result", "tool_use_id": "b", "content": "No such day", "is_error": True},
        {"type": "tool_result", "tool_use_id": "a", "content": '{"free": true}'},
        {"type": "text", "text": "Hurry up."},
    ]
    thought = {"type": "thinking", "thinking": "Ask both."}
    episode = only(store, {"messages": [ASKED, assistant([thought, *uses]), user(results)]})
    first, second = episode.steps
    assert calls(episode) == [("a", {}, {"free": True}), ("b", {}, "No such day")]
    assert (first.by.reasoning, first.findings) == ("Ask both.", ())
    assert [finding.reason for finding in second.findings] == ["No such day"]
    assert heard(second.observation) == [("user", "Hurry up.")]


@pytest.mark.parametrize(
    "refusal",
    [assistant(None, refusal="I won't."), assistant([{"type": "refusal", "refusal": "I won't."}])],
)
def test_a_refusal_is_the_reply(store, refusal):
    (step,) = only(store, {"messages": [ASKED, refusal]}).steps
    assert (step.action, step.metadata["refusal"]) == (reply("I won't."), True)


def test_content_of_an_unknown_kind_is_kept_and_counted(store):
    odd = {"type": "hologram", "frames": [1, 2]}
    report, (episode,) = load(store, lines({"messages": [user([odd]), assistant([odd])]}))
    assert reasons(report.warnings) == {UNKNOWN_CONTENT: 2}
    assert episode.first_observation["messages"][0]["attachments"] == [odd]
    assert episode.steps[0].metadata["attachments"] == [odd]


def test_a_call_with_no_name_is_kept_and_not_called_none(store):
    call = {"id": "c", "arguments": ARGUMENTS}
    report, (episode,) = load(store, lines({"messages": [ASKED, assistant("", tool_calls=[call])]}))
    assert not calls(episode)
    assert reasons(report.warnings) == {UNKNOWN_CONTENT: 1}
    assert episode.steps[0].metadata["attachments"] == [call]


def test_a_file_of_bare_messages_is_one_conversation(store):
    _, (episode,) = load(store, json.dumps(SPELLINGS["OpenAI"]["messages"]), "chat.json")
    assert calls(episode) == [("weather", ARGUMENTS, "frost")]
