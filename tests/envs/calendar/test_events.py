"""Events, series and free/busy. Most of these are things that Calendar Gym gets wrong."""

import re

import pytest

from tests.envs.calendar.sandbox import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    MARCH,
    ROOM,
    Player,
    new_york,
    record,
    sandbox_with,
)

WEEKLY = ["RRULE:FREQ=WEEKLY;COUNT=6"]


def at(start, end):
    return {"start": {"dateTime": start}, "end": {"dateTime": end}}


def test_offsets_and_zones_are_kept(alice):
    alice.create_event(
        calendarId="primary", **at("2027-03-03T09:00:00+02:00", "2027-03-03T10:00:00+02:00")
    )
    alice.book(day=2)
    assert alice.starts() == ["2027-03-02T14:00:00Z", "2027-03-03T07:00:00Z"]
    assert alice.starts(timeMin="2027-03-02T13:30:00Z", timeMax="2027-03-02T14:30:00Z")
    assert alice.starts(timeZone="Asia/Kolkata")[0] == "2027-03-02T19:30:00+05:30"
    assert alice.busy()[0] == ("2027-03-02T14:00:00Z", "2027-03-02T15:00:00Z")


def test_a_window_excludes_what_only_touches_it(alice):
    alice.book()
    assert alice.starts(timeMin="2027-03-02T15:00:00Z") == []
    assert alice.starts(timeMax="2027-03-02T14:00:00Z") == []


def test_a_series_has_its_count_keeps_its_hour_and_names_its_instances(alice):
    series = alice.book(recurrence=WEEKLY)
    assert [start[5:13] for start in alice.starts()] == [
        "03-02T14", "03-09T14", "03-16T13", "03-23T13", "03-30T13", "04-06T13",
    ]  # fmt: skip
    assert [event["id"] for event in alice.listed(singleEvents=False)] == [series["id"]]
    instances = alice.get_event_instances(
        calendarId="primary", eventId=series["id"], timeZone="Europe/London"
    )["items"]
    assert instances[2]["id"] == f"{series['id']}_20270316T130000Z"
    assert instances[4]["start"]["dateTime"] == "2027-03-30T14:00:00+01:00"
    assert {(i["recurringEventId"], i["iCalUID"], "recurrence" in i) for i in instances} == {
        (series["id"], series["iCalUID"], False)
    }


def test_exceptions_stand_and_changes_to_the_series_reach_every_instance(alice):
    series = alice.book(recurrence=WEEKLY)["id"]
    second, third = (event["id"] for event in alice.listed()[1:3])
    moved = alice.patch_event(
        calendarId="primary", eventId=second, **new_york(31, "11:00", "12:00")
    )
    assert moved["originalStartTime"]["dateTime"] == "2027-03-09T09:00:00-05:00"
    alice.delete_event(calendarId="primary", eventId=third)
    alice.patch_event(calendarId="primary", eventId=series, summary="Renamed")
    assert [start[5:10] for start in alice.starts()] == [
        "03-02",
        "03-23",
        "03-30",
        "03-31",
        "04-06",
    ]
    assert {event["summary"] for event in alice.listed()} == {"Renamed"}
    unexpanded = {event["id"]: event["status"] for event in alice.listed(singleEvents=False)}
    assert unexpanded == {series: "confirmed", second: "confirmed", third: "cancelled"}

    alice.patch_event(
        calendarId="primary", eventId=series, recurrence=["RRULE:FREQ=WEEKLY;COUNT=1"]
    )
    assert len(alice.starts()) == 1
    alice.delete_event(calendarId="primary", eventId=series)
    assert (alice.listed(), alice.listed(singleEvents=False), alice.busy()) == ([], [], [])


def test_one_instance_made_private_makes_the_series_private(alice):
    alice.book(recurrence=WEEKLY)
    target = {"calendarId": "primary", "eventId": alice.listed()[1]["id"]}
    alice.patch_event(**target, visibility="private")
    assert {event["visibility"] for event in alice.listed()} == {"private"}
    assert "more visible" in alice.failure("patch_event", **target, visibility="public")["message"]


def test_an_all_day_event_blocks_its_day_in_the_calendars_zone(alice):
    alice.create_event(
        calendarId="primary", start={"date": "2027-03-14"}, end={"date": "2027-03-15"}
    )
    assert alice.busy() == [("2027-03-14T05:00:00Z", "2027-03-15T04:00:00Z")]


