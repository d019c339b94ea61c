"""An event's `recurrence` lines as the local times at which it starts.

Times here are wall-clock times in the series' own zone, so a series keeps its hour when the clocks
change. An all-day series starts at midnight.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from itertools import groupby, islice
from zoneinfo import ZoneInfo

from envcore.core.data import Json, quoted
from envcore.envs.calendar.failures import invalid, malformed
from envcore.envs.calendar.world.rrule import EXAMPLE, Rule, parse_rule
from envcore.envs.calendar.world.times import FIRST_DAY, LAST_DAY, LAST_YEAR, zone_named

MAX_RULES = 4

_LINE = re.compile(r"(RRULE|EXRULE|RDATE|EXDATE)((?:;[^:;]*)*):(.*)", re.IGNORECASE)
_STAMP = re.compile(r"[0-9]{8}(T[0-9]{6}Z?)?")


@dataclass(frozen=True)
class Series:
    first: datetime
    zone: ZoneInfo | None
    """None for an all-day series."""
    rules: tuple[tuple[Rule, date], ...]
    """Each with its last day."""
    excluding_rules: tuple[tuple[Rule, date], ...]
    extra: tuple[datetime, ...]
    excluded: frozenset[date | datetime]

    def starts(self, low: date, high: date) -> Iterator[datetime]:
        """In order, for the days in [low, high]."""
        named = (start for start in self.extra if low <= start.date() <= high)
        ruled = (self._by_rule(rule, low, min(high, last)) for rule, last in self.rules)
        struck = heapq.merge(
            *(self._by_rule(rule, low, min(high, last)) for rule, last in self.excluding_rules)
        )
        next_struck = next(struck, None)
        for start, _ in groupby(heapq.merge(named, *ruled)):
            while next_struck and next_struck < start:
                next_struck = next(struck, None)
            if start != next_struck and self.excluded.isdisjoint((start, start.date())):
                yield start

    def _by_rule(self, rule: Rule, low: date, high: date) -> Iterator[datetime]:
        return (datetime.combine(day, self.first.time()) for day in rule.days(low, high))


def series_of(event: Json) -> Series:
    """Raises ToolError if the lines are malformed or not supported."""
    start = event["start"]
    if "dateTime" in start and "timeZone" not in start:
        raise invalid("A recurring event needs start.timeZone, in which it repeats.")
    when = start.get("dateTime") or start["date"]
    return _series(tuple(event["recurrence"]), when, start.get("timeZone"))


def last_day_of(until: str, start: Json) -> date:
    """The last day on which a series with this start and UNTIL can have an instance."""
    series = series_of({"start": start, "recurrence": []})
    return max(_day_of_until(until, series.first, series.zone), FIRST_DAY)


def until_for(last_day: date, start: Json) -> str:
    """RFC 5545 wants a date for an all-day series, and a time in UTC for any other."""
    if "date" in start:
        return f"{last_day:%Y%m%d}"
    closes = datetime.combine(last_day, time.max, ZoneInfo(start["timeZone"]))
    return f"{closes.astimezone(UTC):%Y%m%dT%H%M%SZ}"


@lru_cache(maxsize=4096)
def _series(lines: tuple[str, ...], start: str, zone_name: str | None) -> Series:
    zone = ZoneInfo(zone_name) if zone_name else None
    first = _wall(datetime.fromisoformat(start), zone)
    rules: dict[str, list[tuple[Rule, date]]] = {"RRULE": [], "EXRULE": []}
    dates: dict[str, set[date | datetime]] = {"RDATE": {first}, "EXDATE": set()}
    for line in lines:
        found = _LINE.fullmatch(line.strip())
        if not found:
            message = f"The recurrence line {quoted(line)} is no RRULE, EXRULE, RDATE or EXDATE."
            raise malformed(message, EXAMPLE)
        name = found[1].upper()
        if name in dates:
            named = re.search(r";TZID=\"?([^;\"]*)", found[2], re.IGNORECASE)
            own_zone = zone_named(named[1], "TZID") if named else None
            dates[name] |= {_parse_stamp(value, own_zone, zone) for value in found[3].split(",")}
            continue
        if sum(map(len, rules.values())) == MAX_RULES:
            raise invalid(f"An event has at most {MAX_RULES} rules.")
        rule = parse_rule(found[3], first.date())
        rules[name].append((rule, _last_day(rule, first, zone)))
    extra = {
        value if isinstance(value, datetime) else datetime.combine(value, first.time())
        for value in dates["RDATE"]
    }
    return Series(
        first,
        zone,
        tuple(rules["RRULE"]),
        tuple(rules["EXRULE"]),
        tuple(sorted(extra)),
        frozenset(dates["EXDATE"]),
    )


def _last_day(rule: Rule, first: datetime, zone: ZoneInfo | None) -> date:
    if rule.count:
        # The first occurrence counts whether or not the rule gives it.
        later = (day for day in rule.days(rule.first, LAST_DAY) if day != rule.first)
        return max(islice(later, rule.count - 1), default=rule.first)
    return _day_of_until(rule.until, first, zone) if rule.until else LAST_DAY


def _day_of_until(text: str, first: datetime, zone: ZoneInfo | None) -> date:
    until = _parse_stamp(text, None, zone)
    if isinstance(until, datetime):
        return date.fromordinal(until.toordinal() - (until.time() < first.time()))
    return until


def _parse_stamp(text: str, own_zone: tzinfo | None, zone: ZoneInfo | None) -> date | datetime:
    """20270302 as a day; 20270302T090000, with or without Z, as a time in the series' zone."""
    text = text.strip().upper()
    try:
        if not _STAMP.fullmatch(text):
            raise ValueError(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        message = f"{quoted(text)} in the recurrence is not a date or a time."
        raise malformed(message, "20270302 or 20270302T140000Z") from None
    if moment.year > LAST_YEAR:
        return datetime.combine(LAST_DAY, time.max)
    if "T" not in text or zone is None or moment.year == 1:
        return moment.date()
    return _wall(moment.replace(tzinfo=UTC if text.endswith("Z") else own_zone), zone)


def _wall(moment: datetime, zone: ZoneInfo | None) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None) if zone and moment.tzinfo else moment
