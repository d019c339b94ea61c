"""What RFC 5545 says of lengths, privacy and the end of a series, on the way in and out."""

import json

import pytest

from envcore.envs.calendar.ics import IcsFormat
from envcore.envs.calendar.withholding import world_as_seen
from tests.envs.calendar.sandbox import (
    ALICE,
    BOB,
    Player,
    new_york,
    record,
    sandbox_with,
    scenario_of,
)
from tests.envs.calendar.test_ics import ics
from tests.support import SAMPLES, needs_samples

NEW_YORK = "TZID=America/New_York"


def read(text):
    (found,) = IcsFormat().read(text)
    return found.item.content


def read_and_read_back(text):
    return read(text), read(IcsFormat().write([read(text)]))


@needs_samples
def test_the_night_shift_lasts_its_eight_hours():
    shift = read((SAMPLES / "reported" / "night-shift.ics").read_text())
    assert shift["end"]["dateTime"] == "2027-03-14T07:00:00-04:00"


@pytest.mark.parametrize(
    ("start", "duration", "end"),
    [
        ("20270313T220000", "PT8H", "2027-03-14T11:00:00Z"),
        ("20270313T220000", "PT24H", "2027-03-15T03:00:00Z"),
        ("20270313T220000", "P1D", "2027-03-15T02:00:00Z"),
        ("20270312T220000", "+P1DT480M", "2027-03-14T11:00:00Z"),
        ("20270313T220000", "P1W", "2027-03-21T02:00:00Z"),
        # It ends at the second 01:30 of that night.
        ("20271107T003000", "PT2H", "2027-11-07T06:30:00Z"),
    ],
)
def test_days_of_a_duration_follow_the_clock_and_hours_are_exact(start, duration, end):
    for event in read_and_read_back(ics(f"DTSTART;{NEW_YORK}:{start}\nDURATION:{duration}")):
        (listed,) = Player(scenario_of(collection=[event])).listed(timeMax=None)
        assert listed["end"]["dateTime"] == end


@pytest.mark.parametrize(
    ("event", "warning"),
    [
        ("DTSTART:20270302T090000Z\nDTEND:99991231T235959Z", "end of 2100"),
        ("DTSTART;VALUE=DATE:20270302\nDURATION:P2900000D", "end of 2100"),
        (f"DTSTART;{NEW_YORK}:20270302T090000\nDURATION:P1D", "as many hours as the first"),
    ],
)
def test_a_length_that_cannot_be_kept_is_named_and_the_series_can_be_listed(event, warning):
    (found,) = IcsFormat().read(ics(f"{event}\nRRULE:FREQ=YEARLY"))
    assert warning in " ".join(problem.reason for problem in found.warnings)
    alice = Player(scenario_of(collection=[found.item.content]))
    assert alice.starts(timeMin="2100-03-01T00:00:00Z", timeMax=None)[-1][:10] == "2100-03-02"


@pytest.mark.parametrize(
    ("written", "visibility"),
    [("X-TEAM-ONLY", "private"), ("confidential", "confidential"), ("PUBLIC", None), ("", None)],
)
def test_a_class_that_is_not_known_is_private(written, visibility):
    events = read_and_read_back(ics(f"DTSTART:20270302T090000Z\nCLASS:{written}"))
    assert [event.get("visibility") for event in events] == [visibility] * 2


def daily_with_a_second(series_class, instance_class):
    return ics(
        f"UID:1\nDTSTART:20270302T090000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=2\n{series_class}",
        "UID:1\nRECURRENCE-ID:20270303T090000Z\nDTSTART:20270303T090000Z\nDURATION:PT1H\n"
        f"SUMMARY:Therapy\n{instance_class}",
    )


@pytest.mark.parametrize(
    ("series", "instance", "visibilities"),
    [
        ("", "CLASS:PRIVATE", [None, "private"]),
        ("CLASS:PRIVATE", "CLASS:PUBLIC", ["private", None]),
        ("CLASS:PRIVATE", "", ["private", "private"]),
    ],
)
def test_an_instance_may_have_its_own_class(series, instance, visibilities):
    for event in read_and_read_back(daily_with_a_second(series, instance)):
        listed = Player(scenario_of(collection=[event])).listed()
        assert [found.get("visibility") for found in listed] == visibilities


def test_a_private_instance_is_hidden_from_a_reader_and_can_rejoin_its_series():
    series = read(daily_with_a_second("", "CLASS:PRIVATE"))
    reader = sandbox_with(record(series["id"], BOB) | series)
    listings = [reader.listed(BOB, singleEvents=single) for single in (True, False)]
    sent = [listings, world_as_seen(reader.engine.world.snapshot(), ALICE)]
    assert "Therapy" not in json.dumps(sent)
    assert reader.listed(BOB, q="Therapy") == []
    assert ("2027-03-03T09:00:00Z", "2027-03-03T10:00:00Z") in reader.busy(BOB)

    owner = Player(scenario_of(collection=[series]))
    owner.patch_event(calendarId="primary", eventId=owner.listed()[1]["id"], visibility=None)
    assert [event.get("visibility") for event in owner.listed()] == [None, None]


def test_a_written_file_asks_a_server_to_mail_nobody(alice):
    series = alice.create_event(
        calendarId="primary",
        **LATE,
        recurrence=["RRULE:FREQ=DAILY;COUNT=2"],
        attendees=[{"email": BOB}],
    )
    alice.patch_event(calendarId="primary", eventId=alice.listed()[1]["id"], summary="Second")
    text = IcsFormat().write([alice.engine.world["events"][series["id"]]]).replace("\r\n ", "")
    people = [line for line in text.splitlines() if line.startswith(("ATTENDEE", "ORGANIZER"))]
    assert [";SCHEDULE-AGENT=CLIENT" in line for line in people] == [True] * 4


ALL_DAY = {"start": {"date": "2027-03-02"}, "end": {"date": "2027-03-03"}}
LATE = new_york(2, "22:00", "23:00")


@pytest.mark.parametrize(
    ("times", "until", "written"),
    [
        (LATE, "20270304", "20270305T045959Z"),
        (LATE, "20270304T220000", "20270305T045959Z"),
        (LATE, "20270305T030000Z", "20270305T030000Z"),
        (ALL_DAY, "20270304T235959Z", "20270304"),
    ],
)
def test_until_is_written_in_the_type_of_the_start(alice, times, until, written):
    series = alice.create_event(
        calendarId="primary", **times, recurrence=[f"RRULE:FREQ=DAILY;UNTIL={until}"]
    )
    text = IcsFormat().write([alice.engine.world["events"][series["id"]]])
    assert f"RRULE:FREQ=DAILY;UNTIL={written}" in text.splitlines()
    assert Player(scenario_of(collection=[read(text)])).starts() == alice.starts()
    assert len(alice.starts()) == 3