def test_free_busy_merges_clips_and_reports_errors_by_calendar(alice):
    alice.book(status="tentative")
    alice.book(start="09:30", end="11:00")
    alice.book(start="12:00", end="13:00", transparency="transparent")
    assert alice.busy(timeMin="2027-03-02T14:15:00Z") == [
        ("2027-03-02T14:15:00Z", "2027-03-02T16:00:00Z")
    ]
    asked = [
        {"id": name} for name in (CAROL, DAVE, "nobody@example.com", "engineering@example.com")
    ]
    found = alice.query_freebusy(items=asked, **MARCH)
    calendars = found["calendars"]
    assert calendars[CAROL]["busy"] == [
        {"start": "2027-03-02T09:30:00Z", "end": "2027-03-02T10:30:00Z"}
    ]
    assert calendars[DAVE] == calendars["nobody@example.com"]
    assert calendars[DAVE]["errors"][0]["reason"] == "notFound"
    assert (
        found["groups"]["engineering@example.com"]["calendars"],
        len(calendars[BOB]["busy"]),
    ) == ([BOB], 1)


def test_query_free_gives_the_common_stretches(alice):
    day = {"timeMin": "2027-03-02T09:00:00Z", "timeMax": "2027-03-02T18:00:00Z"}

    def slots(**arguments):
        return [
            (s["start"][11:16], s["end"][11:16])
            for s in alice.query_free(**day, **arguments)["slots"]
        ]

    assert slots(attendees=[BOB, CAROL], durationMinutes=30) == [
        ("09:00", "09:30"),
        ("11:00", "18:00"),
    ]
    assert slots(attendees=[BOB, CAROL], durationMinutes=31) == [("11:00", "18:00")]
    assert slots(attendees=[ALICE, BOB], durationMinutes=30, workingHoursOnly=True) == [
        ("14:00", "17:00")
    ]
    assert (
        alice.failure("query_free", **day, attendees=[DAVE], durationMinutes=5)["kind"]
        == "not_found"
    )


def test_guests_get_a_copy_and_a_room_declines_a_clash(alice):
    first = alice.book(guests=[BOB, ROOM], sendUpdates="all")
    assert [guest["responseStatus"] for guest in first["attendees"]] == ["needsAction", "accepted"]
    assert first["notified"] == [BOB, ROOM]
    assert first["id"] in [event["id"] for event in alice.listed(BOB)]

    forced = [{"email": ROOM, "responseStatus": "accepted"}]
    second = alice.book(start="09:30", end="10:30", attendees=forced)
    assert second["attendees"][0]["responseStatus"] == "declined"
    assert alice.busy(ROOM) == [("2027-03-02T14:00:00Z", "2027-03-02T15:00:00Z")]
    later = alice.patch_event(
        calendarId="primary", eventId=second["id"], **new_york(2, "10:00", "11:00")
    )
    assert later["attendees"][0]["responseStatus"] == "accepted"
    alice.book(day=16, start="12:00", end="13:00", guests=[ROOM])
    series = alice.book(start="12:00", end="13:00", guests=[ROOM], recurrence=WEEKLY)
    assert series["attendees"][0]["responseStatus"] == "declined"


def test_a_guest_can_reply_and_leave_but_not_change_the_meeting():
    alice = sandbox_with(record("invite", BOB, guests=[ALICE, CAROL]))
    target = {"calendarId": "primary", "eventId": "invite"}
    for change in ({"summary": "Mine"}, {"attendees": [{"email": ALICE}, {"email": DAVE}]}):
        assert (
            alice.failure("patch_event", **target, **change)["reason"] == "forbiddenForNonOrganizer"
        )
    replied = alice.patch_event(
        **target, attendees=[{"email": ALICE, "responseStatus": "declined"}]
    )
    assert [guest["responseStatus"] for guest in replied["attendees"]] == [
        "declined",
        "needsAction",
    ]
    assert alice.busy() == []
    alice.delete_event(**target)
    assert (alice.listed(), alice.listed(BOB)[1]["status"]) == ([], "confirmed")


def test_patch_keeps_null_clears_and_update_replaces(alice):
    target = {
        "calendarId": "primary",
        "eventId": alice.book(location="Roof", guests=[BOB], description="Hi")["id"],
    }
    patched = alice.patch_event(**target, location=None, attendees=[{"email": CAROL}])
    assert ("location" in patched, patched["description"]) == (False, "Hi")
    assert [guest["email"] for guest in patched["attendees"]] == [CAROL]
    updated = alice.update_event(**target, **new_york(3, "09:00", "10:00"))
    assert updated.keys().isdisjoint({"summary", "description", "attendees"})
    assert updated["sequence"] == 1


