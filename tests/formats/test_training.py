import json

import pytest

from envcore.core.episode import Attribution
from envcore.envs.calendar.actions import call
from tests.support import ANSWER, take_steps

BETTER = {**ANSWER, "category": "sales"}


def rows(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def arguments(message):
    return message["tool_calls"][0]["function"]["arguments"]


def test_sft_has_whole_conversations_and_leaves_out_the_test_split(service, playthrough):
    def played(agent, **options):
        return take_steps(
            service, service.start("calendar", {"seed": 1, **options}, "agent").id, agent, 0
        )

    good = played("oracle")
    played("random")
    played("oracle", split="test")
    service.step(service.start("email", {}, "python").id, ANSWER)
    export = ("export", "episodes", "--format", "sft")
    result = playthrough(*export)
    assert [row["success"] for row in rows(result)] == [True, False]
    assert "--include-test" in result.stderr
    best = rows(playthrough(*export, "--successful", "--include-test"))
    assert [row["split"] for row in best] == ["train", "test"]

    messages = best[0]["messages"]
    turns = ["assistant", "tool"] * len(good.steps)
    assert [message["role"] for message in messages] == ["system", "user", *turns[:-1]]
    assert list(map(arguments, messages[2::2])) == [step.action["arguments"] for step in good.steps]
    assert "create_event" in [tool["function"]["name"] for tool in best[0]["tools"]]


def test_dpo_has_each_correction_once_with_only_what_came_before_it(service, playthrough):
    episode_id = service.start("email", {"player": "Ana"}, "dashboard").id
    proposed = Attribution(proposed_action=ANSWER, proposed_by="llm:any")
    service.step(episode_id, ANSWER, by=proposed)
    service.step(episode_id, {"use_tool": "lookup_order", "tool_input": {"order_id": "\ud83d"}})
    service.step(episode_id, BETTER, by=proposed)
    service.fork(episode_id, 3, "Bo", "dashboard")
    (pair,) = rows(playthrough("export", "episodes", "--format", "dpo"))
    assert (arguments(pair["chosen"][0]), arguments(pair["rejected"][0])) == (BETTER, ANSWER)
    assert (len(pair["prompt"]), pair["step"], pair["corrected_by"]) == (6, 2, "Ana")
    assert arguments(pair["prompt"][4]) == {"order_id": "\ufffd"}


def test_dpo_has_no_pair_whose_sides_do_the_same(service, playthrough):
    proposed = call("finish", outcome="done", message="All set.")
    by = Attribution(proposed_action=proposed, proposed_by="llm:any")
    service.step(
        service.start("calendar", {}, "dashboard").id, call("finish", outcome="done"), by=by
    )
    assert rows(playthrough("export", "episodes", "--format", "dpo")) == []


@pytest.mark.parametrize(("kind", "reason"), [("dpo", "corrects"), ("sft", "played to an end")])
def test_an_export_without_rows_says_how_they_arise_and_makes_no_file(
    service, playthrough, tmp_path, kind, reason
):
    service.step(service.start("email", {}, "python").id, ANSWER)
    result = playthrough("export", "episodes", "--format", kind, "-o", "new.jsonl")
    assert (result.returncode, (tmp_path / "new.jsonl").exists()) == (0, False)
    assert reason in result.stderr
    (tmp_path / "old.jsonl").write_text("rows of an earlier export")
    playthrough("export", "episodes", "--format", kind, "-o", "old.jsonl")
    assert (tmp_path / "old.jsonl").read_text() == ""
