"""OpenEnv's and MCP's own clients against a real server."""

import asyncio
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import envcore
from envcore import registry
from envcore.core.tools import tool_call
from envcore.evaluation.agents.autoplay import dry_run
from envcore.store.store import Store
from tests.servers import PLAYTHROUGH, Server, dashboard
from tests.support import ANSWER, ROOT, gold_for

GAMES = {"email": {"task_id": 3, "seed": 5}, "calendar": {"task_id": "cascade", "seed": 5}}
both = pytest.mark.parametrize("name", GAMES)


def best_play(name):
    """The oracle's episode, and its actions as tool calls."""
    env, options = registry.environment(name), GAMES[name]
    task = env.task(options["task_id"])
    episode = dry_run(
        "oracle", env.scenario(task, options["seed"], env.options(), None), env.rules(task)
    )
    return episode, [env.as_tool_call(step.action) for step in episode.steps]


def socket_to(server, path="/ws", **options):
    return connect(server.url.replace("http", "ws") + path, **options)


def send(socket, kind, data=None):
    socket.send(json.dumps({"type": kind, "data": data}))
    return json.loads(socket.recv(60))["data"]


def rpc(http, method, params=None, path="/mcp", **options):
    return http.post(
        path, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, **options
    )


@asynccontextmanager
async def mcp_session(transport):
    async with transport as (read, write, *_), ClientSession(read, write) as session:
        await session.initialize()
        yield session


def play_over_mcp(transport, calls):
    async def play():
        async with mcp_session(transport) as session:
            names = [tool.name for tool in (await session.list_tools()).tools]
            assert {"get_briefing", "start_episode", calls[0][0]} <= set(names)
            briefing = (await session.call_tool("get_briefing")).structuredContent
            results = [await session.call_tool(*call) for call in calls]
            assert not any(result.isError for result in results)
            late = await session.call_tool(*calls[0])
            assert (late.isError, "start_episode" in late.content[0].text) == (True, True)
            another = (await session.call_tool("start_episode")).structuredContent
            assert (another["done"], another["episode_id"] == briefing["episode_id"]) == (
                False,
                False,
            )
            return [json.loads(result.content[0].text) for result in results]

    # In a thread of its own: the browser tests may have left this one an event loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, play()).result()


@both
def test_every_way_in_gives_the_same_rewards_and_digests(name, api_server, http, monkeypatch):
    expected, calls = best_play(name)
    options, base, played = GAMES[name], f"/envs/{name}", {}
    actions = [step.action for step in expected.steps]

    monkeypatch.setenv("PLAYTHROUGH_DB", api_server.db)
    env = envcore.make(name, store=True)
    env.reset(**options)
    played["python"] = [vars(env.step(action)) for action in actions]
    http.post(f"{base}/reset", json=options)
    played["http"] = [http.post(f"{base}/step", json=action).json() for action in actions]
    with socket_to(api_server, f"{base}/ws") as socket:
        send(socket, "reset", options)
        replies = [send(socket, "step", action) for action in actions]
        played["websocket"] = [
            {**reply, **reply["metadata"], "info": reply["metadata"]} for reply in replies
        ]
    query = f"task_id={options['task_id']}&seed={options['seed']}"
    played["mcp"] = play_over_mcp(
        streamable_http_client(f"{api_server.url}{base}/mcp?{query}"), calls
    )
    flags = [
        "mcp",
        "--env",
        name,
        "--task",
        str(options["task_id"]),
        "--seed",
        str(options["seed"]),
    ]
    command = StdioServerParameters(
        command=PLAYTHROUGH[0], args=[*PLAYTHROUGH[1:], *flags], env=dict(os.environ)
    )
    played["stdio"] = play_over_mcp(stdio_client(command, errlog=subprocess.DEVNULL), calls)

    for way, replies in played.items():
        assert [reply["reward"] for reply in replies] == [step.reward for step in expected.steps], (
            way
        )
        assert replies[-1]["info"]["score"] == expected.result.score, way
        assert replies[-1]["info"]["components"], way
        stored = Store().episodes.get(replies[-1]["episode_id"])
        assert [step.digest for step in stored.steps] == [step.digest for step in expected.steps], (
            way
        )


@both
def test_openenvs_clients_finish_an_episode(name, api_server):
    from openenv.core.generic_client import GenericEnvClient
    from openenv.core.mcp_client import MCPToolClient

    expected, calls = best_play(name)
    url = f"{api_server.url}/envs/{name}"
    with GenericEnvClient(base_url=url).sync() as client:
        assert client.step({"type": "list_tools"}).observation["tools"]
        client.reset(**GAMES[name], episode_id=f"generic-{name}")
        results = [client.step(step.action) for step in expected.steps]
        assert (results[-1].done, results[-1].metadata["score"]) == (True, expected.result.score)
        assert (
            client.state().items()
            >= {"episode_id": f"generic-{name}", "step_count": len(calls)}.items()
        )

    with MCPToolClient(base_url=url).sync() as client:
        assert calls[0][0] in [tool.name for tool in client.list_tools()]
        client.reset(**GAMES[name])
        results = [client.call_tool(tool, **arguments) for tool, arguments in calls]
        assert (results[-1]["info"]["score"], client.state().step_count) == (
            expected.result.score,
            len(calls),
        )


