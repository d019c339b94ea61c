"""An event as a CalDAV resource.

Its standard properties are what counts. One more carries the rest of our record, such as its id,
so that an event that nobody else has touched comes back exactly as it was.
"""

import json
from base64 import b64decode, b64encode
from contextlib import suppress
from functools import lru_cache

from envcore.core.contract.files import ReadItem
from envcore.core.data import Json, plain
from envcore.core.errors import InvalidInputError
from envcore.envs.calendar.ics.blocks import parse_calendars
from envcore.envs.calendar.ics.reading import read_events
from envcore.envs.calendar.ics.writing import event_text, zones_text
from envcore.envs.calendar.world import records

_RECORD = "X-PLAYTHROUGH-RECORD"
_UNKNOWN_TIME = "2027-01-01T00:00:00.000Z"


def as_resource(event: Json, uid: str) -> str:
    """`uid` is the episode's own: a server may refuse one that it has, even in its trash."""
    record = b64encode(json.dumps(event).encode()).decode()
    text = event_text({**event, "iCalUID": uid}, {_RECORD: record})
    return _calendar(zones_text(event) + text)


def has_record(text: str) -> bool:
    return f"\n{_RECORD}" in text


@lru_cache(maxsize=4096)
def event_in(text: str, calendar_id: str) -> Json | None:
    """None for what cannot be read, whole, as one event."""
    found = _standard_fields(text)
    standard = found[0] if len(found) == 1 else None
    with suppress(ValueError, LookupError, TypeError, AttributeError, StopIteration):
        blocks = (block for calendar in parse_calendars(text) for block in calendar.children)
        block = next(block for block in blocks if block.text(_RECORD))
        record: Json = plain(json.loads(b64decode(block.text(_RECORD))))
        as_written = _calendar(event_text({**record, "iCalUID": block.text("UID")}, {}))
        if (expected := _standard_fields(as_written)) == found:
            return {field: value for field, value in record.items() if value is not None}
        if standard is None:
            return None
        written = next(filter(None, expected), {})
        edited = {
            f: standard.get(f) for f in (*standard, *written) if standard.get(f) != written.get(f)
        }
        return {field: value for field, value in (record | edited).items() if value is not None}
    return standard and records.event(standard["id"], calendar_id, _UNKNOWN_TIME, standard)


@lru_cache(maxsize=4096)
def outside_event_in(text: str, calendar_id: str) -> Json | None:
    """Someone else's. It may be a copy of another event, so it gets an id of its own."""
    found = _standard_fields(text)
    if len(found) != 1 or found[0] is None:
        return None
    event_id = records.derived_id(found[0]["id"], calendar_id)
    return records.event(event_id, calendar_id, _UNKNOWN_TIME, {**found[0], "id": event_id})


def _standard_fields(text: str) -> list[Json | None]:
    """Of each event in the text. None stands for a part that cannot be read."""
    try:
        found = list(read_events(text))
    except InvalidInputError:
        return [None]
    return [
        one.item.content if isinstance(one, ReadItem) else None
        for one in found
        if isinstance(one, ReadItem) or one.failure
    ]


def _calendar(components: str) -> str:
    head = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Playthrough//Calendar//EN\r\n"
    return f"{head}{components}END:VCALENDAR\r\n"
