import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import envcore
from envcore import InvalidInputError, PlaythroughError
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.caldav.limits import runs_live
from envcore.envs.calendar.tasks.families import FAMILIES
from envcore.formats.logs.episode_file import export_episodes
from envcore.runtime.service import EpisodeService
from envcore.ui.replay.offline import offline_page
from tests.envs.calendar.sandbox import new_york
from tests.radicale import PASSWORDS, Gateway, Radicale, write_settings
from tests.support import THOROUGH, take_steps

NO_FSYNC = "--storage-filesystem-fsync=False"
LIVE = {"backend": "caldav", "seed": 1}
BOOK = call(
    "create_event", calendarId="primary", summary="Ünï; a,b\n", **new_york(2, "10:00", "11:00")
)
LIST = call("list_events", calendarId="primary")
THEIRS = (
    "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:x\r\nBEGIN:VEVENT\r\nUID:1\r\nSUMMARY:Mine\r\n"
    "DTSTAMP:20270101T000000Z\r\nDTSTART:20270302T150000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    with Radicale(tmp_path_factory.mktemp("radicale"), NO_FSYNC) as server:
        yield server


@pytest.fixture(autouse=True)
def configure(radicale, tmp_path, monkeypatch):
    def write(url=radicale.url, **settings):
        monkeypatch.setenv(
            "PLAYTHROUGH_CALDAV", write_settings(tmp_path / "caldav.toml", url, **settings)
        )

    write()
    return write


@pytest.fixture
def sandbox(service):
    started = []

    def start(**options):
        started.append(
            service.start("calendar", {**LIVE, "task_id": "sandbox", **options}, "python")
        )
        return started[-1].id

    yield start
    for episode in started:
        service.stop(episode.id)


def seen(service, episode_id, action):
    return service.step(episode_id, action).steps[-1].observation


def my_file(radicale):
    (file,) = (file for file in radicale.events() if file.parts[-3] == "acting")
    return file


@pytest.mark.parametrize("family", list(filter(runs_live, FAMILIES)))
def test_the_oracle_gets_the_simulators_results_and_score(service, radicale, family):
    for seed in range(10 if THOROUGH else 1):
        simulated, live = (
            take_steps(
                service,
                service.start("calendar", {"task_id": family, "seed": seed, **more}, "agent").id,
                "oracle",
                0,
            )
            for more in ({}, {"backend": "caldav"})
        )
        assert live.result == simulated.result
        assert live.result.score == 1
        assert [(s.observation, s.reward) for s in live.steps] == [
            (s.observation, s.reward) for s in simulated.steps
        ]
    assert radicale.events() == radicale.held() == []


def test_a_denial_is_the_servers_own_and_what_was_there_stays(service, radicale, sandbox):
    radicale.request("acting", "MKCALENDAR", "/acting/mine/")
    radicale.request("acting", "PUT", "/acting/mine/1.ics", content=THEIRS).raise_for_status()
    before = radicale.request("acting", "GET", "/acting/mine/").text
    episode_id = sandbox()
    onto_bobs = call("create_event", **BOOK["arguments"] | {"calendarId": "bob@example.com"})
    for action in (onto_bobs, call("list_events", calendarId="dave@example.com")):
        refused = seen(service, episode_id, action)
        assert (refused["status"], refused["failure"]["http_status"]) == ("denied", 403)
    assert "PUT request for '/colleagues/" in radicale.log.read_text()
    assert "403 Forbidden" in radicale.log.read_text()
    assert "Dentist" not in json.dumps(
        seen(service, episode_id, call("list_events", calendarId="bob@example.com"))
    )
    booked = seen(service, episode_id, BOOK)["result"]
    assert seen(service, episode_id, LIST)["result"]["items"] == [booked]
    service.stop(episode_id)
    assert radicale.request("acting", "GET", "/acting/mine/").text == before
    assert [file.parts[-2:] for file in radicale.events()] == [("mine", "1.ics")]
    radicale.request("acting", "DELETE", "/acting/mine/")


def test_two_resets_give_one_world_in_calendars_of_their_own(service, sandbox):
    first, second = sandbox(), sandbox()
    assert service.step(first, LIST).steps[0].digest == service.step(second, LIST).steps[0].digest
    service.step(first, BOOK)
    assert seen(service, second, LIST)["result"]["items"] == []


def test_episodes_that_start_together_share_no_calendar(radicale):
    def play(number):
        env = envcore.make("calendar")
        env.reset(task_id="sandbox", **LIVE)
        env.step(call("create_event", **BOOK["arguments"] | {"summary": str(number)}))
        all_booked.wait(timeout=60)
        listed = env.step(LIST).observation["result"]["items"]
        env.step(call("finish", outcome="done"))
        return [event["summary"] for event in listed]

    all_booked = Barrier(3, action=lambda: held.append(len(radicale.held())))
    held = []
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(play, range(3))) == [["0"], ["1"], ["2"]]
    assert (held, radicale.held(), radicale.events()) == ([15], [], [])


