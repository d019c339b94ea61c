import json
import re
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import envcore
from envcore.core.episode import Attribution
from envcore.core.tools import tool_call
from envcore.formats.inputs.sources import sources_at
from envcore.formats.logs.atif import atif_text
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.logs.episode_import import import_episodes
from envcore.formats.logs.hackathon import hackathon_lines
from envcore.runtime.reply import episode_log
from envcore.store.store import Store
from envcore.ui.replay.offline import offline_page
from tests.logs import load
from tests.support import ANSWER, SAMPLES, needs_samples, take_steps

LOGS = SAMPLES / "trajectories"
OUTPUT = """banner
[START] task=two words env=x model=m
[STEP]  step=1 action=say(a reward=1 done=true b) reward=-0.50 done=false error=Bad thing=1
[INFO] noise
[STEP] step=2 action=go({"to": 1}) reward=1.00 done=true error=null
[END]   steps=2 success=true rewards=-0.50,1.00
"""


def played(service, env="calendar", agent="heuristic"):
    return take_steps(service, service.start(env, {"seed": 1}, "agent").id, agent, 0)


def check_atif(trajectory):
    """Every rule in Harbor's validator that a trajectory of ours could break."""

    def keys(found, required, optional):
        assert set(required.split()) <= set(found) <= set(f"{required} {optional}".split())

    keys(trajectory, "schema_version agent steps", "session_id trajectory_id final_metrics extra")
    keys(trajectory["agent"], "name version", "model_name tool_definitions")
    keys(trajectory["final_metrics"], "", "total_prompt_tokens total_completion_tokens total_steps")
    steps = trajectory["steps"]
    assert steps
    assert [step["step_id"] for step in steps] == list(range(1, len(steps) + 1))
    for step in steps:
        agents_only = "reasoning_content tool_calls metrics" * (step["source"] == "agent")
        keys(
            step,
            "step_id source message",
            f"timestamp observation is_copied_context extra {agents_only}",
        )
        assert step["source"] in ("system", "user", "agent")
        assert isinstance(step["message"], str)
        datetime.fromisoformat(step.get("timestamp", "2000-01-01"))
        keys(step.get("metrics", {}), "", "prompt_tokens completion_tokens")
        for call in step.get("tool_calls", ()):
            keys(call, "tool_call_id function_name arguments", "")
            assert isinstance(call["arguments"], dict)
        keys(observation := step.get("observation", {"results": []}), "results", "")
        ids = [None, *(call["tool_call_id"] for call in step.get("tool_calls", ()))]
        for result in observation["results"]:
            keys(result, "content", "source_call_id")
            assert isinstance(result["content"], str)
            assert result.get("source_call_id") in ids


@needs_samples
@pytest.mark.parametrize(
    ("name", "episodes", "steps", "has_rewards"),
    [
        ("atif_v1.5.json", 1, 2, False),
        ("atif_v1.7.json", 1, 3, False),
        ("openai_function_call.jsonl", 10, 10, False),
        ("openai_tool_calls.jsonl", 2, 26, False),
        ("hackathon_stdout.txt", 3, 60, True),
        ("email_triage_episode_log.json", 1, 5, True),
    ],
)
def test_each_sample_imports_once_and_goes_out_again(
    service, tmp_path, name, episodes, steps, has_rewards
):
    (first, ids), (second, _) = (
        import_episodes(service.store, sources_at([LOGS / name])) for _ in "12"
    )
    assert (first.added, first.steps, first.failed) == (episodes, steps, False)
    assert (second.added, second.steps, second.present) == (0, 0, episodes)
    for episode in map(service.view, ids):
        assert {step.reward is not None for step in episode.steps} == {has_rewards}
        assert service.verify(episode.id).outcome == "skipped"
        check_atif(json.loads(atif_text(episode)))
    elsewhere = Store(f"sqlite:///{tmp_path}/elsewhere.db")
    assert load(elsewhere, "".join(export_episodes(service.store, ids)))[1] == list(
        map(service.view, ids)
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-8-sig"])
def test_hackathon_output_as_it_really_comes(store, encoding):
    report, (episode, again) = load(
        store, (OUTPUT * 2).replace("\n", "\r\n").encode(encoding), "a.txt"
    )
    assert (report.added, episode.scenario.task_id) == (2, "two words")
    assert [(step.action, step.reward, step.has_mistake) for step in episode.steps] == [
        ({"text": "say(a reward=1 done=true b)"}, -0.5, True),
        (tool_call("go", {"to": 1}), 1.0, False),
    ]
    assert (again.result.score, again.result.success) == (None, True)


@pytest.mark.parametrize(("cut", "line"), [(8, 12), (60, 11), (49, 11), (115, 11)])
def test_cut_off_output_gives_its_whole_episodes_and_names_the_line(store, cut, line):
    report, _ = load(store, (OUTPUT * 2)[:-cut], "a.txt")
    assert (report.added, report.failed) == (1, True)
    assert f"line {line}" in str(*report.skipped.values())


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_a_cut_off_json_file_does_too(store, name):
    chats = [json.dumps({"messages": [{"role": "assistant", "content": text}]}) for text in "abc"]
    text = "\n".join(chats) if name == "a.jsonl" else "[" + ",\n".join(chats)
    report, _ = load(store, text[:-9], name)
    assert (report.added, report.failed) == (2, True)
    assert "line 3" in str(*report.skipped.values())


def test_results_go_to_their_calls_and_twice_encoded_arguments_are_read(store):
    def calling(call_id, arguments):
        return {
            "id": call_id,
            "type": "function",
            "function": {"name": "f", "arguments": arguments},
        }

    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]},
        {
            "role": "assistant",
            "tool_calls": [calling("a", json.dumps('{"x": 1}')), calling("b", "{oops")],
        },
        {"role": "tool", "tool_call_id": "b", "content": "second"},
        {"role": "tool", "tool_call_id": "a", "content": "first"},
    ]
    (episode,) = load(store, json.dumps({"messages": messages}))[1]
    assert episode.first_observation["messages"][0]["text"] == "Hi\n[image_url]"
    assert [(step.action["arguments"], step.observation["result"]) for step in episode.steps] == [
        ({"x": 1}, "first"),
        ("{oops", "second"),
    ]


