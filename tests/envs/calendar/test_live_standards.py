"""What RFC 5545 and RFC 6638 ask of events, on their way to and from both CalDAV servers."""

import json
from datetime import datetime, timedelta

import pytest
from icalendar import Calendar

from envcore.envs.calendar.actions import call
from envcore.envs.calendar.caldav.client import Client
from envcore.envs.calendar.caldav.pool import Pool
from envcore.envs.calendar.caldav.settings import read_settings
from tests.envs.calendar.sandbox import BOB
from tests.envs.calendar.test_live import BOOK, LIST, LIVE, NO_FSYNC, seen
from tests.radicale import Radicale, write_settings
from tests.sabre import Sabre, require_sabre

MARCH = {"timeMin": "2027-03-03T00:00:00Z", "timeMax": "2027-03-20T00:00:00Z"}
BOBS_EVENTS = call("list_events", calendarId=BOB, singleEvents=True, **MARCH)


@pytest.fixture(scope="module", params=["sabre", "radicale"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "radicale":
        with Radicale(folder, NO_FSYNC) as radicale:
            yield radicale
    else:
        require_sabre()
        with Sabre(folder) as sabre:
            sabre.allow()
            yield sabre


@pytest.fixture
def episode_id(server, service, tmp_path, monkeypatch):
    path = write_settings(tmp_path / "caldav.toml", server.url, cache_seconds=0)
    monkeypatch.setenv("PLAYTHROUGH_CALDAV", path)
    episode = service.start("calendar", {**LIVE, "task_id": "sandbox"}, "python")
    yield episode.id
    service.stop(episode.id)


@pytest.fixture
def add_to_bobs_calendar(episode_id):
    """As another calendar program would."""
    client = Client(read_settings(), "colleagues")
    (dentist,) = (one for one in stored("colleagues") if "SUMMARY:Dentist" in one.text)
    added = []

    def add(*events):
        added.append(f"{dentist.url.rpartition('/')[0]}/{len(added)}.ics")
        own = f"UID:{len(added)}\nDTSTAMP:20270101T000000Z"
        blocks = "".join(f"BEGIN:VEVENT\n{own}\n{event}\nEND:VEVENT\n" for event in events)
        text = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:x\n{blocks}END:VCALENDAR\n"
        client.put(added[-1], text.replace("\n", "\r\n"), None)

    yield add
    for url in added:
        client.delete(url)
    client.close()


def stored(account):
    client = Client(read_settings(), account)
    pool = Pool(client)
    found = [one for url in pool.urls() for one in pool.read(url).episode_events]
    client.close()
    return found


def test_a_stored_series_ends_at_a_time_and_asks_for_no_mail(service, episode_id):
    series = {"recurrence": ["RRULE:FREQ=DAILY;UNTIL=20270304"], "attendees": [{"email": BOB}]}
    created = seen(service, episode_id, call("create_event", **BOOK["arguments"], **series))
    second = f"{created['result']['id']}_20270303T150000Z"
    service.step(episode_id, call("patch_event", calendarId="primary", eventId=second, summary="2"))
    (resource,) = stored("acting")
    lines = resource.text.replace("\r\n", "\n").replace("\n ", "").splitlines()
    assert "RRULE:FREQ=DAILY;UNTIL=20270305T045959Z" in lines
    people = [line for line in lines if line.startswith(("ATTENDEE", "ORGANIZER"))]
    assert [";SCHEDULE-AGENT=CLIENT" in line for line in people] == [True] * 4
    instances = call("list_events", **LIST["arguments"], singleEvents=True)
    assert len(seen(service, episode_id, instances)["result"]["items"]) == 3


def test_lengths_and_classes_written_by_another_program(service, episode_id, add_to_bobs_calendar):
    # The clocks go forward in this night.
    add_to_bobs_calendar(
        "DTSTART;TZID=America/New_York:20270313T220000\nDURATION:PT8H\nCLASS:X-TEAM\nSUMMARY:Shift"
    )
    add_to_bobs_calendar(
        "DTSTART:20270304T090000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=2\nSUMMARY:Walk",
        "RECURRENCE-ID:20270305T090000Z\nDTSTART:20270305T090000Z\nDURATION:PT1H\n"
        "CLASS:PRIVATE\nSUMMARY:Therapy",
    )
    listed = seen(service, episode_id, BOBS_EVENTS)["result"]["items"]
    assert sorted((event["end"]["dateTime"], event.get("summary")) for event in listed) == [
        ("2027-03-04T10:00:00Z", "Walk"),
        ("2027-03-05T10:00:00Z", None),
        ("2027-03-14T11:00:00Z", None),
    ]
    assert not any(word in json.dumps(listed) for word in ("Shift", "Therapy"))


def test_a_stored_zone_covers_the_year_of_its_event(service, episode_id):
    for year in (2024, 2033):
        start = {"dateTime": f"{year}-07-01T11:00:00", "timeZone": "Europe/Warsaw"}
        times = {"start": start, "end": {**start, "dateTime": f"{year}-07-01T12:00:00"}}
        # Radicale refuses a series that, by the zone's definition, ends before it starts.
        rule = f"RRULE:FREQ=WEEKLY;UNTIL={year}0701T090000Z"
        series = call("create_event", **BOOK["arguments"] | times, recurrence=[rule])
        assert seen(service, episode_id, series)["error"] is None
        (text,) = (one.text for one in stored("acting") if rule in one.text)
        defined = Calendar.from_ical(text).timezones[0].to_tz(lookup_tzid=False)
        assert datetime(year, 7, 1, tzinfo=defined).utcoffset() == timedelta(hours=2)