def test_the_checks_read_the_server_and_an_edit_behind_our_back_is_a_conflict(
    service, radicale, sandbox
):
    episode = service.episode(sandbox(task_id="book_meeting"))
    *work, finish = episode.scenario.hidden["solution"]
    booked = [seen(service, episode.id, action) for action in work][-1]["result"]
    service.step(episode.id, LIST)
    mine = (file for file in radicale.events() if file.parts[-3] == "acting")
    (file,) = (file for file in mine if f"SUMMARY:{booked['summary']}" in file.read_text())
    edited = file.read_text().replace(f"SUMMARY:{booked['summary']}", "SUMMARY:Renamed")
    radicale.request(
        "acting", "PUT", "/" + "/".join(file.parts[-3:]), content=edited
    ).raise_for_status()
    patch = call("patch_event", calendarId="primary", eventId=booked["id"], location="Here")
    assert seen(service, episode.id, patch)["failure"]["http_status"] == 412
    assert service.step(episode.id, finish).result.score == 0


def test_the_cache_saves_requests_until_a_write(service, sandbox, configure):
    def traffic():
        episode_id = sandbox()
        steps = [service.step(episode_id, action).steps[-1] for action in (LIST, LIST, BOOK, LIST)]
        return [(step.traffic.requests, step.traffic.cache_hits) for step in steps]

    assert traffic() == [(4, 0), (0, 4), (1, 4), (4, 0)]
    configure(cache_seconds=0)
    assert traffic() == [(4, 0), (4, 0), (5, 0), (4, 0)]


def test_requests_keep_to_the_rate_limit(service, sandbox, configure, monkeypatch):
    waits = []
    monkeypatch.setattr(
        "envcore.core.throttle.time",
        type("Clock", (), {"monotonic": lambda: 0, "sleep": waits.append}),
    )
    configure(requests_per_second=0.5)
    service.step(sandbox(), LIST)
    assert waits == [2 * n for n in range(len(waits))]
    assert len(waits) > 15


@pytest.mark.parametrize(
    ("trouble", "kind", "status"),
    [
        (429, "rate_limit", 429),
        (500, "backend", 500),
        (503, "backend", 503),
        (404, "not_found", 404),
        ("stored, but no reply", "backend", 504),
    ],
)
def test_a_failed_write_has_its_kind_and_a_retry_makes_no_duplicate(
    service, radicale, sandbox, configure, trouble, kind, status
):
    with Gateway(radicale.port) as gateway:
        configure(gateway.url, acting={"token": Gateway.TOKEN}, timeout_seconds=2.5)
        episode_id = sandbox()
        gateway.trouble = trouble
        failure = seen(service, episode_id, BOOK)["failure"]
        assert (failure["kind"], failure["http_status"], failure["recoverable"]) == (
            kind,
            status,
            True,
        )
        assert seen(service, episode_id, BOOK)["status"] == "success"
        assert my_file(radicale)
        service.step(episode_id, BOOK)
        assert len(seen(service, episode_id, LIST)["result"]["items"]) == 2
        service.stop(episode_id)


