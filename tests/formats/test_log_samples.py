"""Public logs that their own tools wrote, against the answers that come with them."""

import json
from collections import Counter
from statistics import fmean

import pytest

from envcore.core.conversation import reply
from tests.logs import calls, load
from tests.support import SAMPLES, needs_samples

pytestmark = needs_samples

ANSWERS = SAMPLES / "logs" / "expected.json"
EXPECTED = json.loads(ANSWERS.read_text()) if ANSWERS.exists() else {}


def sample(store, path):
    report, episodes = load(store, (SAMPLES / path).read_bytes(), path.rpartition("/")[2])
    assert not report.skipped
    return report, episodes


@pytest.mark.parametrize("name", EXPECTED)
def test_a_public_log_is_one_run_with_the_known_figures(store, name):
    report, episodes = sample(store, f"logs/{name}")
    rewards = [[s.reward for s in e.steps if s.reward is not None] for e in episodes]
    returns = [sum(paid) for paid in rewards if paid]
    tools = Counter(call[0] for episode in episodes for call in calls(episode))
    assert {
        "episodes": len(episodes),
        "mean": pytest.approx(fmean(returns), abs=0.005) if returns else None,
        "tool_calls": tools.total(),
        "commonest_tool": list(tools.most_common(1)[0]) if tools else None,
    } == EXPECTED[name]
    assert [episode.header.run_id for episode in episodes] == report.runs * len(episodes)
    assert len(returns) in (0, len(episodes))


def test_sharegpt_keeps_its_call(store):
    _, (episode,) = sample(store, "reported/sharegpt.json")
    assert calls(episode) == [("create_event", {"at": "15:00"}, "ok")]
    assert episode.steps[-1].action == reply("Booked.")


def test_content_blocks_keep_call_reasoning_and_result(store):
    _, (episode,) = sample(store, "reported/content-blocks.jsonl")
    assert calls(episode) == [("create_event", {"at": "15:00"}, "stored as ev7")]
    assert episode.steps[0].by.reasoning
    assert (episode.steps[-1].action, episode.steps[-1].reward) == (reply("Booked."), 1)


def test_a_gzipped_chat_is_one_episode(store):
    report, _ = sample(store, "reported/chat.jsonl.gz")
    assert report.added == 1
