"""Every route and every page, against every role and against nobody."""

import json
from contextlib import suppress
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from streamlit.web.server.starlette.starlette_routes import BASE_ROUTE_UPLOAD_FILE
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from envcore.envs.email.builtin import built_in_mail
from envcore.runtime.access import Caller
from envcore.runtime.service import EpisodeService
from envcore.server.application import create_api
from envcore.store.store import Store
from tests.annotation.mail import mail_project
from tests.browser.actions import button, choose, decide, expect_step, in_url
from tests.chromium import LAPTOP
from tests.servers import PLAYTHROUGH, Server
from tests.support import ANSWER, take_steps

ROLES = ("admin", "annotator", "viewer")
ALL, PLAYERS, ADMIN = {*ROLES, "guest"}, {"admin", "annotator", "guest"}, {"admin"}
SECRET = "Mail 0."


def team_server(tmp_path_factory, flag):
    server = Server(tmp_path_factory.mktemp("team"), (*PLAYTHROUGH, flag, "--port"))
    service = EpisodeService(Store(server.db))
    project = mail_project(service.store, 5, is_open=True)
    other = service.acting_for(Caller("Other", "admin"))
    episodes = {
        "open": other.start("email", {}, "dashboard").id,
        "ended": take_steps(other, other.start("email", {}, "agent").id, "oracle", 0).id,
        "private": other.stop(other.start("email", {"collection": "mine"}, "agent").id).id,
        "label": other.stop(other.start("calendar", {}, "label").id).id,
    }
    tokens = {role: service.store.users.add(role.capitalize(), role) for role in ROLES}
    with server:
        yield SimpleNamespace(
            server=server, service=service, project=project, tokens=tokens, **episodes
        )


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    yield from team_server(tmp_path_factory, "--sign-in")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    yield from team_server(tmp_path_factory, "--demo")


def place_of(request, who):
    return request.getfixturevalue("demo" if who == "guest" else "team")


def client(place, who):
    return place.server.client(
        headers={"Authorization": f"Bearer {place.tokens[who]}"} if who in ROLES else {}
    )


def routes(place):
    """A method, a path, a body, and who gets through."""
    deck = {"project": place.project.id, "who": "Someone"}
    graded = {"email_id": built_in_mail().item("train", 0)["email_id"], "action": ANSWER}
    described = "metadata schema tasks manifest sample_action list_environments openapi.json"
    described += " email/splits calendar/splits office/splits instructions"
    listed = {"tasks": {}, "num_tasks": {}, "task": {"index": 0}, "task_range": {}}
    return [
        *(("GET", f"/{name}", None, ALL) for name in described.split()),
        *(
            ("POST", f"/{env}/{name}", {"split": "test", **more}, ALL)
            for env in ("email", "calendar", "office")
            for name, more in listed.items()
        ),
        ("GET", "/envs/calendar/baseline?agent=none", None, ALL),
        ("GET", "/baseline?agent=llm", None, ADMIN),
        ("POST", "/reset", {}, PLAYERS),
        ("POST", "/step", ANSWER, PLAYERS),
        ("POST", "/envs/calendar/reset", {}, PLAYERS),
        ("POST", "/reset", {"collection": "mine"}, ADMIN),
        ("POST", "/envs/calendar/reset", {"backend": "caldav"}, ADMIN),
        ("POST", "/grader", graded, {"admin", "guest"}),
        ("POST", "/grader", {**graded, "collection": "mine"}, ADMIN),
        ("GET", f"/state?episode_id={place.open}", None, {"admin", "viewer"}),
        ("GET", f"/episode_log?episode_id={place.ended}", None, {"admin", "viewer", "guest"}),
        ("GET", f"/episode_log?episode_id={place.private}", None, {"admin", "viewer"}),
        ("GET", f"/instructions?episode_id={place.private}", None, {"admin", "viewer"}),
        ("GET", f"/envs/calendar/state?episode_id={place.label}", None, ADMIN),
        ("POST", f"/step?episode_id={place.open}", {"use_tool": "lookup_order"}, ADMIN),
        ("POST", f"/stop?episode_id={place.ended}", {}, ADMIN),
        ("POST", "/mcp", {"id": 1, "method": "ping"}, ALL),
        ("POST", "/playing/move/tab", {"episode": place.open, "step": 0, "action": {}}, ADMIN),
        ("POST", "/labelling/sync", {**deck, "role": "label"}, {"admin", "annotator"}),
        ("POST", "/labelling/sync", {**deck, "role": "settle"}, ADMIN),
        ("PUT", f"/{BASE_ROUTE_UPLOAD_FILE}/session/file", None, ADMIN),
        ("DELETE", f"/{BASE_ROUTE_UPLOAD_FILE}/session/file", None, ADMIN),
        ("POST", "/where/a/later/streamlit/takes/uploads", None, ADMIN),
    ]


