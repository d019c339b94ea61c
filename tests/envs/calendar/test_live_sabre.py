"""The live calendar on sabre/dav: its way of refusing, and the reuse of calendars."""

import pytest

from envcore.core.errors import ConflictError, ServerError
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.caldav.calendars import Calendars
from envcore.envs.calendar.caldav.claims import CLAIM_NAME, Holder, claim_text
from envcore.envs.calendar.caldav.client import Client
from envcore.envs.calendar.caldav.leftovers import leftovers
from envcore.envs.calendar.caldav.limits import runs_live
from envcore.envs.calendar.caldav.resources import as_resource
from envcore.envs.calendar.tasks.families import FAMILIES
from envcore.runtime.service import EpisodeService
from tests.envs.calendar.sandbox import BOB, record
from tests.envs.calendar.test_live import BOOK, LIST, LIVE, THEIRS, seen
from tests.radicale import write_settings
from tests.sabre import Sabre, require_sabre
from tests.support import THOROUGH, take_steps

DAY = {"timeMin": "2027-03-02T00:00:00Z", "timeMax": "2027-03-03T00:00:00Z"}
BOBS_BUSY_TIMES = call("query_freebusy", **DAY, items=[{"id": BOB}])
QUERY = (
    '<calendar-query xmlns="urn:ietf:params:xml:ns:caldav"><prop xmlns="DAV:"><getetag/></prop>'
    '<filter><comp-filter name="VCALENDAR"/></filter></calendar-query>'
)
DEPTH = {"Depth": "1"}
# What the sandbox needs.
NAMED = {
    name: [f"/calendars/{name}/set-aside-{number}/" for number in range(count)]
    for name, count in (("acting", 1), ("colleagues", 3), ("strangers", 1))
}


@pytest.fixture(scope="session")
def sabre(tmp_path_factory):
    require_sabre()
    with Sabre(tmp_path_factory.mktemp("sabre")) as server:
        yield server


@pytest.fixture(autouse=True)
def configure(sabre, tmp_path, monkeypatch):
    def write(**settings):
        path = write_settings(tmp_path / "caldav.toml", sabre.url, cache_seconds=0, **settings)
        monkeypatch.setenv("PLAYTHROUGH_CALDAV", path)

    sabre.empty()
    write()
    return write


@pytest.fixture
def start(service):
    return lambda **more: (
        service.start("calendar", {**LIVE, "task_id": "sandbox", **more}, "python").id
    )


@pytest.fixture
def named(sabre, configure):
    for name, paths in NAMED.items():
        for path in paths:
            sabre.request(name, "MKCALENDAR", path).raise_for_status()
    sabre.allow(most_calendars=0, refusal=405)
    configure(calendars=NAMED)


def put(sabre, path, text):
    sabre.request(path.split("/")[2], "PUT", path, content=text).raise_for_status()


def bobs_calendar(sabre):
    (path,) = (path for path, text in sabre.events().items() if "Dentist" in text)
    return path.rpartition("/")[0] + "/"


def clean():
    for one in leftovers([]):
        if not one.is_spare:
            one.remove()


@pytest.mark.parametrize(
    "family",
    list(filter(runs_live, FAMILIES)) if THOROUGH else ["this_and_following"],
)
def test_the_oracle_gets_the_simulators_results_and_score(service, sabre, start, family):
    simulated, live = (
        take_steps(service, start(task_id=family, backend=backend), "oracle", 0)
        for backend in ("simulator", "caldav")
    )
    assert [step.observation for step in live.steps] == [s.observation for s in simulated.steps]
    assert (live.result.score, sabre.events()) == (1, {})


