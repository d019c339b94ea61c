"""Stored events as an iCalendar file."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from functools import cache
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event, Timezone, vCalAddress, vRecur

from envcore.core.data import Json
from envcore.envs.calendar.world.access import is_private
from envcore.envs.calendar.world.occurrences import UTC_ZONE, exceptions_of
from envcore.envs.calendar.world.recurrence import last_day_of, series_of, until_for
from envcore.envs.calendar.world.rrule import rule_parts
from envcore.envs.calendar.world.times import instant_of, local

_TEXTS = ("summary", "description", "location")
_REPLIES = {"needsAction": "NEEDS-ACTION"}
# Imported events carry no time of change, and a file needs one.
_NO_STAMP = "2027-01-01T00:00:00Z"
_SCENARIO_YEARS = (2026, 2029)


def write_events(events: Iterable[Json]) -> str:
    calendar = Calendar(version="2.0", prodid="-//Playthrough//Calendar//EN")
    years = set()
    for event in events:
        years.add(_when(event["start"]).year)
        calendar.subcomponents += _components(event)
    first_year = min(max(min(years, default=2027), 1971), 2027)
    calendar.add_missing_timezones(first_date=date(first_year - 1, 1, 1))
    # Zones are defined before they are used, for readers that go through once.
    calendar.subcomponents.sort(key=lambda component: component.name != "VTIMEZONE")
    text: str = calendar.to_ical().decode()
    return text


def event_text(event: Json, extra: Mapping[str, str]) -> str:
    """An event and its changed instances, with `extra` properties on the first."""
    components = _components(event)
    for name, value in extra.items():
        components[0].add(name, value)
    return "".join(component.to_ical().decode() for component in components)


def zones_text(event: Json) -> str:
    """For the event's years and our scenarios'. Servers go by these, and not by a zone's name."""
    versions = (event, *event.get("exceptions", {}).values())
    times = (version.get(edge) or {} for version in versions for edge in ("start", "end"))
    zoned = [when for when in times if when.get("timeZone", "UTC") != "UTC"]
    years = [*_SCENARIO_YEARS, *(_when(when).year for when in zoned)]
    names = sorted({when["timeZone"] for when in zoned})
    return "".join(_zone_text(name, min(years), max(years)) for name in names)


@cache
def _zone_text(name: str, first_year: int, last_year: int) -> str:
    first, last = date(first_year, 1, 1), date(last_year + 1, 1, 1)
    zone = Timezone.from_tzid(name, first_date=first, last_date=last)
    text: str = zone.to_ical().decode()
    return text


def _components(event: Json) -> list[Event]:
    components = []
    for version in (event, *exceptions_of(event)):
        components.append(component := Event())
        for name, value in _properties(version, event):
            component.add(name, value)
    return components


def _properties(event: Json, series: Json) -> Iterator[tuple[str, object]]:
    yield "uid", series.get("iCalUID") or f"{series['id']}-{series['calendar']}"
    yield "dtstamp", datetime.fromisoformat(event.get("updated", _NO_STAMP)).astimezone(UTC)
    yield "dtstart", _when(event["start"], keeps_zone=bool(event.get("recurrence")))
    yield "dtend", _when(event["end"])
    yield "status", event["status"].upper()
    yield "sequence", event.get("sequence", 0)
    yield from ((field, event[field]) for field in _TEXTS if field in event)
    if "calendar" in event and event.get("attendees"):
        yield "organizer", _address(event["calendar"])
    if event.get("transparency") == "transparent":
        yield "transp", "TRANSPARENT"
    if event.get("visibility", "default") != "default":
        yield "class", event["visibility"].upper()
    elif is_private(series):
        yield "class", "PUBLIC"
    if "originalStartTime" in event:
        yield "recurrence-id", _when(event["originalStartTime"])
    if event.get("recurrence"):
        yield from _recurrence(event)
    for guest in event.get("attendees", ()):
        address, reply = _address(guest["email"]), guest["responseStatus"]
        address.params["PARTSTAT"] = _REPLIES.get(reply, reply.upper())
        if name := guest.get("displayName"):
            address.params["CN"] = " ".join(name.replace('"', "'").split())
        yield "attendee", address


def _address(email: str) -> vCalAddress:
    """Unmarked, a server mails invitations to guests and replies to organizers (RFC 6638, 7.1)."""
    address = vCalAddress(f"mailto:{email}")
    address.params["SCHEDULE-AGENT"] = "CLIENT"
    return address


def _recurrence(event: Json) -> Iterator[tuple[str, object]]:
    """Dates are written in the series' own form, which is all that strict readers take."""
    series = series_of(event)
    for line in event["recurrence"]:
        if (name := line.strip()[:6].rstrip(":;").lower()) in ("rrule", "exrule"):
            yield name, _rule(line.partition(":")[2], event["start"])
    extra = [start for start in series.extra if start != series.first]
    for name, values in (("rdate", extra), ("exdate", sorted(series.excluded, key=str))):
        for value in values:
            start = (
                value
                if isinstance(value, datetime)
                else datetime.combine(value, series.first.time())
            )
            yield name, start.replace(tzinfo=series.zone) if series.zone else start.date()


def _rule(text: str, start: Json) -> object:
    parts = rule_parts(text)
    until = parts.pop("UNTIL", "")
    is_utc_time = until.endswith("Z") and "dateTime" in start
    if until:
        parts["UNTIL"] = until if is_utc_time else until_for(last_day_of(until, start), start)
    return vRecur.from_ical(";".join(f"{name}={value}" for name, value in parts.items()))


def _when(when: Json, *, keeps_zone: bool = False) -> date | datetime:
    if "date" in when:
        return date.fromisoformat(when["date"])
    moment = local(instant_of(when, UTC_ZONE), ZoneInfo(when.get("timeZone", "UTC")))
    # Of an hour that comes twice, a local time can name only the first.
    return moment.astimezone(UTC) if moment.fold and not keeps_zone else moment