def test_the_table_has_every_route(team):
    tried = {path.partition("?")[0] for _, path, _, _ in routes(team)}
    assert set(create_api(team.service).openapi()["paths"]) - tried == {"/health"}


def test_streamlit_still_takes_uploads_where_and_how_the_table_tries_them(team):
    """If this fails, see that the gate still stands before Streamlit's new way."""
    with client(team, "admin") as http:
        assert "XSRF" in http.put(f"/{BASE_ROUTE_UPLOAD_FILE}/session/file").text


@pytest.mark.parametrize("who", [*ROLES, "guest", "nobody"])
def test_each_route_lets_only_its_callers_through(request, who):
    place = place_of(request, who)
    with client(place, who) as http:
        assert http.get("/health").status_code == 200
        for method, path, body, allowed in routes(place):
            # A pass of the client's own making counts for nothing.
            reply = http.request(method, path, json=body, headers={"X-Playthrough-Pass": "local"})
            refused = reply.status_code in (401, 403) and "XSRF" not in reply.text
            assert refused == (who not in allowed), (method, path, reply.text)
            assert (reply.status_code == 401) == (who == "nobody")


@pytest.mark.parametrize("who", [*ROLES, "guest", "nobody"])
def test_websockets_and_mcp_keep_the_same_rules(request, who):
    place = place_of(request, who)
    # As a stock client can be given it.
    login = f"any:{place.tokens[who]}@" if who in ROLES else ""

    def is_answered(query, message):
        with (
            suppress(WebSocketException),
            connect(f"ws://{login}127.0.0.1:{place.server.port}/ws{query}") as socket,
        ):
            socket.send(json.dumps(message))
            return json.loads(socket.recv(30))["type"] != "error"
        return False

    assert is_answered("", {"type": "reset"}) == (who in PLAYERS)
    assert is_answered("", {"type": "reset", "data": {"collection": "mine"}}) == (who == "admin")
    assert is_answered("", {"type": "reset", "data": {"episode_id": place.private}}) == (
        who == "admin"
    )
    assert is_answered(f"?episode_id={place.open}", {"type": "state"}) == (who == "admin")
    with client(place, who) as http:
        for arguments, allowed in (({}, PLAYERS), ({"collection": "mine"}, ADMIN)):
            call = {"name": "start_episode", "arguments": arguments}
            reply = http.post("/mcp", json={"id": 1, "method": "tools/call", "params": call})
            assert ("step_count" in reply.text) == (who in allowed)


@pytest.mark.parametrize("who", [*ROLES, "guest", "nobody"])
def test_each_page_opens_only_for_its_callers(request, page, who):
    place = place_of(request, who)
    project, url = place.project.id, place.server.url
    pages = [
        (f"review?project={project}&tab=Settle", "to settle", ADMIN),
        ("library", "Your collections", ADMIN),
        ("runs", "How they fail", {"admin", "viewer"}),
        (f"label?project={project}&annotator=Other", SECRET, {"admin", "annotator"}),
        ("play", "More options", PLAYERS),
        (f"play?episode={place.open}", "Decide", ADMIN),
        (f"replay?episode={place.private}", "Autoplay", {"admin", "viewer"}),
        (f"compare?a={place.ended}&b={place.open}", "different scenarios", {"admin", "viewer"}),
        ("", "Play the same episodes", ALL),
    ]
    if who in ROLES:
        page.context.request.get(f"{url}/sign-in?token={place.tokens[who]}", max_redirects=0)
    for path, marker, allowed in pages:
        page.goto(f"{url}/{path}")
        refusal = "Sign-in is required" if who == "nobody" else "Go to Home"
        expect(page.get_by_text(marker if who in allowed else refusal).first).to_be_visible()
        assert who in allowed or marker not in page.content()
    if who in ("annotator", "guest"):
        expect(page.get_by_text("episodes", exact=False).last).to_be_visible()
        expect(page.locator(".stMain")).not_to_contain_text("mine, seed")
    assert "Traceback" not in place.server.log.read_text()


