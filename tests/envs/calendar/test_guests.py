"""Whose word a reply is, and what a guest sees after being taken off a meeting."""

import pytest

from envcore.core import rerun
from envcore.core.engine import Engine
from envcore.core.episode import Header
from envcore.envs.calendar.actions import call
from tests.envs.calendar.sandbox import (
    ALICE,
    BOB,
    CAROL,
    ENV,
    new_york,
    record,
    sandbox_with,
    scenario_of,
)

WEEKLY = ["RRULE:FREQ=WEEKLY;COUNT=3"]


def replies(event):
    return {guest["email"]: guest["responseStatus"] for guest in event["attendees"]}


def statuses(player, calendar, **query):
    return [event["status"] for event in player.listed(calendar, **query)]


def test_an_organizer_replies_only_for_herself_and_is_told_so(alice):
    guests = [
        {"email": email, "responseStatus": "accepted", "comment": "Gladly"}
        for email in (ALICE, BOB)
    ]
    booked = alice.book(attendees=guests)
    assert replies(booked) == {ALICE: "accepted", BOB: "needsAction"}
    assert ["comment" in guest for guest in booked["attendees"]] == [True, False]
    assert booked["ignoredReplies"] == [BOB]
    sent_back = alice.update_event(calendarId="primary", eventId=booked["id"], **booked)
    assert "ignoredReplies" not in sent_back


@pytest.mark.parametrize("organizer", [ALICE, CAROL])
def test_nobody_frees_a_guests_time_by_declining_for_them(organizer):
    meeting = record("meeting", organizer, guests=[BOB, ALICE], guestsCanModify=True)
    meeting["attendees"][0]["responseStatus"] = "accepted"
    alice = sandbox_with(meeting)
    before = alice.busy(BOB)
    changed = alice.patch_event(
        calendarId="primary",
        eventId="meeting",
        attendees=[{"email": email, "responseStatus": "declined"} for email in (BOB, ALICE)],
    )
    assert replies(changed) == {BOB: "accepted", ALICE: "declined"}
    assert alice.busy(BOB) == before


def test_someone_who_may_write_to_a_guests_calendar_replies_there():
    alice = sandbox_with(record("meeting", ALICE, guests=[BOB]), roles={BOB: "writer"})
    reply = [{"email": BOB, "responseStatus": "accepted"}]
    replied = alice.patch_event(calendarId=BOB, eventId="meeting", attendees=reply)
    assert (replies(replied), "ignoredReplies" in replied) == ({BOB: "accepted"}, False)


def test_a_dropped_guest_has_a_cancelled_copy_until_invited_again():
    meeting = record("meeting", ALICE, guests=[BOB, CAROL], guestsCanModify=True)
    alice = sandbox_with(meeting, roles={BOB: "owner"})
    mine, his = ({"calendarId": c, "eventId": "meeting"} for c in ("primary", BOB))
    assert alice.patch_event(**mine, attendees=None, sendUpdates="all")["notified"] == [BOB, CAROL]

    assert alice.get_event(**his)["status"] == "cancelled"
    assert statuses(alice, BOB, q="Theirs") == []
    assert statuses(alice, BOB, q="Theirs", showDeleted=True) == ["cancelled"]
    assert statuses(alice, BOB, updatedMin="2027-03-01T00:00:00Z") == ["cancelled"]
    assert (statuses(alice, "primary"), len(alice.busy(BOB))) == (["confirmed"], 1)
    assert alice.failure("patch_event", **his, summary="Mine now")["http_status"] == 410

    alice.patch_event(**mine, attendees=[{"email": BOB}])
    assert alice.get_event(**his)["status"] == "confirmed"


def test_a_guest_who_is_dropped_from_one_instance_sees_that_one_cancelled(alice):
    series = alice.book(guests=[BOB], recurrence=WEEKLY)["id"]
    second = alice.listed()[1]["id"]
    alice.patch_event(calendarId="primary", eventId=second, attendees=[])
    shown = statuses(alice, BOB, q="Sync", showDeleted=True)
    assert shown == ["confirmed", "cancelled", "confirmed"]
    assert statuses(alice, BOB, q="Sync", singleEvents=False) == ["confirmed", "cancelled"]

    alice.patch_event(calendarId="primary", eventId=series, attendees=[])
    assert statuses(alice, BOB, q="Sync", singleEvents=False) == []
    assert statuses(alice, BOB, q="Sync", showDeleted=True) == ["cancelled"] * 3


def test_an_episode_of_the_first_engine_still_verifies_resumes_and_forks():
    first = Engine(ENV.at_version(1), scenario_of(), ENV.rules(ENV.task("sandbox"), None))
    guests = [{"email": BOB, "responseStatus": "accepted"}]
    booking = {"id": "meeting", "attendees": guests, **new_york(2, "09:00", "10:00")}
    first.step(call("create_event", calendarId="primary", **booking))
    first.step(call("patch_event", calendarId="primary", eventId="meeting", attendees=[]))
    stored = first.episode
    # As release 0.1.0 logged them.
    assert [step.digest for step in stored.steps] == [
        "d6409a73acf91e4dd803458de1f7d8ed",
        "5322eecf7b27c855ae01993775bc3442",
    ]
    assert (stored.engine_version, rerun.verify(ENV, stored).outcome) == (1, "verified")
    assert rerun.regrade(ENV, stored, None).steps[0].observation == stored.steps[0].observation
    for engine in (rerun.resume(ENV, stored), rerun.fork(ENV, stored, 1, Header())):
        engine.step(call("create_event", calendarId="primary", **booking | {"id": "another"}))
        assert rerun.verify(ENV, engine.episode).outcome == "verified"
