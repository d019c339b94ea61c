"""What a tool is, and what it works with."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, TypeVar

from pydantic import ConfigDict

from envcore.core.data import Frozen, Json, content_hash, quoted
from envcore.core.tools import Effect, tool_listing
from envcore.core.world import World
from envcore.envs.calendar.failures import denied, invalid, not_found
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.access import Role, at_least, role_on
from envcore.envs.calendar.world.occurrences import UTC_ZONE
from envcore.envs.calendar.world.times import parse_instant, written

Item = TypeVar("Item")

MAX_PAGED = 25_000


@dataclass(frozen=True)
class Call:
    """One tool call by the acting user."""

    world: World
    brief: Json
    seed: int
    index: int
    engine_version: int
    """In version 1, anyone could set a guest's reply, and a dropped guest kept no copy."""

    @property
    def me(self) -> str:
        return str(self.brief["user"])

    @property
    def timestamp(self) -> str:
        """The clock stands still, but for a millisecond a step, so that writes have an order."""
        whole, milliseconds = divmod(self.index + 1, 1000)
        now = written(parse_instant(self.brief["now"], "now") + whole, UTC_ZONE)
        return f"{now.removesuffix('Z')}.{milliseconds:03}Z"

    def new_id(self) -> str:
        return records.derived_id(self.brief.get("id_seed", self.seed), self.index)

    def resolve(self, calendar_id: str) -> str:
        calendar_id = calendar_id.strip().lower()
        return self.me if calendar_id == "primary" else calendar_id

    def role(self, calendar_id: str) -> Role:
        return role_on(self.world["calendars"].get(calendar_id), self.world["users"][self.me])

    def calendar(
        self, calendar_id: str, needed: Role = "freeBusyReader", hint: str = "Ask its owner."
    ) -> Json:
        """A calendar that is not shared at all looks like one that does not exist."""
        calendar_id = self.resolve(calendar_id)
        role = self.role(calendar_id)
        if role == "none":
            raise not_found(
                f"The calendar {quoted(calendar_id)} does not exist or is not shared with you.",
                "get_calendar_list shows yours. You can invite people without seeing theirs.",
            )
        if not at_least(role, needed):
            message = f"You are {role} on {calendar_id}; this needs {needed} or more."
            raise denied("requiredAccessLevel", message, hint)
        return self.world["calendars"][calendar_id]

    def notify(self, recipients: Iterable[str], about: str) -> list[str]:
        """Mail goes into the world's outbox, and nowhere else."""
        addresses = sorted(set(recipients) - {self.me})
        if addresses:
            self.world.put("outbox", str(self.index), {"to": addresses, "about": about})
        return addresses


class Tool(Frozen):
    """A tool's arguments. The model gives its schema, its validation and its form."""

    # Built on first use, so that a server does not start with fifty tools' validators.
    model_config = ConfigDict(defer_build=True)

    tool_name: ClassVar[str]
    # The token needs one of these scopes, or `calendar`. None is needed where there are none.
    accepts: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def own_arguments(cls, call: Call, arguments: object) -> object:
        """A chance to set aside what is not an argument, before validation."""
        return arguments

    @abstractmethod
    def run(self, call: Call) -> Json | None:
        """Raises ToolError, after which the world is rolled back."""

    def given(self, *names: str) -> Json:
        """Those of the named arguments that were passed. A null among them is None."""
        passed = self.model_fields_set.intersection(names)
        values = self.model_dump(mode="json", include=passed, exclude_none=True)
        return {name: values.get(name) for name in names if name in passed}

    def page_of(
        self, items: Iterable[Item], place: Callable[[Item], str], size: int, token: str | None
    ) -> tuple[list[Item], Json]:
        """A page of items that are sorted by `place`, and `nextPageToken` if there are more.

        The token holds the last place, not a count, so a write between pages skips nothing.
        """
        query = content_hash(self.model_dump(exclude={"pageToken", "maxResults"}))[:8]
        mark, _, last = (token or query).partition("-")
        if mark != query:
            raise invalid(
                "pageToken is not from this query.", "Repeat the other arguments exactly."
            )
        found: list[Item] = []
        for count, item in enumerate(items):
            if count >= MAX_PAGED:
                raise invalid(f"A query pages through at most {MAX_PAGED:,} items.", "Narrow it.")
            if len(found) == size:
                return found, {"nextPageToken": f"{query}-{place(found[-1])}"}
            if not last or place(item) > last:
                found.append(item)
        return found, {}


def patched(record: Json, changes: Json) -> Json:
    """None clears a field."""
    return {field: value for field, value in (record | changes).items() if value is not None}


@cache
def listing(tool: type[Tool]) -> Json:
    return tool_listing(tool.tool_name, tool.__doc__ or "", tool)


def effect_of(tool_name: str) -> Effect:
    """By the verb that its name begins with. Any other verb is taken to change something."""
    verb = tool_name.partition("_")[0]
    if verb in ("get", "list", "query", "read", "search"):
        return "reads"
    return "adds" if verb in ("add", "ask", "create", "finish", "refresh", "wait") else "changes"
