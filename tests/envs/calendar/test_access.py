import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envcore.envs.calendar.ics import IcsFormat
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.withholding import world_as_seen
from envcore.envs.calendar.world.access import ROLES
from envcore.envs.calendar.world.availability import merged
from envcore.runtime.visibility import visible
from tests.envs.calendar.sandbox import (
    ALICE,
    BOB,
    CAROL,
    DAVE,
    MARCH,
    ROOM,
    new_york,
    record,
    sandbox_with,
)


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        ("none", ""),
        ("freeBusyReader", "times"),
        ("reader", "times read"),
        ("writerWithoutPrivateAccess", "times read write"),
        ("writer", "times read write read-private write-private see-acl"),
        ("owner", "times read write read-private write-private see-acl share"),
    ],
)
def test_what_each_role_may_do(role, allowed):
    events = (
        record("open1", DAVE),
        record("secret1", DAVE, day=4, summary="Mine", visibility="private"),
    )
    alice = sandbox_with(*events, roles={DAVE: role})

    def result(tool, **arguments):
        return alice.attempt(tool, calendarId=DAVE, **arguments)["result"] or {}

    can = {
        "times": len(result("list_events").get("items", ())) == 2,
        "read": "summary" in result("get_event", eventId="open1"),
        "write": result("patch_event", eventId="open1", location="Roof"),
        "read-private": "summary" in result("get_event", eventId="secret1"),
        "write-private": result("patch_event", eventId="secret1", location="Roof"),
        "see-acl": result("list_acl_rules"),
        "share": result("insert_acl_rule", role="reader", scope={"type": "user", "value": BOB}),
    }
    assert [name for name, holds in can.items() if holds] == allowed.split()


def test_a_denial_says_so_and_an_unshared_calendar_looks_like_none(alice):
    event = new_york(2, "09:00", "10:00")
    assert alice.attempt("create_event", calendarId=BOB, **event)["status"] == "denied"
    assert "invite" in alice.failure("create_event", calendarId=BOB, **event)["hint"]
    unshared, unknown = (
        alice.failure("list_events", calendarId=c) for c in (DAVE, "x@example.com")
    )
    assert json.dumps(unshared).replace("dave", "x") == json.dumps(unknown)


@pytest.mark.parametrize("rule", ["domain:example.com", "group:product@example.com", "default"])
def test_wider_rules_grant_access_too(rule):
    alice = sandbox_with(record("open1", DAVE))
    calendar = alice.engine.world["calendars"][DAVE]
    alice.engine.world.put("calendars", DAVE, {**calendar, "acl": {rule: "reader"}})
    assert [event["summary"] for event in alice.listed(DAVE)] == ["Theirs"]


def test_the_token_is_checked_as_well_as_the_role():
    alice = sandbox_with(scopes=["calendar.events.readonly"])
    assert alice.listed() == []
    for name, tool in TOOLS.items():
        if tool.accepts and name not in ("list_events", "get_event", "get_event_instances"):
            failure = alice.failure(name)
            assert (failure["reason"], failure["recoverable"]) == ("insufficientPermissions", False)


def test_calendars_their_list_and_their_rules(alice):
    made = alice.create_calendar(summary="Team", description="Ours", timeZone="europe/paris")
    team = {"calendarId": made["id"]}
    assert alice.patch_calendar(**team, location="Paris")["description"] == "Ours"
    assert (
        alice.update_calendar(**team, summary="Crew").keys().isdisjoint({"description", "location"})
    )
    assert alice.get_calendar(**team)["timeZone"] == "Europe/Paris"

    alice.update_calendar_in_list(**team, hidden=True, colorId="3")
    assert [c["id"] for c in alice.get_calendar_list(minAccessRole="writer")["items"]] == [ALICE]
    assert "hidden" not in alice.replace_calendar_in_list(**team, selected=True)
    alice.remove_calendar_from_list(calendarId=BOB)
    assert alice.failure("get_calendar_from_list", calendarId=BOB)["kind"] == "not_found"
    assert alice.add_calendar_to_list(id=BOB)["accessRole"] == "reader"

    scope = {"type": "user", "value": "Bob@Example.com"}
    rule = {**team, "ruleId": alice.insert_acl_rule(**team, scope=scope, role="reader")["id"]}
    assert alice.engine.world["outbox"][str(len(alice.episode.steps) - 1)]["to"] == [BOB]
    alice.update_acl_rule(**rule, scope=scope, role="writer")
    assert alice.get_acl_rule(**rule)["role"] == "writer"
    alice.delete_acl_rule(**rule)
    assert [r["id"] for r in alice.list_acl_rules(**team)["items"]] == [f"user:{ALICE}"]
    own = {"calendarId": "primary", "ruleId": f"user:{ALICE}"}
    assert alice.failure("patch_acl_rule", **own, role="reader")["reason"] == "cannotChangeOwnAcl"

    event = alice.book()["id"]
    assert (
        alice.failure("move_event", calendarId="primary", eventId=event, destination=BOB)["kind"]
        == "permission"
    )
    alice.move_event(calendarId="primary", eventId=event, destination=made["id"])
    assert (len(alice.listed()), len(alice.listed(made["id"]))) == (0, 1)
    assert alice.failure("clear_calendar", **team)["kind"] == "validation"
    assert alice.failure("delete_calendar", calendarId="primary")["kind"] == "validation"
    alice.delete_calendar(**team)
    assert alice.failure("list_events", **team)["kind"] == "not_found"
    alice.book()
    alice.clear_calendar(calendarId="primary")
    assert alice.listed() == []


