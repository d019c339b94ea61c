"""A demo's guests behind one address, on a real server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx
import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from websockets.sync.client import connect

from envcore.runtime.access import Caller
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.servers import PLAYTHROUGH, Server
from tests.support import ANSWER, on_both_databases

COOKIE, KEY = "playthrough_guest", "X-Guest-Key"
PAGE = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
_addresses = (f"192.0.2.{number}" for number in count(1))


def demo_server(folder, **env):
    return Server(folder, (*PLAYTHROUGH, "api", "--demo", "--port"), **env)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with demo_server(tmp_path_factory.mktemp("demo")) as server:
        yield server


@pytest.fixture
def room(demo):
    """One address, as a proxy reports it, that no other test has used."""
    with demo.client(headers={"X-Forwarded-For": next(_addresses)}) as http:
        yield http


def new_cookie(http):
    """As a header to send. The client itself does not keep it."""
    value = http.get("/", headers=PAGE).cookies[COOKIE]
    http.cookies.clear()
    return {"Cookie": f"{COOKIE}={value}"}


def start(http, headers=None):
    return http.post("/reset", headers=headers).raise_for_status().json()["episode_id"]


def step(http, episode_id, headers=None):
    return http.post("/step", json={**ANSWER, "episode_id": episode_id}, headers=headers)


def run(coroutine):
    """In a thread of its own: the browser tests may have left this one an event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def test_each_guest_has_their_own_episode_and_no_way_into_anothers(room):
    guests = [{KEY: "ana"}, {KEY: "bo"}, {}, new_cookie(room), new_cookie(room)]
    episodes = [start(room, guest) for guest in guests]
    for guest, own in zip(guests, episodes, strict=True):
        assert room.post("/step", json=ANSWER, headers=guest).json()["episode_id"] == own
        for other in set(episodes) - {own}:
            assert step(room, other, guest).status_code == 403
            assert room.get(f"/state?episode_id={other}", headers=guest).status_code == 403


def test_a_program_without_a_key_is_one_guest_on_all_its_connections(demo):
    with demo.client() as with_a_cookie_jar, demo.client() as other:
        with_a_cookie_jar.get("/")
        episode_id = start(with_a_cookie_jar)
        assert other.post("/step", json=ANSWER).json()["episode_id"] == episode_id
        # A proxy's own token says nothing about who is calling.
        assert step(other, episode_id, {"Authorization": "Bearer proxy"}).status_code == 200
        assert not with_a_cookie_jar.cookies


@pytest.mark.parametrize(
    ("headers", "keeps_cookies"),
    [({"Accept": "text/html, image/gif, image/jpeg, */*; q=.2"}, True), (PAGE, False)],
    ids=["as Java sends", "copied from a browser"],
)
def test_a_program_that_accepts_html_stays_one_guest(room, headers, keeps_cookies):
    episode_id = start(room, headers)
    for method, path, body in (("GET", "/state", None), ("POST", "/step", ANSWER)):
        reply = room.request(method, path, json=body, headers=headers)
        assert reply.json().get("episode_id") == episode_id
        if not keeps_cookies:
            room.cookies.clear()


def test_a_key_counts_whatever_cookie_comes_with_it(room):
    key = {KEY: "with a jar"}
    episode_id = start(room, key)
    for cookie in (new_cookie(room), {"Cookie": f"{COOKIE}=old.store"}):
        assert step(room, episode_id, key | cookie).status_code == 200
    assert "Set-Cookie" not in room.get("/", headers=PAGE | key).headers


def test_one_guest_at_their_limit_does_not_hold_up_the_next(room):
    for guest, is_told_of_keys in (({KEY: "busy"}, False), ({}, True)):
        replies = [room.post("/reset", headers=guest) for _ in range(21)]
        assert [reply.status_code for reply in replies] == [200] * 20 + [429]
        assert (KEY in replies[-1].text) == is_told_of_keys
    assert room.post("/reset", headers={KEY: "next"}).status_code == 200


def test_a_cookie_or_a_key_outlasts_a_restart_and_a_change_of_address(tmp_path):
    with demo_server(tmp_path) as server, server.client() as http:
        guests = [{KEY: "a key of my own"}, new_cookie(http)]
        episodes = [start(http, guest) for guest in guests]
        server.kill()
        server.start()
        for guest, episode_id in zip(guests, episodes, strict=True):
            moved = {**guest, "X-Forwarded-For": "198.51.100.1"}
            assert step(http, episode_id, moved).status_code == 200
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("server.db*"))
    assert b"a key of my own" not in stored
    assert guests[1]["Cookie"].partition("=")[2].partition(".")[0].encode() not in stored


@on_both_databases
def test_guests_keep_their_episodes_in_a_store_that_was_moved(
    database_url, postgres, playthrough, tmp_path
):
    with demo_server(tmp_path, PLAYTHROUGH_DB=database_url) as server, server.client() as http:
        guests = [{KEY: "ana"}, new_cookie(http)]
        episodes = [start(http, guest) for guest in guests]
    is_sqlite = database_url.startswith("sqlite")
    moved = postgres.new_database("template0") if is_sqlite else f"sqlite:///{tmp_path}/moved.db"
    assert "2 episodes" in playthrough("store", "move", moved).stdout
    with demo_server(tmp_path, PLAYTHROUGH_DB=moved) as server, server.client() as http:
        statuses = [[step(http, key, guest).status_code for key in episodes] for guest in guests]
    assert statuses == [[200, 403], [403, 200]]