def test_a_link_signs_in_labels_under_that_name_and_can_be_revoked(
    team, page, playthrough, monkeypatch
):
    monkeypatch.setenv("PLAYTHROUGH_DB", team.server.db)
    added = json.loads(
        playthrough(
            "user", "add", "Ana", "--role", "annotator", "--url", team.server.url, "--json"
        ).stdout
    )
    assert added["token"].encode() not in b"".join(
        f.read_bytes() for f in team.server.folder.glob("server.db*")
    )
    page.goto(added["link"])
    button(page, "Start labelling").click()
    button(page, "Start").last.click()
    expect(page.locator(".pt-deck .pt-subject")).to_be_visible()
    page.reload()
    expect(page.locator(".pt-deck .pt-subject")).to_be_visible()
    choose(page, ANSWER)
    expect(page.get_by_text("✓ Saved")).to_be_visible()
    with connect(
        f"ws://127.0.0.1:{team.server.port}/ws",
        additional_headers={"Authorization": f"Bearer {added['token']}"},
    ) as socket:
        socket.send(json.dumps({"type": "reset", "data": {"player": "oracle"}}))
        episode = team.service.stop(json.loads(socket.recv(30))["data"]["metadata"]["episode_id"])
        assert (episode.header.owner, episode.header.player) == ("Ana", "Ana")
        theirs = team.service.acting_for(Caller("Ana", "annotator")).view(episode.id)
        assert (theirs.scenario.hidden, len(episode.scenario.hidden["gold"])) == ({"gold": {}}, 5)
        playthrough("user", "revoke", "ana")
        socket.send(json.dumps({"type": "state"}))
        assert "revoked" in socket.recv(30)
    page.get_by_role("link", name="Home").click()
    expect(page.get_by_text("has been revoked")).to_be_visible()


def test_a_guest_is_held_to_a_pace_and_a_number_of_open_episodes(demo):
    with demo.server.client(headers={"X-Forwarded-For": "127.0.0.2"}) as http:
        replies = [http.post("/reset") for _ in range(60)]
    assert [reply.status_code for reply in replies[:21]] == [200] * 20 + [429]
    assert "20 episodes in play" in replies[20].text
    assert any("steps a second" in reply.text for reply in replies)


def play_one_step(page):
    button(page, "Play now").first.click()
    expect(button(page, "Decide")).to_be_visible()
    decide(page, ANSWER)
    expect_step(page, 1)
    return in_url(page, "episode")


def test_two_browsers_at_one_address_are_two_guests_even_after_a_restart(tmp_path, new_page):
    ana, bo = new_page(), new_page()
    with Server(tmp_path, (*PLAYTHROUGH, "--demo", "--port")) as server:
        ana.goto(server.url)
        anas = play_one_step(ana)
        bo.goto(f"{server.url}/play?episode={anas}")
        expect(bo.get_by_text("That episode is someone else's.")).to_be_visible()
        bo.goto(server.url)
        bos = play_one_step(bo)

        server.kill()
        server.start()
        ana.reload()
        expect(button(ana, "Decide")).to_be_visible()
        decide(ana, ANSWER)
        expect_step(ana, 2)
        expect(ana.get_by_text("cookie")).to_have_count(0)
        bo.goto(f"{server.url}/replay")
        expect(bo.locator(f"a[href*='{bos}']").first).to_be_visible()
        expect(bo.locator(f"a[href*='{anas}']")).to_have_count(0)
    assert "Traceback" not in server.log.read_text()


def test_a_guest_is_told_apart_inside_another_sites_frame(tmp_path, browser):
    server = Server(tmp_path, (*PLAYTHROUGH, "--demo", "--port"))
    server.env["SPACE_HOST"] = f"127.0.0.1:{server.port}"
    context = browser.new_context(viewport=LAPTOP, permissions=["local-network-access"])
    with server, context, server.client() as http:
        page = context.new_page()
        html = f'<iframe src="{server.url}/play" width="1300" height="700"></iframe>'
        page.route(
            "https://hub.test/", lambda route: route.fulfill(content_type="text/html", body=html)
        )
        page.goto("https://hub.test/")
        frame = page.frame_locator("iframe")
        button(frame, "Start").click()
        expect(button(frame, "Decide")).to_be_visible()
        inner = page.frames[1]
        assert http.get(f"/state?episode_id={in_url(inner, 'episode')}").status_code == 403
        inner.goto(inner.url)
        expect(button(frame, "Decide")).to_be_visible()


def test_a_browser_that_keeps_no_cookies_is_told_what_it_shares(demo, browser):
    def load_and_forget(route):
        with demo.server.client() as http:
            route.fulfill(content_type="text/html", body=http.get("/").text)

    with browser.new_context(permissions=["local-network-access"]) as context:
        page = context.new_page()
        page.route(f"{demo.server.url}/", load_and_forget)
        page.goto(demo.server.url)
        expect(page.get_by_text("did not keep this demo's cookie")).to_be_visible()
