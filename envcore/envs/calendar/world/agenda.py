"""Calendars as the acting user sees them in a logged world, and what a step did to them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.world import Tables
from envcore.envs.calendar.world.access import role_on, seen_on
from envcore.envs.calendar.world.occurrences import is_cancelled, occurrences_on
from envcore.envs.calendar.world.times import Span

Mark = Literal["", "added", "moved", "changed", "removed", "was here", "wanted"]


class Entry(NamedTuple):
    calendar: str
    start: int
    end: int
    event: Json
    mark: Mark = ""


def readable_calendars(world: Tables, me: str) -> list[str]:
    """The acting user's first, and rooms last."""
    user, users = world["users"][me], world["users"]
    keys = [key for key, found in world["calendars"].items() if role_on(found, user) != "none"]
    return sorted(
        keys,
        key=lambda key: (
            key != me,
            "seats" in users.get(key, {}),
            world["calendars"][key]["summary"],
        ),
    )


def agenda(
    world: Tables, me: str, calendar_ids: Iterable[str], window: Span, zone: ZoneInfo
) -> list[Entry]:
    """A meeting on several of the calendars comes once. All-day events lie in `zone`."""
    entries: dict[tuple[str, str], Entry] = {}
    for calendar_id in calendar_ids:
        role = role_on(world["calendars"].get(calendar_id), world["users"][me])
        for found in occurrences_on(world.get("events", {}), calendar_id, zone, window):
            seen = seen_on(found.event, calendar_id, role, me)
            if seen and not is_cancelled(seen):
                entry = Entry(calendar_id, found.start, found.end, seen)
                entries.setdefault(_key(entry), entry)
    return sorted(entries.values(), key=lambda entry: (entry.start, -entry.end, _key(entry)))


def marked(before: Sequence[Entry], after: Sequence[Entry]) -> Iterator[Entry]:
    """The entries after a step, and those that it moved or removed where they were."""
    earlier = {_key(entry): entry for entry in before}
    for entry in after:
        old = earlier.pop(_key(entry), None)
        if old is None:
            yield entry._replace(mark="added")
        elif (old.start, old.end) != (entry.start, entry.end):
            yield from (old._replace(mark="was here"), entry._replace(mark="moved"))
        else:
            same = {**old.event, "updated": None} == {**entry.event, "updated": None}
            yield entry if same else entry._replace(mark="changed")
    yield from (old._replace(mark="removed") for old in earlier.values())


def _key(entry: Entry) -> tuple[str, str]:
    return entry.event["id"], entry.calendar if entry.event.get("hidden") else ""
