"""A client that has a server to itself is answered directly, and its next episode set up ahead."""

import json
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

import envcore
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.servers import Server, after
from tests.support import ANSWER

# Has the server's output say which way things went, since the replies are the same.
TELLING = """
from envcore.runtime.service import EpisodeService
from envcore.server.sockets import _Conversation
def tell(owner, name):
    method = getattr(owner, name)
    setattr(owner, name, lambda *given: print("took", name, flush=True) or method(*given))
tell(EpisodeService, "start_set_up")
tell(_Conversation, "_reply_to")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lone"), after(TELLING, "api")) as running:
        yield running


@pytest.fixture
def service(server):
    with closing(Store(server.db)) as store:
        yield EpisodeService(store)


@pytest.fixture
def socket(server):
    with socket_to(server) as connected:
        yield connected


def socket_to(server, **options):
    return connect(f"ws://127.0.0.1:{server.port}/ws", **options)


def message(kind, **data):
    return json.dumps({"type": kind, "data": data})


def send(socket, kind, **data):
    socket.send(message(kind, **data))
    return json.loads(socket.recv(60))["data"]


def rollout(socket, **options):
    replies = [send(socket, "reset", **options)]
    while not replies[-1]["done"]:
        replies.append(send(socket, "step", **ANSWER))
    return replies


def times_taken(server, way):
    return server.log.read_text().count(f"took {way}")


def test_episodes_that_were_set_up_ahead_are_like_any_others(server, socket, service):
    options = {"sparse": True, "tags": ["ahead"], "metadata": {"trial": 1}}
    rollout(socket, **options)
    before = [times_taken(server, way) for way in ("start_set_up", "_reply_to")]
    alone, seeds = envcore.make("email"), set()
    for _ in range(6):
        asked_at = datetime.now(UTC)
        first, *steps = rollout(socket, **options)
        stored = service.episode(first["metadata"]["episode_id"])
        seeds.add(seed := stored.scenario.seed)
        assert asked_at <= stored.header.started_at <= stored.steps[0].at
        assert stored.header.metadata == {"trial": 1}
        assert list(service.store.notes.on([stored.id])[stored.id].tags) == ["ahead"]
        assert service.verify(stored.id).outcome == "verified"
        assert first["observation"] == alone.reset(seed=seed, sparse=True).observation
        assert [step["reward"] for step in steps] == [alone.step(ANSWER).reward for _ in steps]
    assert len(seeds) >= 5
    assert times_taken(server, "start_set_up") - before[0] >= 4
    # One may come during a checkpoint. More mean that uvicorn no longer calls our protocol.
    assert times_taken(server, "_reply_to") - before[1] < 6


def test_a_reset_with_other_options_gets_what_it_asked_for(socket, service):
    for trial in (1, 1, 1, True, True, True, 1.0):
        episode_id = rollout(socket, metadata={"trial": trial})[0]["metadata"]["episode_id"]
        assert repr(service.episode(episode_id).header.metadata["trial"]) == repr(trial)
    for _ in range(4):
        assert "seed" in send(socket, "reset", seed=-1)["message"]
    assert [len(rollout(socket, task_id=task)) for task in (1, 1, 1, 2)] == [4, 4, 4, 5]


def test_a_collection_is_played_as_it_is_at_the_reset(server, socket, playthrough, monkeypatch):
    monkeypatch.setenv("PLAYTHROUGH_DB", server.db)
    file, options = server.folder / "mail.csv", {"collection": "ours", "split": "train"}
    for size in (1, 2):
        file.write_text(f"subject,body,split\nNumber {size},Hello,train\n")
        assert playthrough("import", "mail", file, "--name", "ours").returncode == 0
        assert [len(rollout(socket, **options)) - 1 for _ in range(3)] == [size] * 3


def test_messages_that_are_sent_ahead_are_answered_in_their_order(socket):
    for kind, data in [("reset", {}), *[("step", ANSWER), ("state", {})] * 5] * 20:
        socket.send(message(kind, **data))
    replies = [json.loads(socket.recv(60)) for _ in range(220)]
    kinds = ["observation", *["observation", "state"] * 5]
    assert [reply["type"] for reply in replies] == kinds * 20
    counts = [reply["data"].get("observation", reply["data"])["step_count"] for reply in replies]
    assert counts == [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5] * 20


def test_a_message_may_come_in_fragments_or_as_bytes(socket):
    send(socket, "reset")
    step = message("step", **ANSWER)
    for count, sent in enumerate([[step[:9], step[9:]], step.encode(), "\ufeff" + step], 1):
        socket.send(sent)
        assert json.loads(socket.recv(60))["data"]["observation"]["step_count"] == count


def test_a_revoked_token_takes_no_more_steps(server, service):
    headers = {"Authorization": f"Bearer {service.store.users.add('Ana', 'annotator')}"}
    with socket_to(server, additional_headers=headers) as socket:
        episode_ids = [rollout(socket)[0]["metadata"]["episode_id"] for _ in range(3)]
        assert {service.episode(one).header.owner for one in episode_ids} == {"Ana"}
        episode_id = send(socket, "reset")["metadata"]["episode_id"]
        service.store.users.revoke("Ana")
        assert "revoked" in send(socket, "step", **ANSWER)["message"]
        with pytest.raises(ConnectionClosed):
            socket.recv(60)
    assert service.episode(episode_id).steps == ()


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_the_server_goes_to_sleep_when_its_client_pauses(server, socket):
    def is_asleep():
        stat = Path(f"/proc/{server.process.pid}/stat").read_text()
        return stat.rpartition(")")[2].split()[0] == "S"

    for _ in range(20):
        rollout(socket)
    assert any(time.sleep(0.05) or is_asleep() for _ in range(200))
