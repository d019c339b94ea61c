"""What a task asks for, as conditions on the final world. How it got there does not matter."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from envcore.core.data import Frozen, Json
from envcore.core.world import World
from envcore.envs.calendar.world.access import Role, role_on
from envcore.envs.calendar.world.availability import free, working_spans
from envcore.envs.calendar.world.occurrences import Occurrence, attendee, blocks
from envcore.envs.calendar.world.times import MINUTE, Span, written

Check = tuple[str, bool]
"""A condition's name, and whether it holds."""
Aspect = Literal["time", "length", "people", "room", "reply", "location", "details"]


class Condition(NamedTuple):
    aspect: Aspect
    text: str
    holds: bool


class EventGoal(Frozen):
    """Occurrences that must exist in the end, in place of those that they replace."""

    title: str
    replaces: tuple[str, ...] = ()
    """Ids of the occurrences that the task allows to change."""
    count: int = 1
    starts: tuple[int, ...] | None = None
    window: Span | None = None
    minutes: int | None = None
    people: tuple[str, ...] | None = None
    """Exactly these take part, whoever organizes."""
    all_free: bool = False
    earliest: bool = False
    seats: int | None = None
    reply: tuple[str, str] | None = None
    """A guest, and the reply that they must have given."""
    location: str | None = None
    kept: Json | None = None
    """Fields that must stay as they were."""

    def checks(self, world: World, found: Sequence[Occurrence], *, touched: bool) -> list[Check]:
        """None holds before the player has done something about this goal."""
        name = f"“{self.title}”"
        if not self.count:
            return [(f"{name} is cancelled", touched and not found)]
        exists = touched and len(found) == self.count
        times = "once" if self.count == 1 else f"{self.count} times"
        is_meeting = all(o.event.get("eventType", "default") == "default" for o in found)
        first = [] if self.replaces else [(f"{name} is booked, {times}", exists and is_meeting)]
        conditions = self.conditions(world, found if exists else [])
        return first + [(f"{name} {text}", exists and holds) for _, text, holds in conditions]

    def is_met(self, world: World, found: Sequence[Occurrence]) -> bool:
        return all(condition.holds for condition in self.conditions(world, found))

    def conditions(self, world: World, found: Sequence[Occurrence]) -> Iterator[Condition]:
        if self.starts:
            starts = sorted(o.start for o in found) == sorted(self.starts)
            yield Condition("time", "starts at the right time", starts)
        if window := self.window:
            lies = all(_within(o[:2], [window]) for o in found)
            yield Condition("time", "lies in the time asked for", lies)
        if self.minutes:
            lasts = all(o.end - o.start == self.minutes * MINUTE for o in found)
            yield Condition("length", f"lasts {self.minutes} minutes", lasts)
        if self.people:
            are_right = all(self._has_its_people(world, o) for o in found)
            yield Condition("people", "has the right people", are_right)
        if self.all_free:
            at_work = all(self._at_work(world, o) for o in found)
            yield Condition("time", "is within everyone's working hours", at_work)
            are_free = all(_within(o[:2], self._free(world, o)) for o in found)
            yield Condition("time", "clashes with nothing", are_free)
        if self.earliest:
            is_first = all(self._is_earliest(world, o) for o in found)
            yield Condition("time", "takes the earliest slot", is_first)
        if self.seats:
            is_seated = all(self._seated(world, o) for o in found)
            yield Condition("room", "has one room, free and large enough", is_seated)
        if self.reply:
            guests = [attendee(o.event, self.reply[0]) or {} for o in found]
            has_replied = all(guest.get("responseStatus") == self.reply[1] for guest in guests)
            yield Condition("reply", f"is {self.reply[1]}", has_replied)
        if self.location:
            places = [comparable(o.event.get("location", "")) for o in found]
            is_there = all(place == comparable(self.location) for place in places)
            yield Condition("location", "has the right location", is_there)
        if kept := self.kept:
            same = all(details(o.event).items() >= kept.items() for o in found)
            yield Condition("details", "keeps its other details", same)

    def first_slot(self, world: World, found: Occurrence) -> Span | None:
        """The earliest time in the window at which everyone is at work and free."""
        length = (self.minutes or 0) * MINUTE
        slots = (s for s in self._free(world, found, at_work=True) if s[1] - s[0] >= length)
        return next(((start, start + length) for start, _ in slots), None)

    def _has_its_people(self, world: World, found: Occurrence) -> bool:
        people = participants(world, found.event)
        taking_part = self.reply or all(blocks(found.event, email) for email in people)
        has_unasked_room = not self.seats and rooms_of(world, found.event)
        return people == set(self.people or ()) and bool(taking_part) and not has_unasked_room

    def _at_work(self, world: World, found: Occurrence) -> bool:
        span, users = found[:2], world["users"]
        return all(_within(span, list(working_spans(users[p], span))) for p in self.people or ())

    def _free(self, world: World, found: Occurrence, *, at_work: bool = False) -> list[Span]:
        window, own = self.window or found[:2], found.event["id"]
        return free(world, self.people or (), window, working_hours=at_work, but_for=own)

    def _is_earliest(self, world: World, found: Occurrence) -> bool:
        slot = self.first_slot(world, found)
        return slot is not None and found.start == slot[0]

    def _seated(self, world: World, found: Occurrence) -> bool:
        rooms = rooms_of(world, found.event)
        has_one = len(rooms) == 1 and blocks(found.event, rooms[0])
        return has_one and world["users"][rooms[0]]["seats"] >= self.seats


class AccessGoal(Frozen):
    calendar: str
    user: str
    role: Role

    def checks(self, world: World) -> list[Check]:
        user = world["users"][self.user]
        role = role_on(world["calendars"].get(self.calendar), user)
        return [(f"{user['name']} has the access that is needed, and no more", role == self.role)]


def comparable(text: str) -> str:
    return " ".join(text.casefold().split()).strip("\"'“”.").removeprefix("the ")


def participants(world: World, event: Json) -> set[str]:
    everyone = {event["calendar"], *(guest["email"] for guest in event.get("attendees", ()))}
    return everyone - set(rooms_of(world, event))


def details(event: Json) -> Json:
    """What a change of time or a reply should leave alone, with the defaults filled in."""
    return {
        "calendar": event["calendar"],
        "summary": event.get("summary", ""),
        "description": event.get("description", ""),
        "location": event.get("location", ""),
        "visibility": event.get("visibility", "default"),
        "transparency": event.get("transparency", "opaque"),
        "status": event["status"],
        "eventType": event.get("eventType", "default"),
        "guestsCanModify": event.get("guestsCanModify", False),
    }


def rooms_of(world: World, event: Json) -> list[str]:
    guests = (guest["email"] for guest in event.get("attendees", ()))
    return [email for email in guests if "seats" in world["users"].get(email, {})]


def _within(span: Span, spans: Sequence[Span]) -> bool:
    return any(low <= span[0] and span[1] <= high for low, high in spans)


def with_times_written(goal: Json, zone: ZoneInfo) -> Json:
    times = {field: goal[field] for field in ("starts", "window") if goal.get(field)}
    return goal | {field: [written(at, zone) for at in given] for field, given in times.items()}