def test_openenvs_validator_passes_the_manifest_and_the_dashboards_port(tmp_path):
    from openenv.cli.__main__ import app
    from typer.testing import CliRunner

    def validate(*arguments):
        result = CliRunner().invoke(app, ["validate", *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return result.stdout

    assert "PASS" in validate(ROOT, "--level", "static", "--skip-build")
    with dashboard(tmp_path) as server:
        for prefix in ("", "/envs/calendar"):
            assert json.loads(validate("--url", server.url + prefix, "--json"))["passed"]
        with socket_to(server) as socket:
            assert send(socket, "reset")["reward"] is None


def test_hundreds_of_sockets_play_at_once_with_no_cross_talk(api_server):
    with ExitStack() as stack, ThreadPoolExecutor(64) as pool:
        sockets = [stack.enter_context(socket_to(api_server)) for _ in range(256)]
        replies = list(
            pool.map(lambda seed: send(sockets[seed], "reset", {"seed": seed}), range(256))
        )
        ids = [reply["metadata"]["episode_id"] for reply in replies]
        for _ in range(5):
            actions = [gold_for(reply["observation"]) for reply in replies]
            replies = list(pool.map(send, sockets, ["step"] * 256, actions))
    assert [reply["metadata"]["episode_id"] for reply in replies] == ids
    assert (len(set(ids)), {reply["metadata"]["score"] for reply in replies}) == (256, {0.85})


def test_after_a_dropped_socket_a_step_fails_loudly_and_the_episode_resumes_by_id(tmp_path):
    with Server(tmp_path) as server, server.client() as http:
        session = {"Mcp-Session-Id": rpc(http, "initialize", {}).headers["Mcp-Session-Id"]}
        triage = {"name": "triage_email", "arguments": ANSWER}
        rpc(http, "tools/call", triage, headers=session)
        with socket_to(server) as socket:
            episode_id = send(socket, "reset")["metadata"]["episode_id"]
            last = send(socket, "step", ANSWER)
            server.kill()
        server.start()
        with socket_to(server) as socket:
            assert "no episode" in send(socket, "step", ANSWER)["message"]
            assert send(socket, "reset", {"episode_id": episode_id}) == last
            assert send(socket, "step", {**ANSWER, "step": 0}) == last
            send(socket, "step", ANSWER)
        with socket_to(server, f"/ws?episode_id={episode_id}") as socket:
            assert send(socket, "state")["step_count"] == 2
        with socket_to(server, "/ws?episode_id=unknown") as socket:
            assert json.loads(socket.recv(60))["data"]["code"] == "SESSION_ERROR"
        second = rpc(http, "tools/call", triage, headers=session).json()["result"]["data"]
        assert second["observation"]["step_count"] == 2


def test_bad_frames_get_an_error_and_keep_the_socket(api_server):
    frames = {
        "{": "INVALID_JSON",
        "[]": "VALIDATION_ERROR",
        '{"type": "dance"}': "UNKNOWN_TYPE",
        '{"type": "step", "data": {"category": "\\ud83d"}}': "VALIDATION_ERROR",
        '{"type": "reset", "data": {"seed": -1}}': "VALIDATION_ERROR",
    }
    with socket_to(api_server) as socket:
        send(socket, "reset")
        for frame, code in frames.items():
            socket.send(frame)
            assert json.loads(socket.recv(60))["data"]["code"] == code
        assert (
            send(socket, "step", tool_call("triage_email", ANSWER))["observation"]["step_count"]
            == 1
        )
        assert send(socket, "mcp", {"id": 1, "method": "ping"})["result"] == {}
        with pytest.raises(ConnectionClosed):
            send(socket, "close")
    with pytest.raises(InvalidStatus), socket_to(api_server, origin="http://other.example"):
        pass


def test_mcp_keeps_to_the_protocol(http):
    path = "/envs/calendar/mcp"
    opened = rpc(http, "initialize", {"protocolVersion": "2025-06-18"}, path)
    assert opened.json()["result"]["protocolVersion"] == "2025-06-18"
    http.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
    assert (
        http.post(path, json={"jsonrpc": "2.0", "method": "notifications/initialized"}).status_code
        == 202
    )
    assert http.get(path).status_code == 405
    assert rpc(http, "resources/list", path=path).json()["error"]["code"] == -32601
    assert http.post(path, content="{").json()["error"]["code"] == -32700
    failed = rpc(http, "tools/call", {"name": "get_event"}, path).json()["result"]
    assert (failed["isError"], failed["data"]["reward"]) == (True, -0.06)
    state = http.get(
        "/envs/calendar/state", params={"episode_id": failed["data"]["episode_id"]}
    ).json()
    assert (state["task_id"], state["step_count"]) == ("sandbox", 1)
    assert http.delete(path).status_code == 204
    assert rpc(http, "ping", path=path).status_code == 404
    assert "task_id" in rpc(http, "initialize", {}, f"{path}?task_id=9").json()["error"]["message"]


def test_the_task_api_lists_options_that_reset_takes(http):
    assert http.get("/list_environments").json() == ["email", "calendar", "office"]
    assert [split["type"] for split in http.get("/calendar/splits").json()] == [
        "train",
        "validation",
        "test",
    ]
    count = http.post("/envs/calendar/calendar/num_tasks", json={"split": "test"}).json()[
        "num_tasks"
    ]
    tasks = http.post("/calendar/tasks", json={"split": "test"}).json()["tasks"]
    some = http.post("/calendar/task_range", json={"split": "test", "start": 14, "stop": 16}).json()
    task = http.post("/calendar/task", json={"split": "test", "index": 15}).json()["task"]
    assert (len(tasks), some["tasks"], task) == (count, tasks[14:16], tasks[15])
    assert http.post("/envs/calendar/reset", json=task).json()["state"].items() >= task.items()
    assert http.post("/email/task", json={"split": "test", "index": 10**6}).status_code == 400


def test_a_message_may_begin_with_a_byte_order_mark(api_server):
    with socket_to(api_server) as socket:
        socket.send("\ufeff" + json.dumps({"type": "reset"}))
        assert json.loads(socket.recv(30))["type"] == "observation"
