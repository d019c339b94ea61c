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
from envcore.envs.calendar.ics.writing import event_text, zone_text
from envcore.envs.calendar.world import records

_RECORD = "X-PLAYTHROUGH-RECORD"
_UNKNOWN_TIME = "2027-01-01T00:00:00.000Z"


def as_resource(event: Json) -> str:
    text = event_text(event, {_RECORD: b64encode(json.dumps(event).encode()).decode()})
    versions = (event, *event.get("exceptions", {}).values())
    times = (version.get(edge) or {} for version in versions for edge in ("start", "end"))
    zones = sorted({when.get("timeZone", "UTC") for when in times} - {"UTC"})
    return _calendar("".join(map(zone_text, zones)) + text)


@lru_cache(maxsize=4096)
def event_in(text: str, calendar_id: str) -> Json | None:
    """None for what cannot be read as one event."""
    if (standard := _standard_fields(text)) is None:
        return None
    with suppress(ValueError, LookupError, TypeError, AttributeError, StopIteration):
        blocks = (block for calendar in parse_calendars(text) for block in calendar.children)
        record: Json = plain(
            json.loads(b64decode(next(filter(None, (b.text(_RECORD) for b in blocks)))))
        )
        written = _standard_fields(_calendar(event_text(record, {}))) or {}
        edited = {
            f: standard.get(f) for f in (*standard, *written) if standard.get(f) != written.get(f)
        }
        return {field: value for field, value in (record | edited).items() if value is not None}
    return records.event(standard["id"], calendar_id, _UNKNOWN_TIME, standard)


def _standard_fields(text: str) -> Json | None:
    with suppress(InvalidInputError):
        return next((r.item.content for r in read_events(text) if isinstance(r, ReadItem)), None)
    return None


def _calendar(components: str) -> str:
    head = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Playthrough//Calendar//EN\r\n"
    return f"{head}{components}END:VCALENDAR\r\n"
