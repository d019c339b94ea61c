"""tau2-bench and Inspect."""

import io
import json
import zipfile

import pytest

from envcore.evaluation.analysis.run_summary import summarise
from tests.logs import (
    assistant,
    calls,
    heard,
    load,
    parts,
    reasons,
    simulation,
    tau2_results,
    user,
)

EVAL = {"eval": {"task": "capitals", "model": "lab/m", "created": "2026-01-05T10:00:00Z"}}


def inspect_sample(sample_id=1, value="C", **more):
    return {
        "id": sample_id,
        "epoch": 1,
        "input": "The capital of Peru?",
        "messages": [user("The capital of Peru?"), assistant("Lima", id="m1")],
        "scores": {"match": {"value": value, "explanation": "It names Lima."}},
        **more,
    }


def inspect_json(*samples):
    return json.dumps({"version": 2, **EVAL, "samples": samples})


def inspect_archive(*samples):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps(EVAL))
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
    return packed.getvalue()


def test_tau2_keeps_task_trial_model_calls_and_the_users_turns(store):
    report, (episode,) = load(store, tau2_results("m", [simulation("7", 1, trial=2)]), "a.json")
    assert (episode.scenario.task_id, episode.scenario.collection) == ("7", "shop")
    assert (episode.header.player, episode.header.metadata) == ("m", {"trial": 2})
    assert calls(episode) == [("find_order", {"order": "7"}, "shipped")]
    assert heard(episode.first_observation) == [("user", "Where is order 7?")]
    assert heard(episode.steps[-1].observation) == [("user", "###STOP###")]
    assert (episode.result.score, episode.result.success) == (1, True)
    assert report.runs == [episode.header.run_id]


def test_tau2s_multiplied_parts_add_up_to_its_reward(store):
    failed = simulation("7", 0)
    failed["reward_info"] |= {
        "reward_breakdown": {"DB": 1.0, "COMMUNICATE": 0.0},
        "communicate_checks": [{"info": "4 days", "met": False, "justification": "Never said."}],
    }
    _, (episode,) = load(store, tau2_results("m", [failed]), "a.json")
    assert parts(episode.steps[-1]) == {"DB": 0.5, "COMMUNICATE": 0, "not all parts passed": -0.5}
    assert episode.scenario.brief["checks"] == [
        {"name": "Says 4 days", "passed": False, "explanation": "Never said."}
    ]


def test_tau2s_trials_give_pass_k(store):
    rewards = {"1": (1, 1), "2": (1, 0), "3": (0, 0), "4": (1, 1)}
    played = [simulation(t, r, trial) for t in rewards for trial, r in enumerate(rewards[t])]
    report, _ = load(store, tau2_results("m", played), "a.json")
    summary = summarise(store.runs.episodes(report.runs[0]))
    assert summary.pass_k == {1: 0.625, 2: 0.5}


def test_a_simulation_with_another_tasks_checks_is_pointed_out(store):
    tasks = [{"id": n, "evaluation_criteria": {"nl_assertions": [f"Rule {n}"]}} for n in "12"]
    misnamed = simulation("1", 1)
    misnamed["reward_info"]["nl_assertions"] = [{"nl_assertion": "Rule 2", "met": True}]
    report, (episode,) = load(store, tau2_results("m", [misnamed], tasks), "a.json")
    (warning,) = report.warnings
    assert "another task" in warning
    assert episode.scenario.task_id == "1"


@pytest.mark.parametrize(
    ("value", "reward", "success"),
    [("C", 1, True), ("I", 0, False), ("P", 0.5, False), (0.25, 0.25, None), ("yes", 1, True)],
)
def test_inspects_values_count_as_inspect_counts_them(store, value, reward, success):
    _, (episode,) = load(store, inspect_json(inspect_sample(value=value)), "log.json")
    assert (episode.steps[-1].reward, episode.result.success) == (reward, success)
    assert episode.scenario.brief["checks"][0]["explanation"] == "It names Lima."
    assert (episode.header.player, episode.scenario.collection) == ("lab/m", "capitals")


def test_a_score_in_parts_gives_components_and_one_in_words_gives_no_number(store):
    samples = inspect_sample(1, {"right": "C", "short": 0.5}), inspect_sample(2, "splendid")
    report, (in_parts, in_words) = load(store, inspect_json(*samples), "log.json")
    assert parts(in_parts.steps[-1]) == {"right": 0.5, "short": 0.25}
    assert in_words.steps[-1].reward is in_words.result.score is None
    assert sum(reasons(report.warnings).values()) == 1


def test_inspect_keeps_attached_text_usage_and_errors(store):
    output = {
        "choices": [{"message": {"id": "m1"}, "stop_reason": "stop"}],
        "usage": {"input_tokens": 9, "output_tokens": 2, "total_tokens": 11},
    }
    attached = inspect_sample(
        messages=[user("attachment://k"), assistant("Lima", id="m1")],
        attachments={"k": "A long question"},
        events=[{"event": "model", "output": output}],
    )
    crashed = inspect_sample(2, scores={}, error={"message": "The sandbox died."})
    _, (first, second) = load(store, inspect_json(attached, crashed), "log.json")
    assert heard(first.first_observation) == [("user", "A long question")]
    assert first.steps[0].by.usage == {"prompt_tokens": 9, "completion_tokens": 2}
    assert (second.status, second.end_reason) == ("errored", "The sandbox died.")
    assert second.result.score is second.result.success is None


def test_an_eval_archive_reads_as_its_json_does(store):
    samples = [inspect_sample(number) for number in range(3)]
    _, zipped = load(store, inspect_archive(*samples), "log.eval")
    _, plain = load(store, inspect_json(*samples), "log.json")
    assert len(zipped) == 3
    assert [e.steps for e in zipped] == [e.steps for e in plain]


def test_an_eval_archive_that_breaks_off_keeps_its_whole_samples(store):
    whole = inspect_archive(*map(inspect_sample, range(5)))
    report, episodes = load(store, whole[: whole.index(b"samples/4_") + 60], "log.eval")
    assert [episode.scenario.task_id for episode in episodes] == ["0", "1", "2", "3"]
    assert report.failed
    assert any("breaks off" in reason for reason in report.skipped)
