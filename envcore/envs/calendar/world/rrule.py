"""RFC 5545 rules that repeat daily or less often, as sequences of days.

Unlike `dateutil.rrule`, which the tests compare it with, this starts at the window asked for
and stops at its end, even for a rule that never matches.
"""

import re
from calendar import isleap, monthrange
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date

from envcore.core.data import quoted
from envcore.envs.calendar.failures import ToolError, invalid, malformed

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
FREQUENCIES = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
MAX_COUNT = 5000
MAX_INTERVAL = 1000
EXAMPLE = "RRULE:FREQ=WEEKLY;BYDAY=MO,WE;COUNT=6"

# The largest value of each part that lists numbers.
_NUMBERS = {"BYMONTH": 12, "BYMONTHDAY": 31, "BYYEARDAY": 366, "BYSETPOS": 366}
_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "BYDAY", "WKST", *_NUMBERS}
_WEEKDAY = re.compile(rf"([+-]?[1-9][0-9]?)?({'|'.join(WEEKDAYS)})")


@dataclass(frozen=True)
class Rule:
    first: date
    frequency: str
    interval: int
    count: int | None
    until: str | None
    week_start: int
    months: frozenset[int]
    month_days: frozenset[int]
    year_days: frozenset[int]
    weekdays: frozenset[tuple[int, int]]
    """Pairs of a weekday and which of them is meant: 0 for each, -1 for the last."""
    positions: frozenset[int]

    def days(self, low: date, high: date) -> Iterator[date]:
        """The days in [low, high], in order. COUNT and UNTIL are the caller's to apply."""
        low, origin = max(low, self.first), self._period_of(self.first)
        skipped = -(-(self._period_of(low) - origin) // self.interval) * self.interval
        for period in range(origin + skipped, self._period_of(high) + 1, self.interval):
            days = [day for day in self._days_of(period) if self._matches(day)]
            for place, day in enumerate(days):
                placed = not self.positions or _either_end(self.positions, place + 1, len(days))
                if placed and low <= day <= high:
                    yield day

    def _period_of(self, day: date) -> int:
        match self.frequency:
            case "DAILY":
                return day.toordinal()
            case "WEEKLY":
                return (day.toordinal() - 1 - self.week_start) // 7
            case "MONTHLY":
                return day.year * 12 + day.month - 1
        return day.year

    def _days_of(self, period: int) -> list[date]:
        match self.frequency:
            case "DAILY":
                return [date.fromordinal(period)]
            case "WEEKLY":
                return [date.fromordinal(period * 7 + 1 + self.week_start + n) for n in range(7)]
            case "MONTHLY":
                year, months = period // 12, [period % 12 + 1]
            case _:
                year, months = period, sorted(self.months or range(1, 13))
        return [date(year, m, n + 1) for m in months for n in range(monthrange(year, m)[1])]

    def _matches(self, day: date) -> bool:
        if self.months and day.month not in self.months:
            return False
        if self.month_days and not _either_end(self.month_days, *_in_month(day)):
            return False
        if self.year_days and not _either_end(self.year_days, *_in_year(day)):
            return False
        if not self.weekdays or (day.weekday(), 0) in self.weekdays:
            return True
        if self.frequency in ("DAILY", "WEEKLY"):
            return False
        by_year = self.frequency == "YEARLY" and not self.months
        number, length = _in_year(day) if by_year else _in_month(day)
        nth, nth_last = (number + 6) // 7, -((length - number) // 7 + 1)
        return not self.weekdays.isdisjoint([(day.weekday(), nth), (day.weekday(), nth_last)])


def rule_parts(text: str) -> dict[str, str]:
    """Of a rule's value, such as FREQ=DAILY;COUNT=3."""
    pairs = [part.partition("=") for part in text.upper().replace(" ", "").split(";") if part]
    parts = {name: value for name, _, value in pairs}
    if len(parts) != len(pairs) or "FREQ" not in parts:
        raise malformed(f"The rule {quoted(text)} needs FREQ, and no part twice.", EXAMPLE)
    return parts


def is_rule_line(line: str) -> bool:
    return line.strip().upper().startswith("RRULE")


def rule_line(parts: Mapping[str, str | None]) -> str:
    """A part without a value is left out."""
    return "RRULE:" + ";".join(f"{name}={value}" for name, value in parts.items() if value)


def parse_rule(text: str, first: date) -> Rule:
    parts = rule_parts(text)
    frequency = parts["FREQ"]
    if frequency not in FREQUENCIES:
        raise invalid(
            f"FREQ={frequency[:20]} is not supported: an event repeats at most once a day.",
            f"Use one of {', '.join(FREQUENCIES)}.",
        )
    if unknown := sorted(parts.keys() - _PARTS):
        hint = f"Use only {', '.join(sorted(_PARTS))}."
        raise invalid(f"The rule part {quoted(unknown[0])} is not supported.", hint)
    if "COUNT" in parts and "UNTIL" in parts:
        raise invalid("A rule has COUNT or UNTIL, not both.")
    if parts.get("WKST", "MO") not in WEEKDAYS:
        raise _bad_part("WKST", parts)

    months, month_days, year_days, positions = (_numbers(name, parts) for name in _NUMBERS)
    weekdays = _weekdays(parts)
    # A rule that names no day takes it from the first occurrence.
    if not (month_days or year_days or weekdays):
        if frequency == "WEEKLY":
            weekdays = frozenset([(first.weekday(), 0)])
        elif frequency != "DAILY":
            month_days = frozenset([first.day])
        if frequency == "YEARLY":
            months = months or frozenset([first.month])
    return Rule(
        first=first,
        frequency=frequency,
        interval=_positive("INTERVAL", parts, MAX_INTERVAL) or 1,
        count=_positive("COUNT", parts, MAX_COUNT),
        until=parts.get("UNTIL"),
        week_start=WEEKDAYS.index(parts.get("WKST", "MO")),
        months=months,
        month_days=month_days,
        year_days=year_days,
        weekdays=weekdays,
        positions=positions,
    )


def _positive(name: str, parts: dict[str, str], limit: int) -> int | None:
    if name not in parts:
        return None
    if not re.fullmatch("[0-9]{1,9}", parts[name]) or not 1 <= int(parts[name]) <= limit:
        raise invalid(f"{name} must be from 1 to {limit:,}, not {quoted(parts[name])}.")
    return int(parts[name])


def _numbers(name: str, parts: dict[str, str]) -> frozenset[int]:
    values = parts[name].split(",") if name in parts else []
    pattern = "[0-9]{1,2}" if name == "BYMONTH" else "[+-]?[0-9]{1,3}"
    if not all(re.fullmatch(pattern, v) and 0 < abs(int(v)) <= _NUMBERS[name] for v in values):
        raise _bad_part(name, parts)
    return frozenset(map(int, values))


def _weekdays(parts: dict[str, str]) -> frozenset[tuple[int, int]]:
    weekdays = set()
    for value in parts["BYDAY"].split(",") if "BYDAY" in parts else []:
        found = _WEEKDAY.fullmatch(value)
        most = {"MONTHLY": 5, "YEARLY": 53}.get(parts["FREQ"], 0)
        if not found or abs(int(found[1] or 0)) > most:
            raise _bad_part("BYDAY", parts)
        weekdays.add((WEEKDAYS.index(found[2]), int(found[1] or 0)))
    return frozenset(weekdays)


def _bad_part(name: str, parts: dict[str, str]) -> ToolError:
    return malformed(f"{name}={quoted(parts[name])} is not valid in this rule.", EXAMPLE)


def _either_end(wanted: frozenset[int], number: int, length: int) -> bool:
    """Negative numbers count from the end."""
    return number in wanted or number - length - 1 in wanted


def _in_month(day: date) -> tuple[int, int]:
    return day.day, monthrange(day.year, day.month)[1]


def _in_year(day: date) -> tuple[int, int]:
    return day.timetuple().tm_yday, 365 + isleap(day.year)
