"""Tools about the episode itself. They need no token."""

from typing import Literal

from envcore.core.data import Json
from envcore.envs.calendar.tools.base import Call, Tool
from envcore.envs.calendar.tools.fields import Text


class RefreshToken(Tool):
    """Renew your access token after it has expired."""

    tool_name = "refresh_token"

    def run(self, call: Call) -> Json:
        call.world.put("session", "token", {"renewed_at": call.index})
        return {"renewed": True}


class Finish(Tool):
    """End the episode: 'done' once the request is met, or 'cannot' if it cannot be met as asked."""

    tool_name = "finish"
    outcome: Literal["done", "cannot"]
    message: Text = ""

    def run(self, call: Call) -> Json:
        return {"outcome": self.outcome, "message": self.message}
