"""Stored events, and the occurrences that they stand for.

A meeting is one record, shown on its organizer's `calendar` and on those of its `attendees`.
Those who were taken off it are its `dropped` guests, whose calendars show it as cancelled.
A series keeps its `exceptions` inside it: by each instance's stamp, the fields in which it differs.
"""

import heapq
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from itertools import chain
from typing import NamedTuple
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.envs.calendar.world.recurrence import Series, series_of
from envcore.envs.calendar.world.times import (
    ALL_TIME,
    DAY,
    Span,
    instant_of,
    local,
    seconds,
    timed,
    within_all_time,
)

UTC_ZONE = ZoneInfo("UTC")


class Occurrence(NamedTuple):
    start: int
    end: int
    event: Json
    """A single event's record, or an instance's fields with its own id."""


def by_start(found: Occurrence) -> tuple[int, str]:
    return found.start, found.event["id"]


def is_cancelled(event: Json) -> bool:
    return event.get("status") == "cancelled"


def attendee(event: Json, email: str) -> Json | None:
    return next((guest for guest in event.get("attendees") or () if guest["email"] == email), None)


def is_on(event: Json, calendar_id: str) -> bool:
    return event["calendar"] == calendar_id or attendee(event, calendar_id) is not None


def was_dropped(event: Json, calendar_id: str) -> bool:
    return calendar_id in event.get("dropped", ()) and not is_on(event, calendar_id)


def blocks(event: Json, calendar_id: str) -> bool:
    """Whether the event makes that calendar busy. Tentative and unanswered ones do."""
    guest = attendee(event, calendar_id) or {}
    transparency = guest.get("own", {}).get("transparency") or event.get("transparency")
    return (
        (bool(guest) or event["calendar"] == calendar_id)
        and not is_cancelled(event)
        and guest.get("responseStatus") != "declined"
        and transparency != "transparent"
    )


def events_on(
    events: Mapping[str, Json],
    calendar_id: str,
    window: Span = ALL_TIME,
    *,
    with_dropped: bool = False,
) -> Iterator[Json]:
    """The records that may have an occurrence on a calendar in the window."""
    # Comparing dates as text rules most events out cheaply. No zone is two days from UTC.
    first, last = (
        local(at, UTC_ZONE).date().isoformat() for at in (window[0] - 2 * DAY, window[1] + 2 * DAY)
    )
    for event in events.values():
        if "recurrence" not in event:
            start, end = event["start"], event["end"]
            if (start.get("dateTime") or start["date"]) > last or (
                end.get("dateTime") or end["date"]
            ) < first:
                continue
        if concerns(event, calendar_id, with_dropped):
            yield event


def concerns(event: Json, calendar_id: str, with_dropped: bool) -> bool:
    """Whether the record, or any instance that it holds, is on the calendar."""
    return event["calendar"] == calendar_id or any(
        attendee(fields, calendar_id)
        or (with_dropped and calendar_id in (fields.get("dropped") or ()))
        for fields in (event, *event.get("exceptions", {}).values())
    )


def occurrence_of(event: Json, zone: ZoneInfo) -> Occurrence:
    return Occurrence(instant_of(event["start"], zone), instant_of(event["end"], zone), event)


def occurrences(event: Json, zone: ZoneInfo, window: Span) -> Iterator[Occurrence]:
    """Those that overlap the window, by start, cancelled ones included.

    Lazy, as a series can be endless. `zone` is the calendar's, in which all-day events lie.
    """
    low, high = window
    whole = occurrence_of(event, zone)
    if not event.get("recurrence"):
        return iter([whole] if whole.end > low and whole.start < high else [])
    series, changed = series_of(event), event.get("exceptions", {})
    # Wide enough for any difference between the zones.
    days = (within_all_time(low - (whole.end - whole.start) - DAY), high + DAY)
    starts = series.starts(*(local(instant, UTC_ZONE).date() for instant in days))
    regular = (
        occurrence_of(_instance(event, series, start), zone)
        for start in starts
        if not changed or _stamp(series, start) not in changed
    )
    exceptions = sorted((occurrence_of(e, zone) for e in exceptions_of(event)), key=by_start)
    merged = heapq.merge(regular, exceptions, key=by_start) if exceptions else regular
    return (found for found in merged if found.end > low and found.start < high)


def exceptions_of(event: Json) -> list[Json]:
    """The instances of a series that differ from it."""
    found = (instance_at(event, stamp) for stamp in sorted(event.get("exceptions", ())))
    return [instance for instance in found if instance]


def instance_at(event: Json, stamp: str) -> Json | None:
    """The instance whose id ends in `stamp`, if the series has one."""
    if not event.get("recurrence"):
        return None
    series = series_of(event)
    try:
        day = date.fromisoformat(stamp[:8])
        starts = series.starts(day - timedelta(days=1), day + timedelta(days=1))
        start = next(start for start in starts if _stamp(series, start) == stamp)
    except (ValueError, OverflowError, StopIteration):
        return None
    instance = _instance(event, series, start) | event.get("exceptions", {}).get(stamp, {})
    if is_cancelled(event):
        instance["status"] = "cancelled"
    return {field: value for field, value in instance.items() if value is not None}


def find_event(events: Mapping[str, Json], event_id: str) -> Json | None:
    """A single event, a series, or an instance of one."""
    series_id, _, stamp = event_id.rpartition("_")
    if series_id in events:
        return instance_at(events[series_id], stamp)
    return events.get(event_id)


def occurrences_on(
    events: Mapping[str, Json], calendar_id: str, zone: ZoneInfo, window: Span
) -> Iterator[Occurrence]:
    """All on one calendar, in no particular order."""
    expanded = (
        occurrences(event, zone, window) for event in events_on(events, calendar_id, window)
    )
    return (found for found in chain.from_iterable(expanded) if is_on(found.event, calendar_id))


def stamp_of(start: Json) -> str:
    """What an instance's id ends in: its original start in UTC, or its date."""
    if "date" in start:
        return str(start["date"]).replace("-", "")
    return f"{local(instant_of(start, UTC_ZONE), UTC_ZONE):%Y%m%dT%H%M%SZ}"


def _stamp(series: Series, start: datetime) -> str:
    return stamp_of(_event_time(series, start))


def _event_time(series: Series, start: datetime, later: int = 0) -> Json:
    if series.zone is None:
        return {"date": (start + timedelta(seconds=later)).date().isoformat()}
    return timed(seconds(start.replace(tzinfo=series.zone)) + later, series.zone)


def _instance(event: Json, series: Series, start: datetime) -> Json:
    whole = occurrence_of(event, UTC_ZONE)
    begins = _event_time(series, start)
    return {
        **{field: event[field] for field in event if field not in ("recurrence", "exceptions")},
        "id": f"{event['id']}_{stamp_of(begins)}",
        "recurringEventId": event["id"],
        "originalStartTime": begins,
        "start": begins,
        "end": _event_time(series, start, whole.end - whole.start),
    }
