"""Busy and free time, as sorted lists of spans that do not touch."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.world import World
from envcore.envs.calendar.world.date_index import events_near
from envcore.envs.calendar.world.occurrences import blocks, occurrences_on
from envcore.envs.calendar.world.times import Span, local, seconds


def zone_of(calendar: Json) -> ZoneInfo:
    return ZoneInfo(calendar["timeZone"])


def busy(world: World, calendar_id: str, window: Span, but_for: str | None = None) -> list[Span]:
    """`but_for` is the id of an event, or of a whole series, to leave out."""
    zone = zone_of(world["calendars"][calendar_id])
    return merged(
        (max(found.start, window[0]), min(found.end, window[1]))
        for found in occurrences_on(events_near(world, window), calendar_id, zone, window)
        if blocks(found.event, calendar_id)
        and not (but_for and but_for in (found.event["id"], found.event.get("recurringEventId")))
    )


def free(
    world: World,
    calendar_ids: Iterable[str],
    window: Span,
    *,
    working_hours: bool = False,
    but_for: str | None = None,
) -> list[Span]:
    taken = []
    for calendar_id in calendar_ids:
        taken += busy(world, calendar_id, window, but_for)
        user = world["users"].get(calendar_id)
        if working_hours and user and "workingHours" in user:
            taken += gaps(working_spans(user, window), window)
    return gaps(merged(taken), window)


def working_spans(user: Json, window: Span) -> Iterator[Span]:
    zone, hours = ZoneInfo(user["timezone"]), user["workingHours"]
    first, last = (local(instant, zone).date() for instant in window)
    for day in (first + timedelta(days=n) for n in range((last - first).days + 1)):
        start, end = (
            seconds(datetime.combine(day, time.fromisoformat(hours[edge]), zone))
            for edge in ("start", "end")
        )
        if day.weekday() < 5 and end > window[0] and start < window[1]:
            yield max(start, window[0]), min(end, window[1])


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result


def gaps(spans: Iterable[Span], window: Span) -> list[Span]:
    edges = [window[0], *(edge for span in spans for edge in span), window[1]]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def overlaps(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
