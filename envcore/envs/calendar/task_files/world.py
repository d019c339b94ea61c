"""People, calendars and events as a task file has them. The office's files have them too."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field

from envcore.core.contract.task_file import Mistake, Part
from envcore.core.data import Json, content_hash, quoted
from envcore.core.world import Tables
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.tools.fields import Address, EventFields, EventTime, EventType, Response
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.access import Role
from envcore.envs.calendar.world.occurrences import UTC_ZONE, instance_at, occurrence_of
from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.times import (
    local,
    parse_event_time,
    parse_instant,
    written,
    zone_names,
)

MOST_ROWS = 5000


def _zone(name: str) -> str:
    if (known := zone_names().get(name.strip().lower())) is None:
        raise ValueError(f"{quoted(name)} is not an IANA time zone, such as Europe/London")
    return known


def _by_address(guest: Any) -> Any:
    return {"email": guest} if isinstance(guest, str) else guest


Zone = Annotated[str, AfterValidator(_zone)]
Clock = Annotated[str, Field(pattern=r"^([01]\d|2[0-3]):[0-5]\d$")]
Key = Annotated[str, Field(pattern=r"^[^\s]{1,200}$")]
When = Annotated[str | EventTime, Field(description="A date, or a time in its calendar's zone")]


class Hours(Part):
    start: Clock = "09:00"
    end: Clock = "17:00"


class Person(Part):
    """Or a room, if it has seats."""

    email: Address
    name: str = Field(min_length=1)
    team: str = Field("Staff", min_length=1)
    title: str | None = None
    timezone: Zone = "UTC"
    workingHours: Hours = Hours()
    seats: int | None = Field(None, ge=1)
    features: list[str] | None = None
    repliesAtOnce: bool = False

    @property
    def record(self) -> Json:
        unsaid = (
            {"workingHours"}
            if self.seats
            else {"repliesAtOnce"}
            if not self.repliesAtOnce
            else set()
        )
        return self.model_dump(exclude=unsaid, exclude_none=True) | (
            {"repliesAtOnce": True} if self.seats else {}
        )


class Calendar(Part):
    id: Key
    summary: str
    timeZone: Zone
    acl: dict[str, Role] = Field(description="Roles by rule, such as `user:ADDRESS: reader`")
    description: str | None = None
    location: str | None = None


class Guest(Part):
    email: Address
    responseStatus: Response = "accepted"
    displayName: str | None = None
    comment: str | None = None
    optional: bool | None = None
    resource: bool | None = None


Guests = list[Annotated[Guest, BeforeValidator(_by_address, json_schema_input_type=str | Guest)]]


class Details(Part, EventFields):
    attendees: Guests | None = None  # type: ignore[assignment]


class Instance(Details):
    """How one instance differs from its series."""

    start: EventTime | None = None
    end: EventTime | None = None


class Event(Details):
    id: Key | None = None
    calendar: Key | None = Field(None, description="Its organizer's. By default, the user's")
    start: When
    end: When
    status: Literal["confirmed", "tentative", "cancelled"] = "confirmed"
    eventType: EventType | None = None
    exceptions: dict[str, Instance] | None = Field(
        None, description="By start in UTC: 20270302T140000Z"
    )

    @classmethod
    def written(cls, record: Json, zone: str) -> Json:
        def short(when: Json) -> object:
            return when.get("date") or (when["dateTime"] if when.get("timeZone") == zone else when)

        kept = {field: record[field] for field in cls.model_fields if field in record}
        return kept | {edge: short(record[edge]) for edge in ("start", "end")}

    def record(self, user: str, zones: dict[str, str]) -> Json:
        """Raises ToolError where its times make no sense."""
        calendar = self.calendar or user
        fields = self.model_dump(exclude={"id", "calendar"}, exclude_none=True)
        for edge in ("start", "end"):
            if isinstance(when := fields[edge], str):
                is_a_day = len(when.strip()) == len("2027-03-02")
                when = (
                    {"date": when} if is_a_day else {"dateTime": when, "timeZone": zones[calendar]}
                )
            fields[edge] = parse_event_time(when, edge)
        for changed in fields.get("exceptions", {}).values():
            changed |= {
                e: parse_event_time(changed[e], e) for e in ("start", "end") if e in changed
            }
        key = self.id or records.derived_id(content_hash([calendar, fields]))
        return records.event(key, calendar, records.CREATED, fields)


class CalendarWorld(Part):
    user: Address = Field(description="The person for whom the player acts")
    now: str = Field(description="In their zone, unless it has an offset")
    week: date | None = Field(None, description="The week that the dashboard opens on")
    people: list[Person] = Field(min_length=1, max_length=500)
    calendars: list[Calendar] = Field(
        [], description="A person without one gets one that the user can read"
    )
    events: list[Event] = Field([], max_length=MOST_ROWS)

    @classmethod
    def written(cls, world: Tables, brief: Json) -> Json:
        calendars = world["calendars"]
        events = sorted(
            world.get("events", {}).values(), key=lambda e: (e["calendar"], str(e["start"]))
        )
        return {
            **{field: brief[field] for field in ("user", "now", "week")},
            "people": list(world["users"].values()),
            "calendars": list(calendars.values()),
            "events": [
                Event.written(one, calendars[one["calendar"]]["timeZone"]) for one in events
            ],
        }

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(next(one.timezone for one in self.people if one.email == self.user))

    @property
    def brief(self) -> Json:
        now = parse_instant(self.now, "now", self.zone)
        week = self.week or local(now, self.zone).date()
        about = {"user": self.user, "now": written(now, self.zone), "timeZone": self.zone.key}
        return {**about, "week": week.isoformat()}

    def tables(self) -> Tables:
        calendars = self._calendars()
        events = (event.record(self.user, self.zones) for event in self.events)
        return {
            "users": {person.email: person.record for person in self.people},
            "calendars": calendars,
            "events": {event["id"]: event for event in events},
        }

    @cached_property
    def zones(self) -> dict[str, str]:
        of_people = {person.email: person.timezone for person in self.people}
        return of_people | {calendar.id: calendar.timeZone for calendar in self.calendars}

    def mistakes(self) -> Iterator[Mistake]:
        if not any(one.email == self.user and not one.seats for one in self.people):
            yield ("world", "user"), f"{self.user} is not among the people."
            return
        try:
            parse_instant(self.now, "now", self.zone)
        except ToolError as error:
            yield ("world", "now"), f"{error} {error.failure['hint']}"
        yield from repeated(("world", "people"), [one.email for one in self.people])
        yield from repeated(("world", "calendars"), [one.id for one in self.calendars])
        yield from repeated(
            ("world", "events"), [one.id or content_hash(one.model_dump()) for one in self.events]
        )
        for number, event in enumerate(self.events):
            if problem := event_problem(event, self.user, self.zones):
                yield ("world", "events", number), problem

    def _calendars(self) -> dict[str, Json]:
        shared = {f"user:{self.user}": "reader"}
        usual = {one.email: records.primary_calendar(one.record, shared) for one in self.people}
        return usual | {one.id: one.model_dump(exclude_none=True) for one in self.calendars}


def event_problem(event: Event, user: str, zones: dict[str, str]) -> str | None:
    if event.calendar and event.calendar not in zones:
        return f"There is no calendar {quoted(event.calendar)}."
    try:
        record = event.record(user, zones)
        if record.get("recurrence"):
            series_of(record)
    except ToolError as error:
        return f"{error} {error.failure['hint']}"
    start, end, _ = occurrence_of(record, UTC_ZONE)
    if end <= start or ("date" in record["start"]) != ("date" in record["end"]):
        return "end must be after start, and both must be dates or both times."
    unknown = (stamp for stamp in record.get("exceptions", ()) if not instance_at(record, stamp))
    return next((f"The series has no instance {quoted(stamp)}." for stamp in unknown), None)


def repeated(path: tuple[str, ...], keys: list[str]) -> Iterator[Mistake]:
    seen: set[str] = set()
    for number, key in enumerate(keys):
        if key in seen:
            yield (*path, number), "An earlier item is the same, or has the same id."
        seen.add(key)
