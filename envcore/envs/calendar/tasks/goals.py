"""What a task asks for, as conditions on the final world. How it got there does not matter."""

from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from envcore.core.data import Frozen, Json
from envcore.core.world import World
from envcore.envs.calendar.world.access import Role, role_on
from envcore.envs.calendar.world.availability import free, working_spans
from envcore.envs.calendar.world.occurrences import Occurrence, attendee, blocks
from envcore.envs.calendar.world.times import MINUTE, Span, written

Check = tuple[str, bool]
"""A condition's name, and whether it holds."""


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
        conditions = self._conditions(world, found if exists else [])
        return first + [(f"{name} {text}", exists and holds) for text, holds in conditions]

    def is_met(self, world: World, found: Sequence[Occurrence]) -> bool:
        return all(holds for _, holds in self._conditions(world, found))

    def _conditions(self, world: World, found: Sequence[Occurrence]) -> Iterator[Check]:
        if self.starts:
            yield "starts at the right time", sorted(o.start for o in found) == sorted(self.starts)
        if window := self.window:
            yield "lies in the time asked for", all(_within(o[:2], [window]) for o in found)
        if self.minutes:
            lasts = all(o.end - o.start == self.minutes * MINUTE for o in found)
            yield f"lasts {self.minutes} minutes", lasts
        if self.people:
            yield "has the right people", all(self._has_its_people(world, o) for o in found)
        if self.all_free:
            yield "is within everyone's working hours", all(self._at_work(world, o) for o in found)
            yield "clashes with nothing", all(_within(o[:2], self._free(world, o)) for o in found)
        if self.earliest:
            yield "takes the earliest slot", all(self._is_earliest(world, o) for o in found)
        if self.seats:
            yield "has one room, free and large enough", all(self._seated(world, o) for o in found)
        if self.reply:
            guests = [attendee(o.event, self.reply[0]) or {} for o in found]
            yield (
                f"is {self.reply[1]}",
                all(g.get("responseStatus") == self.reply[1] for g in guests),
            )
        if self.location:
            places = [comparable(o.event.get("location", "")) for o in found]
            yield "has the right location", all(p == comparable(self.location) for p in places)
        if kept := self.kept:
            same = all(details(o.event).items() >= kept.items() for o in found)
            yield "keeps its other details", same

    def _has_its_people(self, world: World, found: Occurrence) -> bool:
        people = participants(world, found.event)
        taking_part = self.reply or all(blocks(found.event, email) for email in people)
        has_unasked_room = not self.seats and _rooms(world, found.event)
        return people == set(self.people or ()) and bool(taking_part) and not has_unasked_room

    def _at_work(self, world: World, found: Occurrence) -> bool:
        span, users = found[:2], world["users"]
        return all(_within(span, list(working_spans(users[p], span))) for p in self.people or ())

    def _free(self, world: World, found: Occurrence, *, at_work: bool = False) -> list[Span]:
        window, own = self.window or found[:2], found.event["id"]
        return free(world, self.people or (), window, working_hours=at_work, but_for=own)

    def _is_earliest(self, world: World, found: Occurrence) -> bool:
        length = (self.minutes or 0) * MINUTE
        slots = [s for s in self._free(world, found, at_work=True) if s[1] - s[0] >= length]
        return bool(slots) and found.start == slots[0][0]

    def _seated(self, world: World, found: Occurrence) -> bool:
        rooms = _rooms(world, found.event)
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
    return everyone - set(_rooms(world, event))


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


def _rooms(world: World, event: Json) -> list[str]:
    guests = (guest["email"] for guest in event.get("attendees", ()))
    return [email for email in guests if "seats" in world["users"].get(email, {})]


def _within(span: Span, spans: Sequence[Span]) -> bool:
    return any(low <= span[0] and span[1] <= high for low, high in spans)


def with_times_written(goal: Json, zone: ZoneInfo) -> Json:
    times = {field: goal[field] for field in ("starts", "window") if goal.get(field)}
    return goal | {field: [written(at, zone) for at in given] for field, given in times.items()}
