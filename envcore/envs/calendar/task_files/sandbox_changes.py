"""What was done in a sandbox, offered as checks."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from envcore.core.contract.task_file import Change
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.world import World
from envcore.envs.calendar.tasks.goals import AccessGoal, details, participants, with_times_written
from envcore.envs.calendar.tasks.judging import calendar_harms, differences, event_harms
from envcore.envs.calendar.world.access import role_on
from envcore.envs.calendar.world.occurrences import Occurrence, attendee
from envcore.envs.calendar.world.times import MINUTE, Span, local, midnight, spelled


class EventChange(NamedTuple):
    """To one event, or to the instances of one series."""

    lost: list[Occurrence]
    gained: list[Occurrence]

    def in_words(self, zone: ZoneInfo) -> str:
        first = (self.gained or self.lost)[0]
        verb = "Added" if not self.lost else "Changed" if self.gained else "Cancelled"
        start, count = local(first.start, zone), len(self.gained or self.lost)
        more = f", and {count - 1} more of its series" * (count > 1)
        title = first.event.get("summary", "")
        return f"{verb} “{title}”, {spelled(start.date())} at {start:%H:%M}{more}"

    def days(self, zone: ZoneInfo) -> Span:
        first = local(min(one.start for one in self.gained), zone).date()
        last = local(max(one.end for one in self.gained) - 1, zone).date()
        return midnight(first, zone), midnight(last + timedelta(days=1), zone)


def by_event(lost: list[Occurrence], gained: list[Occurrence]) -> list[EventChange]:
    groups: dict[str, EventChange] = {}
    for side, occurrences in enumerate((lost, gained)):
        for one in occurrences:
            key = one.event.get("recurringEventId") or one.event["id"]
            groups.setdefault(key, EventChange([], []))[side].append(one)
    return list(groups.values())


def changes_in(sandbox: Episode) -> list[Change]:
    scenario, world = sandbox.scenario, World(sandbox.world_after(len(sandbox.steps)))
    me, zone = scenario.brief["user"], ZoneInfo(scenario.brief["timeZone"])
    events = by_event(*differences(scenario.world.get("events", {}), world["events"], zone, me))
    return [*(_of_event(one, world, me, zone) for one in events), *_of_calendars(sandbox, world)]


def _of_event(change: EventChange, world: World, me: str, zone: ZoneInfo) -> Change:
    lost, gained = change
    first = (gained or lost)[0]
    dropped = {"checks": {"allowed": list(event_harms(lost, gained))}}
    goal: Json = {
        "title": first.event.get("summary", ""),
        "replaces": [one.event["id"] for one in lost],
        "count": len(gained),
    }
    if not gained:
        return Change(change.in_words(zone), {"keep": _asking(goal, zone), "drop": dropped})
    goal["people"] = sorted(participants(world, first.event))
    if any("seats" in world["users"].get(g["email"], {}) for g in first.event.get("attendees", ())):
        goal["seats"] = 1
    if first.event["calendar"] != me and (own := attendee(first.event, me)):
        goal["reply"] = [me, own["responseStatus"]]
    exact = {
        "starts": [one.start for one in gained],
        "minutes": (first.end - first.start) // MINUTE,
        "kept": details(first.event) if lost else None,
    }
    keep, loosen = (_asking(goal | part, zone) for part in (exact, {"window": change.days(zone)}))
    loosened = "the same title and people, at any time that day"
    return Change(
        change.in_words(zone), {"keep": keep, "loosen": loosen, "drop": dropped}, loosened
    )


def _asking(goal: Json, zone: ZoneInfo) -> Json:
    return {"checks": {"events": [with_times_written(goal, zone)]}}


def _of_calendars(sandbox: Episode, world: World) -> Iterator[Change]:
    """Only a person's access can be checked. The rest can be allowed."""
    start, harms = sandbox.scenario.world, set(calendar_harms(sandbox.scenario, world, []))
    for key in sorted(start["calendars"].keys() & world["calendars"].keys()):
        for email, user in sorted(start["users"].items()):
            goal = AccessGoal(calendar=key, user=email, role=role_on(world["calendars"][key], user))
            if own := harms - set(calendar_harms(sandbox.scenario, world, [goal])):
                harms -= own
                what = f"{user['name']} is {goal.role} on “{start['calendars'][key]['summary']}”"
                keep, drop = {"access": [goal.model_dump()]}, {"allowed": sorted(own)}
                yield Change(what, {"keep": {"checks": keep}, "drop": {"checks": drop}})
    yield from (Change(harm, {"drop": {"checks": {"allowed": [harm]}}}) for harm in sorted(harms))
