"""The calendar's events in pages and words that fit a model's context."""

from pydantic import Field

from envcore.core.data import Json
from envcore.envs.calendar.tools import event_reads

_UNSHOWN = ("kind", "etag", "iCalUID", "sequence", "created", "updated", "creator")


class ListEvents(event_reads.ListEvents):
    """List a calendar's events that overlap a window, by start. Those whose details you may not see
    come as bare times."""

    maxResults: int = Field(30, ge=1, le=50)
    singleEvents: bool = Field(True, description="A series' instances in place of the series")


def briefly(result: Json) -> Json:
    """A calendar tool's result without its bookkeeping."""
    kept = {field: value for field, value in result.items() if field not in _UNSHOWN}
    return kept | ({"items": list(map(briefly, kept["items"]))} if "items" in kept else {})
