"""The office through what every environment gets, and on input that nobody planned for."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envcore import InvalidInputError
from envcore.core.data import content_hash
from envcore.core.json_schema import any_value
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.families import FAMILIES
from envcore.formats.task_files import read_task
from tests.envs.office.playing import OFFICE, SMALL_TASK, begin, scenario_of, small

VALUE = re.compile(r"(?<=: )[^\s{\[][^,}\n]*")


def test_a_seed_keeps_giving_the_same_scenario():
    made = [
        scenario_of(family, 7, split=split) for family in FAMILIES for split in ("train", "test")
    ]
    assert (
        content_hash([scenario.model_dump(mode="json") for scenario in made])[:16]
        == "0372986f053c8268"
    )


def test_a_run_lists_each_family_and_exports_as_training_data_and_a_page(playthrough, tmp_path):
    run = playthrough(
        "eval",
        "--env",
        "office",
        "--agent",
        "oracle",
        "--episodes",
        8,
        "--option",
        "mechanisms=2",
        "--json",
    )
    summary = json.loads(run.stdout)
    assert (sorted(summary["tasks"]), summary["mean_score"]) == (sorted(FAMILIES), 1)
    rows = playthrough("export", "episodes", "--format", "sft").stdout.splitlines()
    assert len(rows) == 8
    assert len(json.loads(rows[0])["tools"]) == len(OFFICE.tools(None))
    assert playthrough("export", "episodes", "--format", "html", "-o", "pages").returncode == 0
    assert all("passed" in page.read_text() for page in (tmp_path / "pages").iterdir())


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_any_call_that_fits_a_schema_is_a_step(chance):
    scenario = small(faults=[{"kind": "stale", "tool": "update_ticket"}])
    engine, ids = begin(scenario), [key for table in scenario.world.values() for key in table]
    for tool in chance.sample(OFFICE.tools(None)[:-1], 20):
        schema = {**tool["input_schema"], "type": "object"}
        arguments = any_value(schema, schema, chance)
        named = {
            name: chance.choice(ids)
            for name in arguments
            if name == "id" or name.endswith(("Id", "about"))
        }
        assert not engine.step(call(tool["name"], **arguments | named)).done
    assert engine.step(call("finish", outcome="done", done=chance.sample(ids[-4:], 2))).done


@pytest.mark.parametrize("replacement", ["", "x", "7", "[]", "{}", "null"])
def test_a_file_with_any_value_spoilt_is_a_task_or_a_sentence(replacement):
    refused = 0
    for found in VALUE.finditer(SMALL_TASK):
        text = SMALL_TASK[: found.start()] + replacement + SMALL_TASK[found.end() :]
        try:
            task = read_task(text, "")
        except InvalidInputError:
            refused += 1
            continue
        engine = begin(task.scenario(0, OFFICE.options()))
        for tool in ("search_mail", "search_documents", "search_records", "search_directory"):
            assert engine.step(call(tool, query="lamp")).observation["status"] == "success"
    assert refused > 20
