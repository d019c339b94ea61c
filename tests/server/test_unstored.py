"""Rollouts over WebSocket that are not stored."""

import json

import pytest
from starlette.testclient import TestClient

from envcore.server.application import create_standalone_api
from tests.support import ANSWER


@pytest.fixture
def http(service):
    return TestClient(create_standalone_api(service), "http://localhost", client=("127.0.0.1", 1))


@pytest.fixture
def send(http):
    with http.websocket_connect("ws://localhost/ws") as socket:

        def send(kind, **data):
            socket.send_text(json.dumps({"type": kind, "data": data}))
            return socket.receive_json()["data"]

        yield send


def rollout(send, **options):
    replies = [send("reset", seed=7, **options)]
    while not replies[-1]["done"]:
        replies.append(send("step", **ANSWER))
    return replies


def test_it_plays_as_a_stored_one_does_and_leaves_nothing(send, store):
    unstored = rollout(send, store=False, episode_id="one")
    assert send("state")["step_count"] == 5
    assert store.listings.count() == 0
    assert [reply["metadata"].pop("stored") for reply in unstored] == [False] * 6
    assert unstored == rollout(send, episode_id="one")
    assert store.listings.ids() == ["one"]


@pytest.mark.parametrize("steps", [2, 5])
def test_it_can_be_kept_once_it_proves_interesting(send, service, steps):
    episode_id = send("reset", store=False, run_id="sample", tags=["odd"])["metadata"]["episode_id"]
    for _ in range(steps):
        send("step", **ANSWER)
    assert "stored" not in send("reset", episode_id=episode_id, store=True)["metadata"]
    for _ in range(5 - steps):
        send("step", **ANSWER)
    stored = service.store.episodes.get(episode_id)
    assert (stored.status, stored.header.run_id) == ("finished", "sample")
    assert list(service.store.notes.on([episode_id])[episode_id].tags) == ["odd"]
    assert service.verify(episode_id).outcome == "verified"
    assert service.store.results.edition()[1] == 1


def test_a_share_stores_a_sample_and_each_reply_says_which(send, store):
    replies = [send("reset", store=0.5)["metadata"] for _ in range(40)]
    stored = [reply["episode_id"] for reply in replies if "stored" not in reply]
    assert store.listings.ids() == stored
    assert 0 < len(stored) < 40


@pytest.mark.parametrize("value", ["no", 2, -0.1, [True]])
def test_any_other_value_is_refused(send, store, value):
    assert "store should be true, false or a share" in send("reset", store=value)["message"]
    assert store.listings.count() == 0


def test_over_http_it_is_refused_and_not_quietly_stored(http, store):
    reply = http.post("/reset", json={"store": False})
    assert reply.status_code == 422
    assert "WebSocket" in reply.text
    assert store.listings.count() == 0
