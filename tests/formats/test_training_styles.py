"""Exports as a small open model meets them: through its real chat template and tokenizer."""

import json
import re
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from envcore import registry
from envcore.core.episode import Attribution
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.agents.llm.settings import settings_for
from tests.scripted_model import says
from tests.support import ANSWER, take_steps

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GAMES = [("email", 1), ("email", 4), ("calendar", "cascade"), ("office", "clear_day")]
FORMS = [(), ("--per-step",), ("--compact",)]
LOOK_UP = {"use_tool": "lookup_order", "tool_input": {"order_id": "x"}}


@pytest.fixture(scope="module")
def render():
    config = json.loads(Path(hf_hub_download(MODEL, "tokenizer_config.json")).read_text())
    template = ImmutableSandboxedEnvironment().from_string(config["chat_template"])
    return lambda messages: template.render(messages=messages)


@pytest.fixture
def export(playthrough):
    def run(kind, *flags):
        result = playthrough("export", "episodes", "--format", kind, *flags)
        return [json.loads(line) for line in result.stdout.splitlines()], result.stderr

    return run


def played(service, env, task):
    return take_steps(
        service, service.start(env, {"seed": 1, "task_id": task}, "agent").id, "oracle", 0
    )


def said_in(row):
    return row.get("messages") or row["prompt"] + row["completion"]


def replies_in(text):
    return re.findall(r"<\|im_start\|>assistant\n(.*?)<\|im_end\|>", text, re.DOTALL)


@pytest.mark.parametrize(("env", "task"), GAMES)
def test_every_row_holds_its_action_and_fits_the_length_that_is_reported(
    env, task, service, export, render
):
    actions = [step.action for step in played(service, env, task).steps]
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    for form in FORMS:
        rows, report = export("sft", "--style", "text", *form)
        replies = [replies_in(render(said_in(row))) for row in rows]
        assert [
            json.loads(r) for r in ([r[-1] for r in replies] if form else replies[0])
        ] == actions
        longest = len(tokenizer.encode(max((render(said_in(row)) for row in rows), key=len)).ids)
        assert longest <= int(re.search(r"max_length=(\d+)", report)[1]) <= 1.5 * longest
    rows, report = export("sft")
    assert set(replies_in(render(rows[0]["messages"]))) == {""}
    assert "export in the text style" in report


def test_both_sides_of_a_pair_hold_their_actions(service, export, render):
    better, by = (
        {**ANSWER, "category": "sales"},
        Attribution(proposed_action=ANSWER, proposed_by="m"),
    )
    service.step(
        service.step(service.start("email", {}, "dashboard").id, LOOK_UP).id, better, by=by
    )
    (row,), _ = export("dpo", "--style", "text")
    sides = [replies_in(render(row["prompt"] + row[side])) for side in ("chosen", "rejected")]
    assert [list(map(json.loads, side)) for side in sides] == [[LOOK_UP, better], [LOOK_UP, ANSWER]]
    assert "tools" not in row


def as_a_template_reads_it(message):
    calls = [call["function"] for call in message.get("tool_calls", ())]
    arguments = [json.loads(a) if isinstance(a := c["arguments"], str) else a for c in calls]
    return message["role"], message["content"], [call["name"] for call in calls], arguments


@pytest.mark.parametrize("style", ["tools", "text"])
@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize(("env", "task"), GAMES)
def test_a_model_is_evaluated_on_the_prompt_that_it_was_trained_on(
    env, task, style, compact, service, export, model, tmp_path
):
    episode = service.start(env, {"seed": 1, "task_id": task}, "agent")
    for action in [LOOK_UP] * 2 * (task == 1):
        service.step(episode.id, action)
    episode = take_steps(service, episode.id, "oracle", 0)
    (tmp_path / "own.txt").write_text(own := "Mind the rules.\n{instructions}")
    flags = ["--style", style, "--per-step", "--system-prompt", tmp_path / "own.txt"]
    rows, _ = export("sft", *flags, *["--compact"] * compact)

    for (reply,) in (row["completion"] for row in rows):
        calls = [tuple(call["function"].values()) for call in reply.get("tool_calls", ())]
        model.script.append(says(reply["content"], *calls))
    settings = settings_for("llm", style=style, compact=compact, own_prompt=own)
    again = service.start(env, {"seed": 1, "task_id": task}, "agent")
    again = play_on(service, again.id, players_of("llm", None, settings=settings)(0))
    assert again.result == episode.result
    for row, request in zip(rows, model.requests, strict=True):
        trained, asked = (
            map(as_a_template_reads_it, m) for m in (row["prompt"], request["messages"])
        )
        assert (list(trained), row.get("tools")) == (list(asked), request.get("tools"))
    if task == 1 and compact:
        assert [len(row["prompt"]) for row in rows] == [2, 4, 6, 2, 2]


@pytest.mark.parametrize(("env", "task"), GAMES)
def test_the_text_prompt_names_every_tool_and_argument(env, task, service, export):
    episode = played(service, env, task)
    for form in FORMS[::2]:
        told = said_in(export("sft", "--style", "text", *form)[0][0])[0]["content"]
        for tool in registry.environment(env).tools(episode.scenario.brief):
            about = told.partition(f"\n- {tool['name']}:")[2].partition("\n- ")[0]
            assert about
            assert env == "email" or all(
                f'"{name}"' in about for name in tool["input_schema"]["properties"]
            )


def test_another_tools_log_is_written_as_text_in_which_the_sides_take_turns(
    playthrough, export, tmp_path
):
    calls = [{"id": n, "function": {"name": "look", "arguments": f'{{"at": "{n}"}}'}} for n in "ab"]
    messages = [
        {"role": "user", "content": "Look twice."},
        {"role": "assistant", "content": "Looking.", "tool_calls": calls},
        *({"role": "tool", "tool_call_id": n, "content": f"saw {n}"} for n in "ab"),
        {"role": "assistant", "content": "Done."},
    ]
    tools = [{"name": "look", "parameters": {"properties": {"at": {"type": "string"}}}}]
    (tmp_path / "log.jsonl").write_text(json.dumps({"messages": messages, "tools": tools}))
    playthrough("import", "episodes", tmp_path / "log.jsonl")
    rows, _ = export("sft", "--style", "text", "--per-step")
    told, _, acted, saw, done = said_in(rows[1])
    assert (len(rows), saw, done["content"]) == (
        2,
        {"role": "user", "content": "saw a\n\nsaw b"},
        "Done.",
    )
    assert ("- look:" in told["content"], acted["content"].count('"tool_name": "look"')) == (
        True,
        2,
    )