def test_a_read_that_is_forbidden_inside_a_207_makes_nobody_look_free(service, sabre, start):
    episode_id = start()
    busy = seen(service, episode_id, BOBS_BUSY_TIMES)["result"]["calendars"][BOB]["busy"]
    assert busy == [{"start": "2027-03-02T10:00:00Z", "end": "2027-03-02T11:00:00Z"}]
    # Dave's calendar has no events, so only its claim can be refused.
    daves = seen(service, episode_id, call("list_events", calendarId="dave@example.com"))
    assert daves["error"]["message"] == "The server answered 403 to a REPORT."
    sabre.allow(reading=False)
    reply = sabre.request("acting", "REPORT", bobs_calendar(sabre), content=QUERY, headers=DEPTH)
    assert (reply.status_code, "HTTP/1.1 403" in reply.text) == (207, True)
    for action in (BOBS_BUSY_TIMES, call("query_free", **DAY, attendees=[BOB], durationMinutes=5)):
        failure = seen(service, episode_id, action)["failure"]
        assert (failure["kind"], failure["http_status"]) == ("permission", 403)
    with pytest.raises(ServerError, match=r"\[acting\] may not read the events"):
        start()


def test_free_busy_access_is_enough_where_the_scenario_gives_no_more(service, sabre, start):
    scenario = service.episode(start(backend="simulator")).scenario
    carols = "carol@example.com"
    world = {
        **scenario.world,
        "calendars": {k: v for k, v in scenario.world["calendars"].items() if k != BOB},
        "events": {k: e for k, e in scenario.world["events"].items() if e["calendar"] == carols},
    }
    calendars = Calendars(scenario.model_copy(update={"world": world}), "a" * 16)
    sabre.allow(reading=False)
    calendars.build()
    assert {key: one.event for key, one in calendars.read(carols).items()} == world["events"]
    calendars.give_back()
    sabre.allow(reading=False, free_busy=False)
    with pytest.raises(ServerError, match="may not read the busy times"):
        calendars.build()


@pytest.mark.parametrize(
    ("hidden", "cause"),
    [("BEGIN:VEVENT", "hides what is on"), ("CLASS:PRIVATE", "shows 0 of the 1")],
)
def test_a_server_that_leaves_events_out_is_found_at_the_reset(start, monkeypatch, hidden, cause):
    def leaving_out(client, url, events=Client.events):
        is_shared = client.name == "acting" and "/colleagues/" in url
        return [one for one in events(client, url) if not (is_shared and hidden in one.text)]

    monkeypatch.setattr(Client, "events", leaving_out)
    with pytest.raises(ServerError, match=cause):
        start()
    assert all(one.is_spare for one in leftovers([]))


def test_an_event_that_cannot_be_read_is_not_free_time(service, sabre, start):
    episode_id = start()
    odd = THEIRS.replace("DTSTART:20270302T150000Z", "DTSTART;TZID=Nowhere:20270302T150000")
    put(sabre, f"{bobs_calendar(sabre)}odd.ics", odd)
    assert "cannot be read" in seen(service, episode_id, BOBS_BUSY_TIMES)["error"]["message"]


def test_calendars_are_reused_and_found_again_after_a_restart(service, store, sabre, start):
    first = start()
    service.step(first, BOOK)
    names, made = set(sabre.events()), sabre.calendars()
    service.stop(first)
    sabre.allow(most_calendars=0, refusal=429)
    second = start()
    assert seen(service, second, LIST)["result"]["items"] == []
    booked = seen(service, second, BOOK)["result"]
    assert seen(EpisodeService(store), second, LIST)["result"]["items"] == [booked]
    assert (sabre.calendars(), names & set(sabre.events())) == (made, set())


@pytest.mark.parametrize(
    ("status", "cause"),
    [(429, "limits how fast"), (403, "as many as it may have"), (405, "does not make calendars")],
)
def test_a_refusal_to_make_a_calendar_names_its_cause(sabre, start, status, cause):
    sabre.allow(most_calendars=2, refusal=status)
    with pytest.raises(ServerError, match=f"{status} to a MKCALENDAR.*{cause}.*`calendars`"):
        start()
    assert [one.is_spare for one in leftovers([])] == [True, True]


