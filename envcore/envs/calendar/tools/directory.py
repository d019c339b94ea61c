"""Tools that find people and rooms."""

from pydantic import Field

from envcore.core.data import Json
from envcore.envs.calendar.failures import not_found
from envcore.envs.calendar.tools.base import Call, Tool
from envcore.envs.calendar.tools.fields import Address, Line
from envcore.envs.calendar.world.resources import user_resource

_SCOPES = ("directory.readonly",)
_FILLERS = {"in", "from", "the", "of", "on", "team"}


class GetUserByEmail(Tool):
    """A person's name, team, zone and working hours (Monday to Friday), or a room's seats."""

    tool_name = "get_user_by_email"
    accepts = _SCOPES
    email: Address

    def run(self, call: Call) -> Json:
        if self.email not in call.world["users"]:
            raise not_found(f"Nobody has the address {self.email}.", "Try search_directory.")
        return user_resource(call.world["users"][self.email])


class SearchDirectory(Tool):
    """Find people and rooms by words of their name, team or address, such as 'Priya design' or
    'room'. An empty query lists all."""

    tool_name = "search_directory"
    accepts = _SCOPES
    query: Line = ""
    minSeats: int | None = Field(None, ge=1, description="Only rooms this large")

    def run(self, call: Call) -> Json:
        words = set(self.query.casefold().replace(",", " ").split()) - _FILLERS
        found = [
            user_resource(user)
            for email, user in sorted(call.world["users"].items())
            if all(word in f"{user['name']} {user['team']} {email}".casefold() for word in words)
            and user.get("seats", 0) >= (self.minSeats or 0)
        ]
        return {"kind": "directory#people", "items": found}
