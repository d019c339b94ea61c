"""A world's events by date, so that reading a week costs only what lies near that week."""

import heapq
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from itertools import count

from envcore.core.data import Json
from envcore.core.world import World
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.world.occurrences import Occurrence, by_start, concerns, events_on
from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.times import ALL_TIME, DAY, Span, day_written

# Fewer events are scanned in less time than it takes to index them.
FEWEST_INDEXED = 200
_SHORT_DAYS = 7
_EDGES = ("start", "end")
_EPOCH_DAY = date(1970, 1, 1).toordinal()

Entry = tuple[int, int, str]
"""Instants between which all of a record's occurrences lie in any zone, and the record's key."""


class DateIndex:
    """Short events are found by bisection. Series and long events are few, and are compared."""

    def __init__(self, events: Mapping[str, Json]) -> None:
        self._entries = {key: (*_reach(event), key) for key, event in events.items()}
        self._short: list[Entry] = []
        self._long: list[Entry] = []
        for entry in sorted(self._entries.values()):
            self._list_for(entry).append(entry)

    def update(self, key: str, record: Json | None) -> None:
        if old := self._entries.pop(key, None):
            entries = self._list_for(old)
            del entries[bisect_left(entries, old)]
        if record is not None:
            self._entries[key] = new = (*_reach(record), key)
            insort(self._list_for(new), new)

    def near(self, window: Span) -> Iterator[Entry]:
        """In order. Lazy, as a window may have no end."""
        low, high = window
        first, last = (bisect_left(self._short, (at,)) for at in (low - _SHORT_DAYS * DAY, high))
        short = map(self._short.__getitem__, range(first, last))
        long = self._long[: bisect_left(self._long, (high,))]
        return heapq.merge(*((one for one in some if one[1] > low) for some in (short, long)))

    def _list_for(self, entry: Entry) -> list[Entry]:
        return self._short if entry[1] - entry[0] <= _SHORT_DAYS * DAY else self._long


def events_near(world: World, window: Span) -> Mapping[str, Json]:
    """All that have an occurrence in the window, and perhaps others."""
    events = world["events"]
    if len(events) < FEWEST_INDEXED:
        return events
    return {key: events[key] for _, _, key in world.index("events", DateIndex).near(window)}


def in_order(
    world: World, calendar_id: str, window: Span, expand: Callable[[Json], Iterable[Occurrence]]
) -> Iterator[Occurrence]:
    """What `expand` gives for a calendar's events and those it was dropped from, merged by start.

    An event is expanded only when its turn comes, so a first page costs no more than it holds.
    """
    events = world["events"]
    if len(events) < FEWEST_INDEXED:
        own = events_on(events, calendar_id, window, with_dropped=True)
        return heapq.merge(*map(expand, own), key=by_start)
    return _merged(
        (earliest, expand(events[key]))
        for earliest, _, key in world.index("events", DateIndex).near(window)
        if concerns(events[key], calendar_id, with_dropped=True)
    )


def _merged(streams: Iterable[tuple[int, Iterable[Occurrence]]]) -> Iterator[Occurrence]:
    """Each stream comes with an instant before which it has nothing, and in the order of those."""
    waiting: list[tuple[tuple[int, str], int, Occurrence, Iterator[Occurrence]]] = []
    arrivals = count()

    def take_next(stream: Iterator[Occurrence]) -> None:
        if found := next(stream, None):
            heapq.heappush(waiting, (by_start(found), next(arrivals), found, stream))

    def first_waiting() -> Occurrence:
        *_, found, stream = heapq.heappop(waiting)
        take_next(stream)
        return found

    for earliest, stream in streams:
        while waiting and waiting[0][2].start < earliest:
            yield first_waiting()
        take_next(iter(stream))
    while waiting:
        yield first_waiting()


def _reach(event: Json) -> Span:
    days = [day_written(event[at]).toordinal() for at in _EDGES]
    if event.get("recurrence"):
        try:
            series, length = series_of(event), abs(days[1] - days[0])
        except ToolError:
            # The error is for those who read this event's calendar, and for no one else.
            return ALL_TIME
        starts = [series.extra[0], series.extra[-1], *(last for _, last in series.rules)]
        # The length was measured between two zones, and is then laid out in one.
        days += [day.toordinal() + later for day in starts for later in (0, length + 3)]
        for fields in event.get("exceptions", {}).values():
            days += [day_written(fields[at]).toordinal() for at in _EDGES if fields.get(at)]
    # No zone is a whole day from UTC.
    return (min(days) - 1 - _EPOCH_DAY) * DAY, (max(days) + 2 - _EPOCH_DAY) * DAY