def test_results_written_by_openenv_itself(store, tmp_path):
    from openenv.core.harness.collect import EpisodeRecord, RolloutSerializer

    result = {"data": {"sum": 3}, "done": False, "metadata": {}, "error": None}
    trace = [
        {"tool_name": "add", "arguments": {"a": 1}, "result": result | {"error": "Give b."}},
        {"tool_name": "add", "arguments": {"a": 1, "b": 2}, "result": result},
    ]
    record = EpisodeRecord(
        "e1", [{"role": "user", "content": "Add."}], 0.5, True, trace, {}, {}, {}
    )
    RolloutSerializer(tmp_path).write_episode(record)
    (episode,) = load(store, (tmp_path / "results.jsonl").read_bytes())[1]
    assert [(step.reward, step.has_mistake) for step in episode.steps] == [
        (None, True),
        (0.5, False),
    ]
    assert episode.steps[1].observation == {"result": {"sum": 3}}


@pytest.mark.parametrize("env", ["email", "calendar"])
def test_our_own_logs_come_back_with_their_rewards(service, env):
    episode = played(service, env)
    logs = atif_text(episode), json.dumps(episode_log(episode)), "\n".join(hackathon_lines(episode))
    for text in logs:
        (back,) = load(service.store, text)[1]
        rewards = [step.reward for step in episode.steps]
        assert [step.reward for step in back.steps] == pytest.approx(rewards, abs=0.0051)
        assert back.result.success == episode.result.success


def test_atif_follows_its_rules_for_broken_calls_forks_and_empty_episodes(service):
    episode = service.start("calendar", {"player": "llm:m"}, "agent")
    check_atif(json.loads(atif_text(service.view(episode.id))))
    by = Attribution(reasoning="Hm.", usage={"prompt_tokens": 7, "other": 1})
    service.step(episode.id, tool_call("list_events", "{broken"), by=by)
    trajectory = json.loads(
        atif_text(service.view(service.fork(episode.id, 1, "Ana", "python").id))
    )
    check_atif(trajectory)
    assert trajectory["steps"][-1]["is_copied_context"]
    assert trajectory["final_metrics"]["total_prompt_tokens"] == 7


KEYS = re.findall(
    r"\w+",
    "messages role content tool_calls function function_call name arguments id tool_call_id steps "
    "agent source message observation results extra reward components value score timestamp "
    "metrics tool_trace result error episode_history agent_action correct_action email type text",
)
WORDS = ["assistant", "agent", "tool", "", "\ud83d", "0001-01-01T00:00+05:00", "{}"]
junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)
entries = st.lists(st.dictionaries(st.sampled_from(KEYS), junk, max_size=8), max_size=3)


@given(st.sampled_from(["messages", "steps", "tool_trace", "episode_history"]), entries, junk)
def test_no_log_crashes_the_import_or_its_views(store, key, listed, other):
    speaking = [{"role": "assistant", "source": "agent", **entry} for entry in listed]
    log = {"agent": {}, "reward": other, "task": other, "extra": other, key: speaking + listed}
    report, episodes = load(store, json.dumps(log))
    assert len(episodes) + report.skipped_count == 1
    for episode in episodes:
        offline_page(episode).encode()
        check_atif(json.loads(atif_text(episode)))


@given(st.lists(st.sampled_from(OUTPUT.replace("=", "= ").split(" ")), max_size=40), st.data())
def test_no_text_crashes_the_hackathon_reader(store, words, data):
    at = data.draw(st.integers(0, len(OUTPUT)))
    report, episodes = load(
        store, OUTPUT[:at] + " ".join(words).replace("= ", "=") + OUTPUT[at:], "a.log"
    )
    assert episodes or report.skipped


def test_tables_and_frames_are_tidy_and_leave_missing_rewards_missing(
    service, playthrough, tmp_path
):
    episode = played(service, "email")
    service.step(service.start("email", {}, "python").id, ANSWER)
    load(
        service.store,
        json.dumps({"model": "=m", "messages": [{"role": "assistant", "content": "Hi"}]}),
    )
    export = ("export", "episodes", "--format")
    playthrough(*export, "csv", "-o", "steps.csv")
    playthrough(*export, "parquet", "--table", "components", "-o", "parts.parquet")
    steps, parts = pd.read_csv(tmp_path / "steps.csv"), pd.read_parquet(tmp_path / "parts.parquet")
    assert (len(steps), steps["player"].iloc[-1], steps["reward"].isna().sum()) == (7, "'=m", 1)
    sums = parts.groupby(["episode_id", "step"], sort=False)["value"].sum()
    assert list(sums) == pytest.approx(list(steps["reward"].dropna()))

    frames = envcore.frames(env="email")
    assert list(frames.episodes["score"]) == [episode.result.score]
    assert list(frames.steps["action"]) == [step.action for step in episode.steps]
    assert frames.components["value"].sum() == pytest.approx(episode.total_reward)
    assert list(envcore.frames(player="nobody").steps.columns) == list(frames.steps.columns)

    assert "give -o a folder" in playthrough(*export, "atif", "-o", "one.json").stderr
    playthrough(*export, "atif", "-o", "all")
    assert len(list((tmp_path / "all").glob("*.json"))) == 3
