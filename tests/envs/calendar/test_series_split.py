"""“This and following” changes the later instances, and only those."""

from zoneinfo import ZoneInfo

import pytest

from envcore.envs.calendar.actions import call
from envcore.envs.calendar.series_split import can_split, ending_before, starting_at
from envcore.envs.calendar.world.agenda import agenda
from envcore.envs.calendar.world.times import parse_instant

ZONE = ZoneInfo("Europe/London")
YEAR = parse_instant("2031-01-01T00:00:00Z", ""), parse_instant("2032-01-01T00:00:00Z", "")
TIMED = {
    edge: {"dateTime": f"2031-03-17T{hour}:00:00", "timeZone": ZONE.key}
    for edge, hour in (("start", "09"), ("end", "10"))
}
ALL_DAY = {"start": {"date": "2031-03-17"}, "end": {"date": "2031-03-18"}}


@pytest.mark.parametrize("times", [TIMED, ALL_DAY])
@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=WEEKLY;COUNT=7",
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH",
        "FREQ=MONTHLY;BYDAY=3MO;UNTIL=20311101",
    ],
)
def test_a_split_keeps_every_time_and_every_deletion(service, rule, times):
    episode = service.start("calendar", {"task_id": "sandbox", "seed": 1}, "python")

    def take(action):
        after = service.step(episode.id, action)
        assert after.steps[-1].observation["error"] is None
        world = after.world_after(len(after.steps))
        entries = agenda(world, me := after.scenario.brief["user"], [me], YEAR, ZONE)
        return world["events"], [e for e in entries if e.event["summary"] in ("Old", "New")]

    _, entries = take(
        call(
            "create_event",
            calendarId="primary",
            summary="Old",
            recurrence=[f"RRULE:{rule}"],
            **times,
        )
    )
    take(call("delete_event", calendarId="primary", eventId=entries[1].event["id"]))
    events, before = take(
        call("delete_event", calendarId="primary", eventId=entries[4].event["id"])
    )
    series, instance = events[before[0].event["recurringEventId"]], before[2].event
    assert (can_split(series, before[0].event), can_split(series, instance)) == (False, True)
    take(ending_before(series, instance))
    _, after = take(starting_at(series, instance, {"summary": "New"}))
    assert [entry[1:3] for entry in after] == [entry[1:3] for entry in before]
    assert [entry.event["summary"] for entry in after] == ["Old"] * 2 + ["New"] * (len(before) - 2)