def test_etags_ids_and_deleted_events(alice):
    event = alice.book(id="chosen1")
    target = {"calendarId": "primary", "eventId": "chosen1"}
    assert (
        alice.patch_event(**target, summary="New", ifMatch=event["etag"])["etag"] != event["etag"]
    )
    assert alice.failure("delete_event", **target, ifMatch=event["etag"])["http_status"] == 412
    again = {"calendarId": "primary", "id": "chosen1", **new_york(2, "09:00", "10:00")}
    assert alice.failure("create_event", **again)["http_status"] == 409
    alice.delete_event(**target)
    assert alice.get_event(**target)["status"] == "cancelled"
    assert (len(alice.listed()), len(alice.listed(showDeleted=True))) == (0, 1)
    assert len(alice.listed(updatedMin="2027-03-01T00:00:00Z")) == 1
    assert alice.failure("delete_event", **target)["http_status"] == 410


def test_pages_cover_everything_once(alice):
    ids = [alice.book(day=day)["id"] for day in (5, 4, 3, 2, 6)]
    seen, more = [], {}
    for _ in range(3):
        page = alice.list_events(calendarId="primary", maxResults=2, orderBy="updated", **more)
        seen += [event["id"] for event in page["items"]]
        more = {"pageToken": page.get("nextPageToken")}
    assert (seen, more) == (ids, {"pageToken": None})
    token = alice.list_events(calendarId="primary", maxResults=2)["nextPageToken"]
    assert "pageToken" in alice.failure("list_events", calendarId=BOB, pageToken=token)["message"]


def test_a_write_between_pages_skips_nothing(alice):
    alice.book(recurrence=["RRULE:FREQ=DAILY;COUNT=6"])
    query = {"calendarId": "primary", "singleEvents": True, "maxResults": 2}
    first = alice.list_events(**query)
    alice.delete_event(calendarId="primary", eventId=first["items"][0]["id"])
    second = alice.list_events(**query, pageToken=first["nextPageToken"])
    assert [event["start"]["dateTime"][8:10] for event in second["items"]] == ["04", "05"]


def test_an_event_can_be_sent_back_as_it_was_fetched():
    alice = sandbox_with(record("invite", BOB, guests=[ALICE, CAROL]))
    target = {"calendarId": "primary", "eventId": "invite"}
    event = alice.get_event(**target)
    event["attendees"][0]["responseStatus"] = "accepted"
    assert (
        "iCalUID" in alice.failure("update_event", **target, **event | {"iCalUID": "x"})["message"]
    )
    assert alice.update_event(**target, **event)["attendees"] == event["attendees"]


def test_a_room_is_asked_again_when_an_event_starts_to_block(alice):
    first = alice.book(guests=[ROOM], transparency="transparent")["id"]
    alice.book(guests=[ROOM])
    blocking = alice.patch_event(calendarId="primary", eventId=first, transparency="opaque")
    assert blocking["attendees"][0]["responseStatus"] == "declined"


def test_a_longer_series_keeps_its_exceptions_and_a_deleted_one_has_no_instances_to_patch(alice):
    series = {"calendarId": "primary", "eventId": alice.book(recurrence=WEEKLY)["id"]}
    instance = {"calendarId": "primary", "eventId": alice.listed()[1]["id"]}
    alice.delete_event(**instance)
    longer = alice.patch_event(**series, end={"dateTime": "2027-03-02T11:30:00"})
    assert (longer["end"]["dateTime"], len(alice.listed())) == ("2027-03-02T11:30:00-05:00", 5)
    too_early = ["RRULE:FREQ=WEEKLY;UNTIL=20270301"]
    assert "UNTIL" in alice.failure("patch_event", **series, recurrence=too_early)["message"]
    alice.delete_event(**series)
    assert alice.failure("patch_event", **instance, status="confirmed")["http_status"] == 410


def test_search_and_filters(alice):
    alice.book(summary="Plan", guests=[BOB])
    other = alice.book(summary="Deep work", location="Roof", eventType="focusTime")
    assert [event["summary"] for event in alice.listed(q="brennan")] == ["Plan"]
    for query in ({"q": "ROOF deep"}, {"eventTypes": ["focusTime"]}, {"iCalUID": other["iCalUID"]}):
        assert [event["id"] for event in alice.listed(**query)] == [other["id"]]


