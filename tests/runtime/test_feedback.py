"""With `feedback: end`, nothing that a player can read says how it is doing."""

import json

import pytest

from envcore import make, registry
from envcore.evaluation.agents.callables import built_in_agent
from envcore.formats.tidy import tidy_table
from envcore.runtime.reply import episode_log, latest_reply, state, stop_reply

TASKS = [("email", 3), ("email", 4), ("calendar", "cascade"), ("office", "refund_thread")]


def replies(service, env, task, feedback, steps=1000, **options):
    episode = service.start(
        env, {"task_id": task, "seed": 1, "feedback": feedback, **options}, "http"
    )
    agent, told = built_in_agent("oracle", episode.scenario), []
    while episode.is_open and len(told) < steps:
        episode = service.step(episode.id, agent(episode.observation_after(len(told))))
        told.append(latest_reply(episode))
    return episode, told


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(("env", "task"), TASKS)
def test_the_last_reply_pays_what_the_steps_earned(service, env, task, sparse):
    usual, told_usually = replies(service, env, task, "step", sparse=sparse)
    episode, (*before, last) = replies(service, env, task, "End", sparse=sparse)
    assert [reply.observation for reply in (*before, last)] == [r.observation for r in told_usually]
    assert {(reply.reward, len(reply.info["components"])) for reply in before} == {(0, 0)}
    assert not any({"correct_action", "breakdown", "score"} & reply.info.keys() for reply in before)
    assert last.reward == pytest.approx(usual.total_reward)
    assert sum(part["value"] for part in last.info["components"]) == pytest.approx(last.reward)
    assert episode.result == usual.result
    assert [e["reward"] for e in episode_log(episode)["episode_history"]] == [
        s.reward for s in usual.steps
    ]
    assert service.verify(episode.id).outcome == "verified"


@pytest.mark.parametrize(("env", "task"), TASKS)
def test_no_view_of_an_open_episode_has_a_reward_or_a_verdict_and_a_stop_pays(service, env, task):
    count = len(replies(service, env, task, "step")[0].steps) - 1
    usual, told_usually = replies(service, env, task, "step", count)
    episode, _ = replies(service, env, task, "end", count)
    shown = service.view(episode.id)
    assert state(episode)["total_reward"] is None
    assert {(e["reward"], e["digest"]) for e in episode_log(episode)["episode_history"]} == {
        (None, "")
    }
    assert not any(shown.scenario.hidden.values())
    assert {f.kind for step in shown.steps for f in step.findings} <= {"decided"}
    assert "correct_action" not in json.dumps([episode_log(episode), episode_log(shown)])
    assert list(tidy_table(service.store, [episode.id], "components").rows) == []
    assert {row["reward"] for row in tidy_table(service.store, [episode.id], "steps").rows} == {
        None
    }

    owed = sum(reply.reward for reply in told_usually) + stop_reply(service.stop(usual.id)).reward
    assert stop_reply(service.stop(episode.id)).reward == pytest.approx(owed)


def test_only_the_office_s_test_split_defers_by_default(service):
    def feedback(env, **options):
        return service.start(env, options, "http").scenario.feedback

    assert [feedback(env.name, split="test") for env in registry.environments()] == [
        "step",
        "step",
        "end",
    ]
    assert (feedback("office"), feedback("office", split="test", feedback="step")) == (
        "step",
        "step",
    )


@pytest.mark.parametrize(("env", "task"), TASKS)
def test_instructions_are_served_over_http(http, env, task):
    local = make(env)
    local.reset(task_id=task, seed=1)
    episode_id = http.post(f"/envs/{env}/reset", json={"task_id": task, "seed": 1}).json()[
        "episode_id"
    ]
    for query in ({"episode_id": episode_id}, {}):
        assert (
            http.get(f"/envs/{env}/instructions", params=query).json()["instructions"]
            == local.instructions()
        )
    assert http.get(f"/envs/{env}/instructions", params={"episode_id": "none"}).status_code == 404
