"""The IANA zone behind a file's TZID: by its name, its definition, or Outlook's label for it."""

import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.ics.blocks import Block
from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.times import zone_names

# Where several zones keep the same time, the best known is named.
_COMMON = ("America/New_York", "America/Chicago", "Europe/Berlin", "Europe/London", "UTC")
_LABEL = re.compile(r"\((?:GMT|UTC) ?([+-]\d\d:\d\d)?\) *(.*)")


class Zones:
    def __init__(self, calendar: Block) -> None:
        self._defined = {b.text("TZID"): b for b in calendar.children if b.kind == "VTIMEZONE"}
        self._found: dict[tuple[str, int], ZoneInfo | None] = {}

    def find(self, tzid: str, year: int) -> ZoneInfo:
        if (tzid, year) not in self._found:
            self._found[tzid, year] = (
                _by_name(tzid) or self._by_definition(tzid, year) or _by_label(tzid, year)
            )
        if (zone := self._found[tzid, year]) is None:
            raise InvalidInputError(
                f"The time zone {quoted(tzid)} is not known, nor defined as one."
            )
        return zone

    def _by_definition(self, tzid: str, year: int) -> ZoneInfo | None:
        """A zone with the same offset on every Wednesday of that year."""
        try:
            changes = sorted(_changes(self._defined[tzid], year))
        except (KeyError, ValueError, ToolError):
            return None
        first = datetime(year, 1, 1, 12, tzinfo=UTC)
        days = (first + timedelta(days=n) for n in range(365))
        offsets = {
            day: next((offset for at, offset in reversed(changes) if at <= day.date()), None)
            for day in days
            if day.weekday() == 2
        }
        for name in (*_COMMON, *WINDOWS_TO_OLSON.values(), *zone_names().values()):
            zone = ZoneInfo(name)
            if all(day.astimezone(zone).utcoffset() == offset for day, offset in offsets.items()):
                return zone
        return None


def _by_name(tzid: str) -> ZoneInfo | None:
    """Also Windows' names, and IANA names behind a vendor's prefix."""
    parts = WINDOWS_TO_OLSON.get(tzid.strip(), tzid).strip().lower().split("/")
    names = (zone_names().get("/".join(parts[start:])) for start in range(len(parts)))
    return next((ZoneInfo(name) for name in names if name), None)


def _by_label(tzid: str, year: int) -> ZoneInfo | None:
    """Such as "(UTC+10:00) Canberra, Melbourne, Sydney". The offset has to agree."""
    if not (label := _LABEL.fullmatch(tzid.strip())):
        return None
    cities = {"/" + city.strip().lower().replace(" ", "_") for city in label[2].split(",")}
    names = [name for lower, name in zone_names().items() if lower.endswith(tuple(cities))]
    if region := re.match(r"(\w+) Time", label[2]):
        names.append(WINDOWS_TO_OLSON.get(f"{region[1]} Standard Time", "UTC"))
    for zone in map(ZoneInfo, names):
        seasons = (datetime(year, month, 15, tzinfo=zone).utcoffset() for month in (1, 7))
        if min(offset or timedelta() for offset in seasons) == _offset(label[1] or "+0000"):
            return zone
    return None


def _changes(definition: Block, year: int) -> list[tuple[date, timedelta]]:
    """The days, up to the end of `year`, on which an offset takes effect."""
    changes = []
    for part in definition.children:
        first, offset = (
            date.fromisoformat(part.text("DTSTART")[:8]),
            _offset(part.text("TZOFFSETTO")),
        )
        lines = [f"{name}:{line.value}" for name in ("RRULE", "RDATE") for line in part.all(name)]
        series = series_of({"start": {"date": first.isoformat()}, "recurrence": lines})
        starts = series.starts(date(max(year - 60, first.year), 1, 1), date(year, 12, 31))
        changes += [(first, offset), *((start.date(), offset) for start in starts)]
    return changes


def _offset(text: str) -> timedelta:
    return datetime.strptime(text, "%z").utcoffset() or timedelta()
