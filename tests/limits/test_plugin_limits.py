"""The limits on what a game or a server hands over."""

import json
import random
import threading

import pytest
from websockets.sync.server import serve

from checks.limit_cases.writing import MEGABYTE, game, http_server
from envcore import PlaythroughError, registry
from envcore.core import json_schema
from envcore.core.contract.connection import DisconnectedError
from envcore.envs.openenv.discovery import discover
from envcore.envs.openenv.http_client import HttpClient, LargeReplyError
from envcore.envs.openenv.socket_session import SocketSession
from envcore.evaluation.agents.autoplay import dry_run

FINDINGS = "yield from [Finding(kind='moved', reason='')] * {}"
TOO_DEEP = json.loads("[" * 40 + "]" * 40)


@pytest.fixture
def play(plugins, monkeypatch):
    def play(**parts):
        monkeypatch.chdir(plugins)
        game(**{"steps": 1} | parts)
        env = registry.environment("big")
        task = env.task("default")
        return dry_run("oracle", env.scenario(task, 0, env.options(), None), env.rules(task))

    return play


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"board": "['a' * 2**20] * 17"}, "16 MB of text"),
        ({"board": "[[0] * 600_000] * 2"}, "1,000,000 values"),
        ({"board": "self.visible"}, "32 levels"),
        ({"step": FINDINGS.format(1000)}, "1,000 findings"),
        ({"step": "yield Finding(kind='moved', reason='a' * 17 * 2**20)"}, "16 MB of text"),
        ({"steps": 10_001}, "10,000 steps"),
        ({"actions": 1001}, "1,000 actions"),
    ],
)
def test_a_game_past_a_limit(play, parts, words):
    with pytest.raises(PlaythroughError, match=words):
        play(**parts)


def test_a_game_within_the_limits(play):
    (step,) = play(board="['a' * 2**20] * 2", step=FINDINGS.format(999)).steps
    assert len(step.observation["board"]) == 2
    assert sum(finding.kind == "moved" for finding in step.findings) == 1000


def test_a_schema_that_refers_to_itself_gives_a_small_value():
    fields = {f"f{n}": {"$ref": "#/$defs/A"} for n in range(10)}
    node = {"type": "object", "properties": fields, "required": list(fields)}
    root = node | {"$defs": {"A": node}}
    assert (
        9000 < json.dumps(json_schema.any_value(root, root, random.Random(0))).count(":") < 11_000
    )


@pytest.fixture(params=["long", "deep"])
def large(request):
    return "a" * 16 * MEGABYTE if request.param == "long" else TOO_DEEP


def test_a_large_reply_over_http(large):
    with http_server(large, schema={"title": large}) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(LargeReplyError, match="16 MB"):
            discover(url)
        with pytest.raises(LargeReplyError, match="32 levels"):
            HttpClient("big", url, 20).ask("/reset", {})


def test_a_large_reply_over_a_socket(large):
    def answer(socket):
        for asked in socket:
            is_small = json.loads(asked).get("data") == {"small": True}
            socket.send(json.dumps({"type": "observation", "data": {"a": is_small or large}}))

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        session = SocketSession(
            "big", {"url": f"http://127.0.0.1:{server.socket.getsockname()[1]}"}
        )
        with pytest.raises(LargeReplyError):
            session._reset({})
        assert session._reset({"small": True}) == {"a": True}
        with pytest.raises(DisconnectedError, match="16 MB"):
            session.step(None, None, {}, 0)
        session.end()