def test_the_directory_finds_people_and_rooms(alice):
    assert [u["email"] for u in alice.search_directory(query="Dave in design")["items"]] == [DAVE]
    assert [u["email"] for u in alice.search_directory(minSeats=8)["items"]] == [ROOM]
    assert alice.get_user_by_email(email=CAROL)["timezone"] == "Asia/Kolkata"


rules = st.sampled_from([None, "RRULE:FREQ=DAILY;COUNT=20", "RRULE:FREQ=WEEKLY;BYDAY=MO,SU"])
writes = st.lists(
    st.tuples(
        st.sampled_from(["book", "book", "all day", "move", "delete"]),
        st.integers(1, 28),
        st.integers(4, 20),
        rules,
        st.sampled_from([{}, {"transparency": "transparent"}, {"status": "tentative"}]),
    ),
    max_size=8,
)


@given(writes=writes, calendar=st.sampled_from([ALICE, BOB, CAROL, ROOM]))
def test_free_busy_agrees_with_the_listed_events(writes, calendar):
    alice = sandbox_with()
    for verb, day, hour, rule, fields in writes:
        times = new_york(day, f"{hour:02}:00", f"{hour + 2:02}:30")
        if verb == "all day":
            times = {
                "start": {"date": f"2027-03-{day:02}"},
                "end": {"date": f"2027-03-{day + 1:02}"},
            }
        existing = alice.listed()
        if verb in ("move", "delete") and existing:
            target = {"calendarId": "primary", "eventId": existing[day % len(existing)]["id"]}
            alice.patch_event(**target, **times) if verb == "move" else alice.delete_event(**target)
        else:
            guests = [{"email": email} for email in (BOB, CAROL, ROOM)]
            event = {"attendees": guests, "recurrence": rule and [rule], **fields, **times}
            alice.create_event(calendarId="primary", **event)

    zone = ZoneInfo(alice.get_calendar(calendarId=calendar)["timeZone"])
    low, high = (datetime.fromisoformat(MARCH[edge]) for edge in MARCH)

    def moment(when):
        start = datetime.fromisoformat(when.get("dateTime") or when["date"])
        return min(max(start.replace(tzinfo=start.tzinfo or zone), low), high).timestamp()

    listed = [
        (moment(event["start"]), moment(event["end"]))
        for event in alice.listed(calendar, maxResults=2500)
        if event.get("transparency") != "transparent"
        and not any(
            g.get("self") and g["responseStatus"] == "declined" for g in event.get("attendees", ())
        )
    ]
    busy = [tuple(moment({"dateTime": edge}) for edge in span) for span in alice.busy(calendar)]
    assert busy == merged(listed)


@given(
    role=st.sampled_from(ROLES[:4]),
    repeats=st.booleans(),
    calls=st.lists(st.tuples(st.sampled_from(sorted(TOOLS)), st.booleans()), max_size=12),
)
def test_nothing_sent_depends_on_what_the_caller_may_not_see(role, repeats, calls):
    """Two worlds that differ only in secrets answer every call, search and download alike."""

    def everything_sent(secret, guest):
        private = {"visibility": "private"} if role not in ("none", "freeBusyReader") else {}
        fields = dict.fromkeys(("summary", "description", "location", "iCalUID"), secret) | private
        recurrence = {"recurrence": ["RRULE:FREQ=DAILY;COUNT=3"]} if repeats else {}
        exceptions = {"exceptions": {"20270304T140000Z": {"summary": secret}}} if repeats else {}
        hidden = record("hidden1", CAROL, guests=[guest], **fields, **recurrence, **exceptions)
        unshared = record(secret, DAVE, day=len(secret), summary=secret)
        alice = sandbox_with(hidden, unshared, roles={CAROL: role})
        offered = {
            "calendarId": CAROL, "id": CAROL, "eventId": "hidden1", "destination": "primary",
            "email": CAROL, "items": [{"id": CAROL}, {"id": DAVE}], "durationMinutes": 30,
            "ruleId": f"user:{CAROL}", "summary": "Mine", **MARCH, **new_york(3, "09:00", "10:00"),
        }  # fmt: skip
        searches = [
            {"q": "surgery"},
            {"q": "doctor@"},
            {"iCalUID": "surgery"},
            {"singleEvents": True},
        ]
        for search in searches:
            alice.attempt("list_events", calendarId=CAROL, **search)
        for name, at_home in calls:
            arguments = {k: v for k, v in offered.items() if k in TOOLS[name].model_fields}
            if name == "query_free":
                arguments["attendees"] = [CAROL]
            if at_home and "calendarId" in arguments:
                arguments["calendarId"] = "primary"
            alice.attempt(name, **arguments)
        download = visible(alice.episode)
        count = len(download.steps)
        assert (
            download.world_after(count).get("events", {})
            == world_as_seen(alice.engine.world.snapshot(), ALICE)["events"]
        )
        ics = IcsFormat().write(download.world_after(count).get("events", {}).values())
        log = download.model_dump(exclude={"header": True, "steps": {"__all__": {"at", "digest"}}})
        return json.dumps([log, ics], sort_keys=True)

    assert everything_sent("surgery", "doctor@example.org") == everything_sent(
        "interview", "rival@example.org"
    )