def test_a_password_that_was_changed_is_taken_up_by_refresh_token(service, sandbox, configure):
    episode_id = sandbox()
    configure(acting={"username": "acting", "password": "outdated"})
    service.step(episode_id, call("refresh_token"))
    assert seen(service, episode_id, LIST)["failure"]["kind"] == "auth"
    configure()
    service.step(episode_id, call("refresh_token"))
    assert seen(service, episode_id, LIST)["status"] == "success"


def test_a_stopped_server_loses_no_step_and_replay_needs_none(service, store, tmp_path, configure):
    (tmp_path / "own").mkdir()
    with Radicale(tmp_path / "own", NO_FSYNC) as server:
        configure(server.url)
        episode = service.start("calendar", {**LIVE, "task_id": "book_meeting"}, "python")
        *work, finish = episode.scenario.hidden["solution"]
        for action in work:
            service.step(episode.id, action)
        server.kill()
        failure = seen(service, episode.id, finish)["failure"]
        assert (failure["kind"], failure["recoverable"]) == ("backend", True)
        server.start()
        # As after a restart of our own process, too.
        episode = EpisodeService(store).step(episode.id, finish)
        assert (episode.result.score, len(episode.steps), server.events()) == (
            1,
            len(work) + 2,
            [],
        )
    assert "requests" in offline_page(episode)
    verdict = service.verify(episode.id)
    assert (verdict.outcome, "recording" in verdict.message) == ("skipped", True)
    kept = b"".join(path.read_bytes() for path in tmp_path.glob("test.db*"))
    kept += "".join(export_episodes(store, [episode.id])).encode()
    assert not any(secret.encode() in kept for secret in (*PASSWORDS.values(), server.url))


def test_the_command_lists_and_removes_what_a_crash_left(service, radicale, sandbox, playthrough):
    def clean(*flags):
        return json.loads(playthrough("clean", "--json", *flags).stdout)

    lookalike = "acting/playthrough-0123456789abcdef-0"
    radicale.request("acting", "MKCALENDAR", f"/{lookalike}/")
    envcore.make("calendar").reset(task_id="sandbox", **LIVE)
    in_play = sandbox()
    listed = clean()
    assert (len(listed["left"]), listed["in_play"], listed["removed"]) == (5, 5, 0)
    assert clean("--remove")["removed"] == 5
    assert seen(service, in_play, LIST)["status"] == "success"
    assert clean("--remove", "--all")["removed"] == 5
    assert (service.episode(in_play).status, radicale.events()) == ("interrupted", [])
    spare = len(radicale.calendars()) - 1
    assert (listed["spare"], clean("--remove", "--spare")["removed"]) == (spare - 10, spare)
    assert radicale.calendars() == [lookalike]
    radicale.request("acting", "DELETE", f"/{lookalike}/")


def test_what_caldav_cannot_express_is_refused_by_name(service, sandbox):
    episode_id = sandbox()
    mailing = call("create_event", **BOOK["arguments"], sendUpdates="all")
    for action, name in ((call("list_acl_rules"), "list_acl_rules"), (mailing, "sendUpdates")):
        assert seen(service, episode_id, action)["error"]["message"].startswith(f"{name} cannot be")
    for options, cause in (
        ({"task_id": "least_privilege"}, "does not run"),
        ({"password": "x"}, "not a known"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            sandbox(**options)


def test_bad_settings_are_named_without_their_values(sandbox, configure, radicale):
    for acting, cause in (
        ({"password": "hunter2"}, "acting: give a username"),
        ({"username": "acting", "password": 123456}, "acting.password"),
        ({"username": "acting", "password": "hunter2"}, "answered 401"),
    ):
        configure(acting=acting)
        with pytest.raises(PlaythroughError, match=cause) as raised:
            sandbox()
        assert str(acting["password"]) not in str(raised.value)
    assert radicale.held() == []
