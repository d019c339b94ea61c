"""Reading through the index of dates gives what scanning every event gives."""

import random
from datetime import datetime, timedelta

import pytest

from envcore.envs.calendar.tools import event_reads
from envcore.envs.calendar.world import date_index
from tests.envs.calendar.sandbox import ALICE, BOB, MARCH, ROOM, record, sandbox_with

ZONES = ("Pacific/Kiritimati", "Etc/GMT+12", "America/New_York", "UTC")
FIRST = datetime.fromisoformat("2027-02-20")
RULES = (
    ["RRULE:FREQ=DAILY;COUNT=3"],
    ["RRULE:FREQ=WEEKLY"],
    ["RRULE:FREQ=WEEKLY;BYDAY=MO,FR;UNTIL=20270410T000000Z"],
    ["RRULE:FREQ=MONTHLY;COUNT=2", "EXDATE;VALUE=DATE:20270301"],
    ["RDATE:20270201T230000Z,20270420T010000Z"],
)


def moment(chance):
    return FIRST + timedelta(hours=chance.randrange(-10 * 24, 45 * 24))


def times(chance):
    start, zone = moment(chance), chance.choice(ZONES)
    end = start + timedelta(hours=chance.choice((1, 1, 1, 30, 100, 500)))
    if chance.random() < 0.25:
        return {"start": {"date": f"{start:%F}"}, "end": {"date": f"{end + timedelta(1):%F}"}}
    edges = {"start": start, "end": end}
    return {name: {"dateTime": at.isoformat(), "timeZone": zone} for name, at in edges.items()}


def a_write(chance, ids):
    instances = [key for key in ids if "_" in key]
    among = chance.choice((ids, instances)) or ["none"]
    target = {"calendarId": "primary", "eventId": chance.choice(among)}
    guests = {"attendees": [{"email": one} for one in (BOB, ROOM) if chance.random() < 0.4]}
    new = {"calendarId": "primary", "summary": chance.choice(("Sync", "Lunch")), **guests}
    return chance.choice(
        [
            ("create_event", new | times(chance)),
            ("create_event", new | times(chance)),
            ("create_event", new | times(chance) | {"recurrence": chance.choice(RULES)}),
            ("patch_event", target | times(chance)),
            ("patch_event", target | times(chance)),
            ("patch_event", target | guests),
            ("delete_event", target),
        ]
    )


def a_read(chance):
    low = moment(chance) + timedelta(days=chance.choice((0, 0, -20, 30)))
    high = low + timedelta(hours=chance.choice((1, 5, 24, 200)))
    window = {"timeMin": f"{low.isoformat()}Z", "timeMax": f"{high.isoformat()}Z"}
    listing = {
        "calendarId": chance.choice(("primary", "primary", BOB)),
        "singleEvents": chance.random() < 0.7,
        "showDeleted": chance.random() < 0.3,
        "maxResults": chance.choice((3, 20)),
        **chance.choice(({}, {}, {"q": "lunch"})),
    }
    return chance.choice(
        [
            ("list_events", listing | window),
            ("list_events", listing | window),
            ("list_events", listing | dict([chance.choice(list(window.items()))])),
            ("query_freebusy", {"items": [{"id": ALICE}, {"id": ROOM}], **window}),
            ("query_free", {"attendees": [ALICE, BOB], "durationMinutes": 30, **window}),
        ]
    )


def played(seed):
    chance, alice, ids = random.Random(seed), sandbox_with(), []
    alice.patch_calendar(calendarId="primary", timeZone=ZONES[seed % len(ZONES)])
    weekly = times(chance) | {"recurrence": ["RRULE:FREQ=WEEKLY;COUNT=4"]}
    alice.create_event(calendarId="primary", summary="Sync", **weekly)
    ids += [
        one["id"] for one in alice.list_events(calendarId="primary", singleEvents=True)["items"]
    ]
    for _ in range(40):
        tool, arguments = a_write(chance, ids)
        alice.attempt(tool, **arguments)
        for _ in range(4):
            tool, arguments = a_read(chance)
            result = getattr(alice, tool)(**arguments)
            ids += [event["id"] for event in result.get("items", ())]
            if token := result.get("nextPageToken"):
                alice.list_events(**arguments, pageToken=token)
    return alice


@pytest.mark.parametrize("seed", range(6))
def test_every_answer_is_that_of_a_scan(seed, monkeypatch):
    monkeypatch.setattr(date_index, "FEWEST_INDEXED", 10**9)
    scanned = played(seed)
    monkeypatch.setattr(date_index, "FEWEST_INDEXED", 0)
    indexed = played(seed)
    assert any("exceptions" in event for event in scanned.engine.world["events"].values())
    for ours, theirs in zip(indexed.episode.steps, scanned.episode.steps, strict=True):
        assert (ours.observation, ours.digest) == (theirs.observation, theirs.digest), ours.action


def many():
    return [record(f"e{n}", ALICE, day=1 + n % 28) for n in range(date_index.FEWEST_INDEXED)]


def test_a_rollback_reaches_the_index():
    alice = sandbox_with(*many())
    before, world = alice.listed(), alice.engine.world
    world.put("events", "e0", None)
    world.put("events", "e1", record("e1", ALICE, day=30))
    world.put("events", "new", record("new", ALICE))
    world.rollback()
    assert alice.listed() == before


def test_a_first_page_looks_at_few_events(monkeypatch):
    alice, looked_at, seen_on = sandbox_with(*many()), set(), event_reads.seen_on
    monkeypatch.setattr(
        event_reads, "seen_on", lambda e, *rest: looked_at.add(e["id"]) or seen_on(e, *rest)
    )
    assert len(alice.list_events(calendarId="primary", maxResults=3)["items"]) == 3
    assert len(looked_at) < date_index.FEWEST_INDEXED / 5


def test_a_malformed_series_fails_only_reads_of_its_calendar():
    broken = record("x", BOB, recurrence=["WEEKLY"])
    alice = sandbox_with(*many(), broken)
    assert len(alice.listed()) == date_index.FEWEST_INDEXED
    assert "WEEKLY" in alice.failure("list_events", calendarId=BOB, **MARCH)["message"]
