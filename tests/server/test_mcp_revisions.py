import json
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

from envcore.core.episode import now
from envcore.store.store import Store
from envcore.store.tables import sessions
from tests.servers import PLAYTHROUGH, Server

NEWEST = "2026-07-28"
SECOND_SDK = Path(sys.prefix) / "mcp2"
META = "io.modelcontextprotocol/"


def post(http, method, params=None, headers=None, path="/mcp"):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return http.post(path, json=message, headers=headers)


def stateless(http, method, version=NEWEST, headers=None, **params):
    meta = {f"{META}protocolVersion": version, f"{META}clientCapabilities": {}}
    usual = {"MCP-Protocol-Version": version, "Mcp-Method": method}
    return post(http, method, {**params, "_meta": meta}, usual | (headers or {}))


@pytest.mark.skipif(
    not (SECOND_SDK.is_dir() or os.environ.get("CI")), reason="See .ci/run for MCP's second SDK."
)
def test_the_second_sdks_clients_play_the_newest_revision_with_no_cross_talk(api_server):
    script, url = Path(__file__).with_name("mcp2_client.py"), f"{api_server.url}/mcp?task_id=1"
    done = subprocess.run(
        [sys.executable, script, url, *PLAYTHROUGH, "mcp", "--env", "email", "--task", "1"],
        input=json.dumps(dict(os.environ)),
        env=os.environ | {"PYTHONPATH": str(SECOND_SDK)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    played = json.loads(done.stdout)
    for client in played:
        assert (client["version"], client["done"]) == (NEWEST, [False, False, True])
        assert client["read_only"][:2] == ["get_briefing", "lookup_order"]
    assert len({episode for client in played for episode in client["episodes"]}) == len(played) == 7


def test_a_version_or_a_header_that_cannot_be_served_is_a_400(http):
    def outcome(reply):
        return reply.status_code, reply.json().get("error", {}).get("code")

    unknown = post(http, "tools/list", headers={"MCP-Protocol-Version": "1999-01-01"})
    assert outcome(unknown) == outcome(stateless(http, "tools/list", "2099-01-01")) == (400, -32022)
    assert unknown.json()["error"]["data"]["supported"][:2] == [NEWEST, "2025-11-25"]
    assert outcome(post(http, "ping", headers={"MCP-Protocol-Version": "2025-06-18"})) == (
        200,
        None,
    )
    assert outcome(post(http, "ping", headers={"MCP-Protocol-Version": NEWEST})) == (400, -32602)
    assert outcome(stateless(http, "tools/list", headers={"Mcp-Method": "ping"})) == (400, -32020)
    assert outcome(stateless(http, "tools/call", name="get_briefing")) == (400, -32020)
    assert outcome(stateless(http, "initialize")) == (404, -32601)
    encoded = {"Mcp-Name": "=?base64?Z2V0X2JyaWVmaW5n?="}
    briefed = stateless(http, "tools/call", headers=encoded, name="get_briefing")
    assert (outcome(briefed), "mcp-session-id" in briefed.headers) == ((200, None), False)


@pytest.mark.parametrize("env", ["calendar", "office"])
def test_annotations_say_which_tools_only_read_and_which_may_destroy(http, env):
    listed = post(http, "tools/list", path=f"/envs/{env}/mcp").json()["result"]["tools"]
    hints = {
        tool["name"]: (tool["annotations"]["readOnlyHint"], tool["annotations"]["destructiveHint"])
        for tool in listed
    }
    assert hints["get_briefing"] == hints["list_events"] == hints["query_free"] == (True, False)
    assert hints["create_event"] == hints["start_episode"] == (False, False)
    harmful = {"delete_event", "patch_event", "clear_calendar", "send_mail", "issue_refund"}
    assert {hints[name] for name in harmful & hints.keys()} == {(False, True)}


def test_a_session_expires_after_a_day_without_use_and_its_episode_stays(tmp_path):
    with Server(tmp_path) as server, server.client() as http:
        store = Store(server.db)

        def open_session():
            return {"Mcp-Session-Id": post(http, "initialize", {}).headers["mcp-session-id"]}

        def wait(hours):
            with store.database.writing() as connection:
                for name, used_at in connection.execute(
                    sa.select(*sessions.c["id", "used_at"])
                ).all():
                    earlier = used_at - timedelta(hours=hours)
                    connection.execute(sessions.update().filter_by(id=name).values(used_at=earlier))

        used, idle, briefing = open_session(), open_session(), {"name": "get_briefing"}
        episode_id = post(http, "tools/call", briefing, idle).json()["result"]["data"]["episode_id"]
        for _ in range(2):
            wait(13)
            assert post(http, "tools/call", briefing, used).status_code == 200
        assert post(http, "tools/call", briefing, idle).status_code == 404
        open_session()
        with store.database.reading() as connection:
            kept = connection.scalars(sa.select(sessions.c.used_at)).all()
        assert [now() - moment < timedelta(hours=1) for moment in kept] == [True, True]
        assert store.episodes.get(episode_id).is_open
