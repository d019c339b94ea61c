"""Instants, zones, and Google's `{dateTime | date, timeZone}` objects.

Inside the package an instant is whole seconds since 1970, and a span is [start, end).
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from envcore.core.data import Json, quoted
from envcore.envs.calendar.failures import invalid, malformed

Span = tuple[int, int]

MINUTE, HOUR, DAY = 60, 3600, 86400
# Some calendars date birthdays of unknown year to 1604.
FIRST_YEAR, LAST_YEAR = 1600, 2100
FIRST_DAY, LAST_DAY = date(FIRST_YEAR, 1, 1), date(LAST_YEAR, 12, 31)
ALL_TIME: Span = (
    int(datetime(FIRST_YEAR - 1, 12, 1, tzinfo=UTC).timestamp()),
    int(datetime(LAST_YEAR + 1, 2, 1, tzinfo=UTC).timestamp()),
)
# Not `strftime`, whose names follow the process's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip

_DATE_TIME = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?", re.ASCII
)
_EXAMPLE = "2027-03-02T09:00:00-05:00"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@cache
def zone_names() -> dict[str, str]:
    """IANA names by their lower case."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def zone_named(name: str, field: str = "timeZone") -> ZoneInfo:
    if (known := zone_names().get(name.strip().lower())) is None:
        raise malformed(f"{field} {quoted(name)} is not an IANA time zone.", "Europe/London")
    return ZoneInfo(known)


def seconds(moment: datetime) -> int:
    return int(moment.timestamp())


def local(instant: int, zone: ZoneInfo) -> datetime:
    # Not `fromtimestamp`, which refuses dates before 1970 on Windows.
    return (_EPOCH + timedelta(seconds=instant)).astimezone(zone)


@lru_cache(maxsize=2**14)
def written(instant: int, zone: ZoneInfo) -> str:
    return local(instant, zone).isoformat().replace("+00:00", "Z")


def spelled(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.day} {MONTHS[day.month - 1]}"


def midnight(day: date, zone: ZoneInfo) -> int:
    return seconds(datetime.combine(day, time(), zone))


def day_written(when: Json) -> date:
    """Of a start or end, as it is written and in no other zone."""
    return date.fromisoformat((when.get("date") or when["dateTime"])[:10])


def instant_of(when: Json, zone: ZoneInfo) -> int:
    """Of a stored start or end. `zone` is the calendar's, in which all-day events lie."""
    if "date" in when:
        return midnight(date.fromisoformat(when["date"]), zone)
    return _parsed(when["dateTime"])


@lru_cache(maxsize=2**16)
def _parsed(text: str) -> int:
    return seconds(datetime.fromisoformat(text))


def timed(instant: int, zone: ZoneInfo) -> Json:
    return {"dateTime": written(instant, zone), "timeZone": zone.key}


def parse_instant(text: str, field: str, zone: ZoneInfo | None = None) -> int:
    """An RFC 3339 time. Only with `zone` may it lack an offset: nothing is taken as UTC."""
    text = text.strip().upper()
    try:
        if not _DATE_TIME.fullmatch(text):
            raise ValueError(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise malformed(f"{field} {quoted(text)} is not an RFC 3339 time.", _EXAMPLE) from None
    if moment.tzinfo:
        return seconds(moment)
    if zone is None:
        raise malformed(f"{field} {quoted(text)} has no UTC offset.", _EXAMPLE)
    instant = seconds(moment.replace(tzinfo=zone))
    if FIRST_YEAR <= moment.year <= LAST_YEAR and local(instant, zone).hour != moment.hour:
        raise invalid(f"{field} {text} does not exist in {zone.key}: the clocks skip it.")
    return instant


def parse_window(time_min: str | None, time_max: str | None) -> Span:
    low = ALL_TIME[0] if time_min is None else parse_instant(time_min, "timeMin")
    high = ALL_TIME[1] if time_max is None else parse_instant(time_max, "timeMax")
    if time_min and time_max and low >= high:
        raise invalid("timeMin must be before timeMax.", reason="timeRangeEmpty")
    return within_all_time(low), within_all_time(high)


def within_all_time(instant: int) -> int:
    return min(max(instant, ALL_TIME[0]), ALL_TIME[1])


def parse_event_time(given: Json, field: str) -> Json:
    """A caller's start or end as it is stored."""
    if ("date" in given) == ("dateTime" in given):
        raise invalid(f"{field} needs either dateTime, or date for an all-day event.")
    zone = zone_named(given["timeZone"], f"{field}.timeZone") if "timeZone" in given else None
    utc = ZoneInfo("UTC")
    if "date" in given:
        try:
            stored = {"date": date.fromisoformat(given["date"].strip()).isoformat()}
        except ValueError:
            message = f"{field}.date {quoted(given['date'])} is not a date."
            raise malformed(message, "2027-03-02") from None
        instant = instant_of(stored, utc)
    else:
        instant = parse_instant(given["dateTime"], f"{field}.dateTime", zone)
    if not FIRST_YEAR <= local(within_all_time(instant), utc).year <= LAST_YEAR:
        raise invalid(f"{field} must lie between the years {FIRST_YEAR} and {LAST_YEAR}.")
    if "date" in given:
        return stored
    return timed(instant, zone) if zone else {"dateTime": written(instant, utc)}


def city(zone: ZoneInfo | str) -> str:
    return str(zone).rpartition("/")[2].replace("_", " ")