@pytest.mark.parametrize("change", ["id", "signature", "unsigned", "empty", "not ascii"])
def test_a_cookie_that_this_store_did_not_sign_is_a_new_guest(room, change):
    cookie = new_cookie(room)
    others = [start(room, cookie), start(room)]
    browser_id, _, signature = cookie["Cookie"].partition("=")[2].partition(".")
    changed = {
        "id": f"x{browser_id}.{signature}",
        "signature": f"{browser_id}.{signature[::-1]}",
        "unsigned": browser_id,
        "empty": "",
        "not ascii": "é.é",
    }[change]
    bad = {"Cookie": f"{COOKIE}={changed}".encode()}
    assert [step(room, other, bad).status_code for other in others] == [403, 403]
    episode_id = start(room, bad)
    # With the cookie that came in its place.
    assert room.post("/step", json=ANSWER).json()["episode_id"] == episode_id


def test_a_tab_that_reconnects_with_a_bad_cookie_is_given_a_good_one(demo, room):
    url = f"ws://127.0.0.1:{demo.port}/ws"
    with connect(url, additional_headers={"Cookie": f"{COOKIE}=old.store"}) as socket:
        cookie = {"Cookie": socket.response.headers["Set-Cookie"].partition(";")[0]}
        socket.send('{"type": "reset", "data": {"episode_id": "reconnected"}}')
        socket.recv(60)
    assert step(room, "reconnected", cookie).status_code == 200


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({}, {"SameSite=Lax"}),
        ({"X-Forwarded-Proto": "https"}, {"SameSite=None", "Secure", "Partitioned"}),
    ],
)
def test_the_cookie_is_kept_from_scripts_and_from_caches(room, headers, expected):
    reply = room.get("/", headers=PAGE | headers)
    attributes = set(reply.headers["Set-Cookie"].split("; ")[1:])
    assert attributes == {"HttpOnly", "Path=/", "Max-Age=7776000", *expected}
    assert reply.headers["Cache-Control"] == "no-store"


def test_only_a_demo_sets_the_cookie(http):
    assert "Set-Cookie" not in http.get("/", headers=PAGE).headers


def test_openenvs_client_gives_its_key_in_a_header_or_in_the_url(demo):
    from openenv.core.generic_client import GenericEnvClient

    def url_with(key):
        return demo.url.replace("://", f"://guest-key:{key}@")

    with GenericEnvClient(base_url=demo.url, headers={KEY: "cy"}).sync() as client:
        client.reset(episode_id="cys")
        client.step(ANSWER)
    with (
        GenericEnvClient(base_url=url_with("di")).sync() as client,
        pytest.raises(RuntimeError, match="someone else's"),
    ):
        client.reset(episode_id="cys")
    with GenericEnvClient(base_url=url_with("cy")).sync() as client:
        assert client.reset(episode_id="cys").observation["step_count"] == 1


def test_mcps_client_plays_under_its_key(demo):
    async def play():
        async with (
            httpx.AsyncClient(headers={KEY: "ed"}) as http,
            streamable_http_client(f"{demo.url}/mcp", http_client=http) as (read, write, session),
            ClientSession(read, write) as mcp,
        ):
            await mcp.initialize()
            played = (await mcp.call_tool("triage_email", ANSWER)).structuredContent
            other = {KEY: "flo", "Mcp-Session-Id": session()}
            taken = await http.post(
                f"{demo.url}/mcp", json={"id": 1, "method": "ping"}, headers=other
            )
            return played["episode_id"], taken.status_code

    episode_id, status = run(play())
    with demo.client() as http:
        assert [step(http, episode_id, {KEY: k}).status_code for k in ("ed", "flo")] == [200, 403]
    assert status == 404


def test_stock_clients_without_a_key_each_play_their_own_episode(demo):
    from openenv.core.generic_client import GenericEnvClient

    with (
        GenericEnvClient(base_url=demo.url).sync() as first,
        GenericEnvClient(base_url=demo.url).sync() as second,
    ):
        first.reset(episode_id="keyless")
        second.reset()
        counts = [c.step(ANSWER).observation["step_count"] for c in (first, second, first)]
    assert counts == [1, 1, 2]
    with GenericEnvClient(base_url=demo.url).sync() as later:
        assert later.reset(episode_id="keyless").observation["step_count"] == 2

    async def play_twice():
        async with (
            streamable_http_client(f"{demo.url}/mcp") as (read, write, _),
            ClientSession(read, write) as mcp,
        ):
            await mcp.initialize()
            replies = [await mcp.call_tool("triage_email", ANSWER) for _ in range(2)]
            return [reply.structuredContent["observation"]["step_count"] for reply in replies]

    assert [run(play_twice()) for _ in range(2)] == [[1, 2], [1, 2]]


def test_an_episode_by_a_guest_of_the_first_release_still_opens(demo, room):
    service = EpisodeService(Store(demo.db)).acting_for(Caller("guest:0123456789abcdef", "guest"))
    ended = service.stop(service.start("email", {}, "http").id)
    assert room.get(f"/episode_log?episode_id={ended.id}").status_code == 200