def test_ids_and_times_owe_nothing_to_chance_or_the_clock():
    first, second = Player().book(), Player().book()
    assert first == second
    assert re.fullmatch("[a-v0-9]{5,}", first["id"])
    assert first["created"].startswith("2027-03-01T14:00:00")


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "named"),
    [
        (
            "create_event",
            at("2027-03-02T09:00:00", "2027-03-02T10:00:00"),
            "format",
            "no UTC offset",
        ),
        ("create_event", at("tomorrow", "2027-03-02T10:00:00Z"), "format", "start.dateTime"),
        (
            "create_event",
            at("2027-03-02T09:00:00Z", "2027-03-02T08:00:00Z"),
            "validation",
            "after start",
        ),
        (
            "create_event",
            at("9999-12-31T23:00:00-12:00", "9999-12-31T23:30:00-12:00"),
            "validation",
            "years",
        ),
        ("create_event", new_york(14, "02:30", "04:00"), "validation", "clocks skip"),
        ("create_event", {"start": {"date": "2027-03-02"}}, "validation", "end is required"),
        (
            "create_event",
            {**new_york(2, "09:00", "10:00"), "start": {"date": "2027-03-02"}},
            "validation",
            "both",
        ),
        (
            "create_event",
            {**new_york(2, "09:00", "10:00"), "hangoutLink": "x"},
            "validation",
            "hangoutLink",
        ),
        (
            "create_event",
            {**new_york(2, "09:00", "10:00"), "attendees": [{"email": "Bob"}]},
            "validation",
            "search_directory",
        ),
        (
            "create_event",
            {**at("2027-03-02T09:00:00Z", "2027-03-02T10:00:00Z"), "recurrence": WEEKLY},
            "validation",
            "timeZone",
        ),
        (
            "list_events",
            {"timeMin": MARCH["timeMax"], "timeMax": MARCH["timeMin"]},
            "validation",
            "before",
        ),
        ("list_events", {"timeMin": "2027-03-02"}, "format", "timeMin"),
        ("list_events", {"timeZone": "../etc/passwd"}, "format", "IANA"),
        ("list_events", {"orderBy": "startTime"}, "validation", "singleEvents"),
        ("list_events", {"syncToken": "1"}, "validation", "syncToken"),
        ("get_event", {"eventId": "missing"}, "not_found", "missing"),
        ("quick_add_event", {}, "validation", "no tool"),
    ],
)
def test_bad_arguments_are_a_recoverable_step_that_changes_nothing(
    alice, tool, arguments, kind, named
):
    failure = alice.failure(tool, calendarId="primary", **arguments)
    assert (failure["kind"], failure["recoverable"]) == (kind, True)
    assert named in failure["message"]
    assert alice.episode.is_open


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("RRULE:FREQ=SECONDLY", "once a day"),
        ("RRULE:FREQ=DAILY;BYSECOND=1,2", "BYSECOND"),
        ("RRULE:FREQ=DAILY;COUNT=999999999", "5,000"),
        ("RRULE:FREQ=DAILY;INTERVAL=0", "INTERVAL"),
        ("RRULE:FREQ=DAILY;UNTIL=soon", "not a date"),
        ("DTSTART:20270302T090000", "no RRULE"),
    ],
)
def test_a_rule_past_the_limits_is_refused_by_name(alice, line, named):
    event = {"calendarId": "primary", **new_york(2, "09:00", "10:00"), "recurrence": [line]}
    assert named in alice.failure("create_event", **event)["message"]


def test_endless_and_barren_rules_and_windows_of_centuries_are_answered(alice):
    alice.book(recurrence=["RRULE:FREQ=DAILY"], guests=[ROOM])
    alice.book(recurrence=["RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=9"])
    ages = {"timeMin": "0001-01-01T00:00:00+14:00", "timeMax": "9999-12-31T23:59:59-12:00"}
    page = alice.list_events(calendarId="primary", singleEvents=True, **ages)
    assert (len(page["items"]), "nextPageToken" in page) == (250, True)
    assert alice.listed(q="nothing like it", **ages) == []
    assert alice.starts(timeMin="2099-01-01T00:00:00Z", timeMax="2099-01-02T00:00:00Z") == [
        "2099-01-01T14:00:00Z"
    ]
    assert "366 days" in alice.failure("query_freebusy", items=[{"id": ALICE}], **ages)["message"]
