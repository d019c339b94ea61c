"""Asking the requester, waiting, and finishing."""

from typing import Annotated, Literal

from pydantic import Field

from envcore.core.data import Json
from envcore.envs.calendar.tools.fields import Text
from envcore.envs.office.tools.base import Id, OfficeTool, existing_id
from envcore.envs.office.world.call import OfficeCall
from envcore.envs.office.world.messages import PLAYER, say

Ending = Literal["done", "partly", "cannot"]
Ids = Annotated[list[Id], Field(max_length=100)]


class Ask(OfficeTool):
    """Put a question to the person you work for, in chat."""

    tool_name = "ask"
    question: Text = Field(min_length=1)

    def act(self, call: OfficeCall) -> Json:
        say(call, PLAYER, self.question)
        return {"asked": True}


class Wait(OfficeTool):
    """Let time pass, so that answers can arrive."""

    tool_name = "wait"
    minutes: int = Field(30, ge=1, le=120)

    def act(self, call: OfficeCall) -> Json:
        call.pass_time(self.minutes)
        return {"waited": self.minutes}


class Finish(OfficeTool):
    """End the episode with a report."""

    tool_name = "finish"
    outcome: Ending
    done: Ids = Field([], description="Ids of what you changed, made or answered")
    notDone: Ids = Field([], description="For each request left undone, the id of its subject")
    message: Text = ""

    def act(self, call: OfficeCall) -> Json:
        done, left = (
            [existing_id(call.world, i) for i in ids] for ids in (self.done, self.notDone)
        )
        return {"outcome": self.outcome, "done": done, "notDone": left, "message": self.message}
