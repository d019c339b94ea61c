"""What the office's own tools share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from envcore.core.data import Json, quoted
from envcore.core.world import World
from envcore.envs.calendar.failures import not_found
from envcore.envs.calendar.tools.base import Call, Tool
from envcore.envs.calendar.world.occurrences import find_event
from envcore.envs.office.world.call import OfficeCall

Item = TypeVar("Item")
Id = Annotated[str, Field(min_length=1, max_length=200)]
Page = Annotated[int, Field(ge=1, le=10_000)]

_WHERE_TO_LOOK = {"mail": "search_mail", "documents": "search_documents"}


class OfficeTool(Tool):
    def run(self, call: Call) -> Json:
        assert isinstance(call, OfficeCall)
        return self.act(call)

    @abstractmethod
    def act(self, call: OfficeCall) -> Json: ...


def paged(items: Sequence[Item], page: int, size: int) -> tuple[Sequence[Item], Json]:
    more = {"nextPage": page + 1} if len(items) > page * size else {}
    return items[(page - 1) * size : page * size], {"total": len(items), **more}


def stored(call: OfficeCall, table: str, given: str) -> Json:
    if found := _in_any_case(call.world, table, given):
        return found
    hint = f"{_WHERE_TO_LOOK.get(table, 'search_records')} gives the ids."
    raise not_found(f"Nothing in {table} has the id {quoted(given)}.", hint)


def existing_id(world: World, given: str) -> str:
    """Of an event, a message, a document or a record, as it is stored."""
    found = (_in_any_case(world, table, given) for table in ("records", "mail", "documents"))
    if thing := next(filter(None, found), None) or find_event(world["events"], given.strip()):
        return str(thing["id"])
    hint = "Give the id of an event, a message, a document or a record, and nothing else."
    raise not_found(f"Nothing has the id {quoted(given)}.", hint)


def _in_any_case(world: World, table: str, given: str) -> Json | None:
    spellings = (given.strip(), given.strip().upper(), given.strip().lower())
    return next((world[table][key] for key in spellings if key in world[table]), None)