def test_named_calendars_serve_one_episode_at_a_time_and_stay(service, sabre, start, named):
    first = start()
    booked = seen(service, first, BOOK)["result"]
    with pytest.raises(ServerError, match=r"needs 1 of the calendars of \[acting\].*too few"):
        start()
    assert seen(service, first, LIST)["result"]["items"] == [booked]
    service.stop(first)
    with pytest.raises(ServerError, match=r"\[colleagues\], and the settings file names 3"):
        start(task_id="find_room")
    assert (leftovers([]), len(sabre.calendars()), sabre.events()) == ([], 5, {})


def test_someones_own_event_is_never_changed_or_deleted(service, sabre, start, named):
    episode_id, path = start(), f"{NAMED['acting'][0]}theirs.ics"
    put(sabre, path, THEIRS)
    (theirs,) = seen(service, episode_id, LIST)["result"]["items"]
    deletion = call("delete_event", calendarId="primary", eventId=theirs["id"])
    assert seen(service, episode_id, deletion)["status"] == "denied"
    service.stop(episode_id)
    with pytest.raises(ServerError, match=r"Calendar 1 of \[acting\].*someone's own events"):
        start()
    clean()
    assert sabre.events() == {path: THEIRS}


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["/calendars/acting/missing/"], r"Calendar 1 of \[acting\].*answered 404"),
        (NAMED["colleagues"][:1], r"Calendar 1 of \[acting\].*answered 403"),
        (["http://127.0.0.1/missing/"], "acting.calendars: entry 1 is not on the server"),
        (["calendars/missing", "/calendars/missing/"], "entry 2 is named twice"),
        ([""], "not the path of a calendar"),
    ],
)
def test_a_named_calendar_that_cannot_be_used_is_pointed_to(start, named, configure, paths, cause):
    configure(calendars={"acting": paths})
    with pytest.raises(ServerError, match=cause) as raised:
        start()
    assert "missing" not in str(raised.value)


def test_an_episode_that_was_cleared_leaves_the_next_one_alone(service, sabre, start, named):
    first = start()
    clean()
    second = start()
    booked = seen(service, second, BOOK)["result"]
    with pytest.raises(ConflictError, match="another episode has taken"):
        service.step(first, LIST)
    assert service.episode(first).status == "interrupted"
    assert seen(service, second, LIST)["result"]["items"] == [booked]


def test_a_reset_whose_claim_is_overwritten_takes_another_calendar(sabre, start, monkeypatch):
    def overtaken(calendars, event, plant=Calendars.plant):
        if not lost:
            lost.append(sabre.calendars()[1])
            put(sabre, lost[0] + CLAIM_NAME, claim_text(Holder("b" * 16, 0)))
        plant(calendars, event)

    lost = []
    monkeypatch.setattr(Calendars, "plant", overtaken)
    start()
    assert (len(sabre.calendars()), len(sabre.events())) == (6, 2)
    assert not any(path.startswith(lost[0]) for path in sabre.events())
    assert "b" * 16 in sabre.request("colleagues", "GET", lost[0] + CLAIM_NAME).text


def test_cleaning_deletes_only_calendars_that_hold_nothing_of_anyones(service, sabre, start):
    service.stop(start())
    task = f"{sabre.calendars()[0]}task.ics"
    put(sabre, task, THEIRS.replace("VEVENT", "VTODO"))
    single_use = [f"/calendars/acting/playthrough-{'c' * 16}-{number}/" for number in range(2)]
    for path in single_use:
        sabre.request("acting", "MKCALENDAR", path)
        put(sabre, f"{path}ours.ics", as_resource(record("1", BOB), "1"))
    sabre.sql("UPDATE calendars SET displayname = 'Playthrough episode' WHERE displayname IS NULL")
    put(sabre, theirs := f"{single_use[0]}theirs.ics", THEIRS.replace("UID:1", "UID:2"))
    with_task, *others = leftovers([])
    with pytest.raises(ServerError, match="was kept"):
        with_task.remove()
    for one in others:
        one.remove()
    assert (set(sabre.events()), len(sabre.calendars())) == ({task, theirs}, 2)
