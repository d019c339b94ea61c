"""Where a fact is, and the calls by which the reference solution gets to see it."""

from typing import NamedTuple

from envcore.core.data import Json
from envcore.envs.calendar.actions import call


class Source(NamedTuple):
    table: str
    id: str
    quote: str
    title: str
    reads: tuple[Json, ...] = ()
    supersedes: bool = False

    @property
    def evidence(self) -> Json:
        return {"table": self.table, "id": self.id, "quote": self.quote, "title": self.title}


def in_record(record: Json, field: str, *found_by: Json) -> Source:
    """`found_by` are calls that show the record. Without any it is fetched by its id."""
    value = record[field]
    quote = str(value[-1] if isinstance(value, list) else value)
    reads = found_by or (call("get_record", id=record["id"]),)
    return Source("records", record["id"], quote, f"{record['id']}, {field}", reads)


def in_event(event: Json, field: str, found_by: Json, event_id: str = "") -> Source:
    title = f"In the calendar of {event['calendar']}"
    return Source("events", event_id or event["id"], event[field], title, (found_by,))


def in_directory(user: Json, field: str, query: str = "") -> Source:
    reads = (call("search_directory", query=query or user["name"]),)
    return Source("users", user["email"], str(user[field]), user["name"], reads)
