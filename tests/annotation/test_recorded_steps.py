"""Searching, labelling and exporting episodes that were played elsewhere."""

import json

import pytest

from envcore import InvalidInputError, NotFoundError
from envcore.annotation.single_steps import SingleStep
from envcore.core.conversation import reply
from envcore.core.tools import tool_call
from envcore.formats.training import TrainingExport
from envcore.store.episodes.selection import Selection
from tests.logs import load, simulation, tau2_results

BETTER = reply("It has shipped.")


@pytest.fixture
def episodes(store):
    return load(store, tau2_results("m", [simulation("1", 1), simulation("2", 0)]), "a.json")[1]


def rows(lines):
    return list(map(json.loads, lines))


def test_a_search_finds_what_the_user_the_agent_or_a_tool_said(store, episodes):
    for text, count in (("order 2", 1), ("is lost", 1), ("find_order", 2), ("refund", 0)):
        assert len(store.results.search(Selection(), text)) == count


def test_sft_gives_the_conversation_back(store, episodes):
    export = TrainingExport(store, only_successful=True)
    (row,) = rows(export.sft(episode.id for episode in episodes))
    asked, called, result, answered = row["messages"]
    (call,) = called["tool_calls"]
    assert asked == {"role": "user", "content": "Where is order 1?"}
    assert call["function"]["name"] == "find_order"
    assert (result["role"], result["content"]) == ("tool", "shipped")
    assert answered == {"role": "assistant", "content": "It has shipped."}


def test_a_correction_that_cannot_be_run_is_exported_as_unchecked(store, service, episodes):
    lost = episodes[1]
    SingleStep(service, lost.id, 1, "ann").mark_wrong("wrong answer", BETTER)
    export = TrainingExport(store)
    (pair,) = rows(export.dpo(store.listings.ids()))
    assert [said["role"] for said in pair["prompt"]] == ["user", "assistant", "tool"]
    assert (pair["chosen"], pair["rejected"]) == (
        [{"role": "assistant", "content": "It has shipped."}],
        [{"role": "assistant", "content": "It is lost."}],
    )
    assert (pair["correction"], pair["corrected_by"]) == ("unchecked", "ann")
    assert any("marked as unchecked" in caution for caution in export.cautions)
    assert store.episodes.get(lost.id) == lost
    assert len(store.runs.episodes(lost.header.run_id)) == 2


def test_only_the_latest_label_of_a_step_is_exported(store, service, episodes):
    def chosen():
        return [pair["chosen"] for pair in rows(TrainingExport(store).dpo(store.listings.ids()))]

    step = SingleStep(service, episodes[1].id, 1, "ann")
    step.mark_wrong("wrong answer", BETTER)
    step.mark_wrong("wrong tool", tool_call("find_order", {"order": "3"}))
    ((said,),) = chosen()
    assert said["tool_calls"][0]["function"]["name"] == "find_order"
    step.mark_right()
    assert (chosen(), step.standing_label().answers) == ([], {"verdict": "right"})


def test_a_correction_must_differ_and_its_step_must_exist(service, episodes):
    step = SingleStep(service, episodes[0].id, 1, "ann")
    with pytest.raises(InvalidInputError, match="the action that the agent took"):
        step.mark_wrong("wrong answer", BETTER)
    with pytest.raises(NotFoundError, match="no step 3"):
        SingleStep(service, episodes[0].id, 2, "ann")
    assert step.standing_label() is None
