"""The events of an iCalendar file, as the world stores them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from icalendar import vDuration

from envcore.core.contract.files import Item, Problem, ReadItem
from envcore.core.data import Json, quoted, storable
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.ics.blocks import (
    MAX_PROPERTY_MEGABYTES,
    Block,
    Property,
    parse_calendars,
)
from envcore.envs.calendar.ics.zones import Zones
from envcore.envs.calendar.tasks.sandbox import ZONE
from envcore.envs.calendar.world.occurrences import UTC_ZONE, instance_at, occurrence_of, stamp_of
from envcore.envs.calendar.world.records import derived_id
from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.times import (
    FIRST_YEAR,
    LAST_DAY,
    LAST_YEAR,
    local,
    seconds,
    timed,
    zone_names,
)

When = date | datetime
"""A day, or an aware time."""

_TEXTS = {"SUMMARY": "summary", "DESCRIPTION": "description", "LOCATION": "location"}
_CHOICES = {
    "STATUS": ("status", ("tentative", "cancelled")),
    "TRANSP": ("transparency", ("transparent",)),
}
# RFC 5545 has any other class read as private.
_CLASSES = {"": None, "PUBLIC": None, "CONFIDENTIAL": "confidential"}
_REPLIES = {"ACCEPTED": "accepted", "DECLINED": "declined", "TENTATIVE": "tentative"}
_OVERRIDABLE = ("start", "end", "attendees", "status", "transparency", *_TEXTS.values())
_TIME = re.compile(r"[0-9]{8}(T[0-9]{4}([0-9]{2})?Z?)?")


def read_events(text: str) -> Iterator[ReadItem | Problem]:
    for calendar in parse_calendars(text):
        reader = _Reader(calendar)
        by_uid: dict[str, list[tuple[str, Block]]] = {}
        events = [block for block in calendar.children if block.kind == "VEVENT"]
        for number, block in enumerate(events, start=1):
            where = f"event {number}, {quoted(block.text('SUMMARY'), 40)}"
            uid = block.text("UID") or derived_id(sorted(block.properties.items()))
            by_uid.setdefault(uid, []).append((where, block))
        for uid, blocks in by_uid.items():
            yield from reader.read(storable(uid), blocks)
        for block in calendar.children:
            if block.kind in ("VTODO", "VJOURNAL"):
                yield Problem("", "Tasks and notes are not events.", block.text("SUMMARY")[:40])


class _Reader:
    def __init__(self, calendar: Block) -> None:
        self._zones = Zones(calendar)
        own = zone_names().get(calendar.text("X-WR-TIMEZONE").lower())
        self._own_zone = ZoneInfo(own) if own else None
        self._cancels = calendar.text("METHOD").upper() == "CANCEL"
        self._warnings: set[str] = set()

    def read(self, uid: str, blocks: list[tuple[str, Block]]) -> Iterator[ReadItem | Problem]:
        """An event with its changed instances. Those that fit no series stand alone."""
        events: dict[str, tuple[str, Json, set[str]]] = {}
        # A series comes before its instances, and a later revision replaces an earlier one.
        for where, block in sorted(blocks, key=lambda pair: _rank(pair[1])):
            self._warnings = set()
            try:
                with _explained():
                    event, original = self._event(block), block.first("RECURRENCE-ID")
                    _, series, warnings = events.get(derived_id(uid), ("", {}, set()))
                    if original and self._override(series, original, event, block):
                        warnings |= self._warnings
                        continue
            except InvalidInputError as error:
                yield Problem(where, str(error), failure=True)
                continue
            key = derived_id(uid, original.value) if original else derived_id(uid)
            # Some writers give different events one UID.
            if key in events and events[key][1]["sequence"] == event["sequence"]:
                key = key if events[key][1].items() >= event.items() else derived_id(uid, event)
            own_uid = uid if key == derived_id(uid) else f"{key}-{uid}"
            events[key] = (where, {**event, "id": key, "iCalUID": own_uid}, self._warnings)
        for key, (where, event, warnings) in events.items():
            problems = [Problem(where, warning) for warning in sorted(warnings)]
            yield ReadItem(where, Item(key, "train", event), problems)

    def _event(self, block: Block) -> Json:
        if not block.closed:
            raise InvalidInputError("The event is cut off: it has no END:VEVENT.")
        # Attachments are never kept, so their size loses nothing.
        if long := [name or "line" for name in block.too_long if name != "ATTACH"]:
            raise TooLargeError(
                f"The event's {long[0]} is over the limit of {MAX_PROPERTY_MEGABYTES} MB."
            )
        if (begins := block.first("DTSTART")) is None:
            raise InvalidInputError("The event has no DTSTART.")
        if block.unreadable:
            self._warnings.add("A line of the event is malformed, and was left out.")
        start = self._when(begins)
        end = self._end(block, start)
        if isinstance(start, datetime) and block.text("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE":
            days = max(round((end - start) / timedelta(days=1)), 1)
            start = _nearest_day(start)
            end = start + timedelta(days=days)
        event = {"start": _stored(start), "end": _stored(end)}
        if not FIRST_YEAR <= start.year <= LAST_YEAR:
            raise InvalidInputError(
                f"The event lies outside the years {FIRST_YEAR} to {LAST_YEAR}."
            )
        found = occurrence_of(event, UTC_ZONE)
        if found.end < found.start:
            raise InvalidInputError("The event ends before it starts.")
        fields: Json = {**event, "status": "confirmed", "sequence": _sequence(block)}
        fields |= {field: self._text(block.text(n)) for n, field in _TEXTS.items() if block.text(n)}
        for name, (field, values) in _CHOICES.items():
            if (value := block.text(name).lower()) in values:
                fields[field] = value
        if visibility := _CLASSES.get(block.text("CLASS").upper(), "private"):
            fields["visibility"] = visibility
        if self._cancels or block.text("STATUS").upper() == "CANCELED":
            fields["status"] = "cancelled"
        if block.text("X-MICROSOFT-CDO-BUSYSTATUS") == "FREE" and not block.first("TRANSP"):
            fields["transparency"] = "transparent"
        if any(p.parameters.get("ENCODING") for name in _TEXTS for p in block.all(name)):
            self._warnings.add("Some text has vCalendar's ENCODING, and was kept as it is written.")
        if guests := self._guests(block):
            fields["attendees"] = guests
        if not block.first("RECURRENCE-ID") and (lines := self._recurrence(block, start)):
            fields["recurrence"] = lines
            series_of(fields)
        return fields

    def _override(self, series: Json, original: Property, event: Json, block: Block) -> bool:
        if "recurrence" not in series:
            return False
        if original.parameters.get("RANGE"):
            raise InvalidInputError(
                "RANGE=THISANDFUTURE is not supported; the series is unchanged."
            )
        start = _from_stored(series["start"])
        named = self._in_series(original, start)
        # Outlook can name a timed instance by its midnight.
        if isinstance(named, datetime) and isinstance(start, datetime) and named.time() == time():
            is_instance = instance_at(series, stamp_of(_stored(named)))
            named = named if is_instance else datetime.combine(named, start.timetz())
        stamp = stamp_of(_stored(named))
        if (regular := instance_at({**series, "exceptions": {}}, stamp)) is None:
            return False
        # An instance that names no class is as private as its series.
        fields = (*_OVERRIDABLE, "visibility") if block.text("CLASS") else _OVERRIDABLE
        changed = {f: event.get(f) for f in fields if event.get(f) != regular.get(f)}
        series.setdefault("exceptions", {})[stamp] = changed
        return True

    def _end(self, block: Block, start: When) -> When:
        end: When = start
        if ends := block.first("DTEND"):
            end = self._when(ends, start)
        elif duration := block.text("DURATION"):
            end = _after(start, duration.upper())
            if block.first("RRULE") and _has_days_of_varying_length(start, duration.upper()):
                self._warnings.add(
                    "Each repeat lasts as many hours as the first, even when the clocks change."
                )
        if end.year > LAST_YEAR + 1:
            self._warnings.add(f"An event that lasts longer was cut at the end of {LAST_YEAR}.")
            end = LAST_DAY
        if isinstance(start, datetime):
            return end if isinstance(end, datetime) else datetime.combine(end, time(), start.tzinfo)
        day = end.date() if isinstance(end, datetime) else end
        return day if day != start else day + timedelta(days=1)

    def _recurrence(self, block: Block, start: When) -> list[str]:
        if any("FREQ" in rule.parameters for rule in block.all("RRULE")):
            raise InvalidInputError("The RRULE has no colon after its name.")
        lines = [
            f"{name}:{_tidied(rule.value.strip().upper(), start)}"
            for name in ("RRULE", "EXRULE")
            for rule in block.all(name)
            if rule.value.strip()
        ]
        for name in ("RDATE", "EXDATE"):
            values = [
                self._in_series(Property(value.partition("/")[0], listed.parameters), start)
                for listed in block.all(name)
                for value in filter(str.strip, listed.value.split(","))
            ]
            if any("/" in listed.value for listed in block.all(name)):
                self._warnings.add("Extra dates keep the series' length, not their own.")
            if values and (lines or name == "RDATE"):
                kind = "" if isinstance(start, datetime) else ";VALUE=DATE"
                lines.append(f"{name}{kind}:{','.join(stamp_of(_stored(v)) for v in values)}")
        return lines

    def _in_series(self, named: Property, start: When) -> When:
        """Writers name an all-day instance by a time, and a timed one by its day."""
        when = self._when(named, start)
        if not isinstance(start, datetime):
            return _nearest_day(when) if isinstance(when, datetime) else when
        return when if isinstance(when, datetime) else datetime.combine(when, start.timetz())

    def _when(self, named: Property, start: When | None = None) -> When:
        text = named.value.strip().upper()
        if not _TIME.fullmatch(text):
            raise ValueError(f"{quoted(text)} is not written as 20270302 or 20270302T090000")
        moment = datetime.fromisoformat(text)
        if "T" not in text:
            return moment.date()
        if text.endswith("Z"):
            return moment.replace(tzinfo=UTC_ZONE)
        if tzid := named.parameters.get("TZID"):
            return moment.replace(tzinfo=self._zones.find(tzid, moment.year))
        if start is not None:
            return moment.replace(tzinfo=start.tzinfo if isinstance(start, datetime) else ZONE)
        if self._own_zone is None:
            self._warnings.add(f"Times without a zone were taken to be in {ZONE.key}.")
        return moment.replace(tzinfo=self._own_zone or ZONE)

    def _guests(self, block: Block) -> list[Json]:
        guests = {}
        for guest in block.all("ATTENDEE"):
            address = guest.value if "@" in guest.value else guest.parameters.get("EMAIL", "")
            email = storable(address.strip().lower().removeprefix("mailto:"))
            if "@" in email:
                reply = _REPLIES.get(guest.parameters.get("PARTSTAT", "").upper(), "needsAction")
                name = guest.parameters.get("CN")
                named = {"displayName": self._text(name)} if name else {}
                guests[email] = {"email": email, "responseStatus": reply, **named}
        return list(guests.values())

    def _text(self, text: str) -> str:
        if storable(text) != text:
            self._warnings.add("Some text is not UTF-8 and is garbled. Name the file's encoding.")
        return storable(text)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except InvalidInputError:
        raise
    except ToolError as error:
        raise InvalidInputError(str(error)) from None
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(f"A time of the event cannot be read: {error}.") from None


def _after(start: When, duration: str) -> When:
    """Days and weeks follow the clock; hours, minutes and seconds are exact (RFC 5545, 3.3.6)."""
    whole = _length(duration)
    if not isinstance(start, datetime):
        return start + whole
    days = _length(duration.partition("T")[0])
    exact = int((whole - days).total_seconds())
    return local(seconds(start + days) + exact, ZoneInfo(str(start.tzinfo)))


def _has_days_of_varying_length(start: When, duration: str) -> bool:
    is_local_time = isinstance(start, datetime) and start.tzinfo is not UTC_ZONE
    return is_local_time and bool(_length(duration.partition("T")[0]))


def _length(duration: str) -> timedelta:
    length: timedelta = vDuration.from_ical(duration)  # type: ignore[no-untyped-call]
    return length


def _rank(block: Block) -> tuple[bool, int]:
    return block.first("RECURRENCE-ID") is not None, _sequence(block)


def _sequence(block: Block) -> int:
    return int(text) if re.fullmatch("[0-9]{1,9}", text := block.text("SEQUENCE")) else 0


def _stored(when: When) -> Json:
    if isinstance(when, datetime):
        return timed(seconds(when), ZoneInfo(str(when.tzinfo)))
    return {"date": when.isoformat()}


def _from_stored(when: Json) -> When:
    if "date" in when:
        return date.fromisoformat(when["date"])
    return datetime.fromisoformat(when["dateTime"]).astimezone(ZoneInfo(when["timeZone"]))


def _nearest_day(moment: datetime) -> date:
    """Exchange writes a local midnight in UTC, which east of Greenwich is the evening before."""
    is_midnight_elsewhere = (
        moment.tzinfo is UTC_ZONE and moment.hour > 10 and moment.minute % 15 == 0
    )
    return moment.date() + timedelta(days=is_midnight_elsewhere)


def _tidied(rule: str, start: When) -> str:
    """Without parts that only repeat the start's time, and with an all-day UNTIL as a day."""

    def as_day(found: re.Match[str]) -> str:
        day = _nearest_day(datetime.fromisoformat(found[1]).replace(tzinfo=UTC_ZONE))
        return f"UNTIL={day:%Y%m%d}"

    if not isinstance(start, datetime):
        return re.sub(r"UNTIL=(2\d{7}T\d{6})Z", as_day, rule)
    own = f"BYHOUR=0?{start.hour}|BYMINUTE=0?{start.minute}|BYSECOND=0?{start.second}"
    return ";".join(part for part in rule.split(";") if not re.fullmatch(own, part))
