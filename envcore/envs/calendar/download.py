"""The acting user's own calendars, as records to write to a file."""

from collections.abc import Iterator

from envcore.core.data import Json
from envcore.core.world import Tables
from envcore.envs.calendar.world.access import role_on, seen_on
from envcore.envs.calendar.world.occurrences import (
    events_on,
    exceptions_of,
    is_cancelled,
    is_on,
    stamp_of,
)


def own_events(world: Tables, me: str) -> list[Json]:
    """What is on the calendars that the user owns, invitations included, each meeting once."""
    user = world["users"][me]
    owned = [key for key, found in world["calendars"].items() if role_on(found, user) == "owner"]
    events: dict[str, Json] = {}
    for calendar_id in owned:
        for event in events_on(world.get("events", {}), calendar_id):
            for record in _as_on(event, calendar_id, me):
                if record["calendar"] == calendar_id or record["id"] not in events:
                    events[record["id"]] = record
    return list(events.values())


def _as_on(event: Json, calendar_id: str, me: str) -> Iterator[Json]:
    """A guest may have only some instances of a series, or all but some."""

    def seen(version: Json) -> Json | None:
        return seen_on(version, calendar_id, "owner", me) if is_on(version, calendar_id) else None

    instances = {stamp_of(one["originalStartTime"]): seen(one) for one in exceptions_of(event)}
    if (whole := seen(event)) is None:
        yield from filter(None, instances.values())
        return
    gone = {
        stamp: {"status": "cancelled"}
        for stamp, one in instances.items()
        if one is None or is_cancelled(one)
    }
    yield {**whole, "exceptions": event.get("exceptions", {}) | gone}
