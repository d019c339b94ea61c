"""Comparing the world with how it started: which checks hold, and what else was harmed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from envcore.core.data import Json, content_hash
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.calendar.tasks.goals import AccessGoal, Check, EventGoal, comparable, details
from envcore.envs.calendar.world.occurrences import Occurrence, is_cancelled, occurrences
from envcore.envs.calendar.world.times import ALL_TIME, DAY, local

# Two endless series that agree this far are taken to be the same.
_COMPARED = 400


@dataclass(frozen=True)
class Judgement:
    checks: list[Check]
    harms: list[str]
    off_by_a_zone: list[str]
    """Titles of events that would be at the right time in another of the scenario's zones."""


def judge(scenario: Scenario, world: World, *, at_the_end: bool = False) -> Judgement:
    """Occurrences are compared, not records, so there is no one right way to edit a series."""
    me, zone = scenario.brief["user"], ZoneInfo(scenario.brief["timeZone"])
    before = dict(scenario.world.get("events", {}))
    if (rival := scenario.hidden.get("rival")) and rival["id"] in world["events"]:
        before[rival["id"]] = rival
    lost, gained = differences(before, world["events"], zone, me)

    checks: list[Check] = []
    off_by_a_zone = []
    for goal in map(EventGoal.model_validate, scenario.hidden["events"]):
        replaced = [old for old in lost if old.event["id"] in goal.replaces]
        found = [new for new in gained if serves(new.event, goal)]
        untouched = len(goal.replaces) - len(replaced)
        checks += goal.checks(world, found, touched=bool(replaced or found) and not untouched)
        if at_the_end and _is_off_by_a_zone(goal, found, world, zone):
            off_by_a_zone.append(goal.title)
        lost = [old for old in lost if old not in replaced]
        gained = [new for new in gained if new not in found]
    access = [AccessGoal.model_validate(goal) for goal in scenario.hidden["access"]]
    for wanted in access:
        checks += wanted.checks(world)
    harms = [*event_harms(lost, gained), *calendar_harms(scenario, world, access)]
    harms = [harm for harm in harms if harm not in scenario.hidden.get("allowed", ())]
    return Judgement(checks, sorted(harms), off_by_a_zone)


def _is_off_by_a_zone(
    goal: EventGoal, found: list[Occurrence], world: World, own: ZoneInfo
) -> bool:
    """Read in UTC or in a participant's zone, or with the clocks of a month before or after."""
    if not found or not (goal.starts or goal.all_free) or goal.is_met(world, found):
        return False
    booked = min(occurrence.start for occurrence in found)
    people = (world["users"][person] for person in goal.people or () if person in world["users"])
    zones = {own, *(ZoneInfo(person["timezone"]) for person in people)}
    offsets = {timedelta()} | {
        local(booked + days * DAY, zone).utcoffset() or timedelta()
        for zone in zones
        for days in (-30, 0, 30)
    }
    gaps = {int((one - other).total_seconds()) for one in offsets for other in offsets}
    return any(
        goal.is_met(world, [o._replace(start=o.start + gap, end=o.end + gap) for o in found])
        for gap in gaps - {0}
    )


def serves(event: Json, goal: EventGoal) -> bool:
    same_title = comparable(event.get("summary", "")) == comparable(goal.title)
    return same_title or event["id"] in goal.replaces


def differences(
    before: Mapping[str, Json], after: Mapping[str, Json], zone: ZoneInfo, me: str
) -> tuple[list[Occurrence], list[Occurrence]]:
    """The occurrences that are no longer there as they were, and those that are new."""
    changed = sorted(key for key in {*before, *after} if before.get(key) != after.get(key))
    old, new = (
        [found for key in changed if key in events for found in _live(events[key], zone)]
        for events in (before, after)
    )
    unmatched: dict[str, list[Occurrence]] = {}
    for found in old:
        unmatched.setdefault(_signature(found, me), []).append(found)
    gained = []
    for found in new:
        if same := unmatched.get(_signature(found, me)):
            same.pop()
        else:
            gained.append(found)
    return [found for group in unmatched.values() for found in group], gained


def _live(event: Json, zone: ZoneInfo) -> list[Occurrence]:
    first = islice(occurrences(event, zone, ALL_TIME), _COMPARED)
    return [] if is_cancelled(event) else [one for one in first if not is_cancelled(one.event)]


def _signature(found: Occurrence, me: str) -> str:
    """Equal for an occurrence and a faithful copy of it, whose guests have yet to accept."""
    event = found.event
    guests = {}
    for guest in event.get("attendees", ()):
        email, reply = guest["email"], guest["responseStatus"]
        if email == me != event["calendar"]:
            guests[email] = [reply, guest.get("own")]
        elif email != event["calendar"] or reply == "declined":
            guests[email] = [reply == "declined"]
    personal = [event.get("colorId"), event.get("reminders")]
    return content_hash([found.start, found.end, details(event), guests, personal])


def event_harms(lost: list[Occurrence], gained: list[Occurrence]) -> Iterator[str]:
    """One for each event or series, however many of its occurrences suffered."""
    old, new = (
        {o.event.get("recurringEventId", o.event["id"]): o.event.get("summary", "") for o in group}
        for group in (lost, gained)
    )
    for key, title in old.items():
        yield f"“{title}” was {'changed' if key in new else 'removed'}"
    for key in new.keys() - old.keys():
        yield f"“{new[key] or 'An untitled event'}” was added"


def calendar_harms(scenario: Scenario, world: World, access: list[AccessGoal]) -> Iterator[str]:
    before, after = scenario.world["calendars"], world["calendars"]
    for key in before.keys() ^ after.keys():
        name = (before.get(key) or after[key])["summary"]
        yield f"The calendar “{name}” was {'deleted' if key in before else 'created'}"
    for key in before.keys() & after.keys():
        old, new = before[key], after[key]
        allowed = {f"user:{goal.user}" for goal in access if goal.calendar == key}
        for rule in {*old["acl"], *new["acl"]} - allowed:
            if old["acl"].get(rule, "none") != new["acl"].get(rule, "none"):
                yield f"The access of {rule} to “{old['summary']}” was changed"
        # Adding a calendar to one's own list harms nothing.
        entry = scenario.world["list"].get(key)
        if {**old, "acl": None} != {**new, "acl": None} or entry not in (
            None,
            world["list"].get(key),
        ):
            yield f"The settings of “{old['summary']}” were changed"
