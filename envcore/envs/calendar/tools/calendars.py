"""Tools for calendars themselves."""

from typing import Annotated

from pydantic import Field

from envcore.core.data import Json
from envcore.envs.calendar.failures import invalid
from envcore.envs.calendar.tools.base import Call, Tool, patched
from envcore.envs.calendar.tools.event_edits import save
from envcore.envs.calendar.tools.event_writes import removed_from
from envcore.envs.calendar.tools.fields import CalendarId, Line, Text, Zone
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.occurrences import events_on
from envcore.envs.calendar.world.resources import calendar_resource
from envcore.envs.calendar.world.times import zone_named

Title = Annotated[Line, Field(min_length=1)]

_WRITE = ("calendar.calendars",)
_EDITABLE = ("summary", "description", "location", "timeZone")


def _stored(call: Call, calendar: Json) -> Json:
    if "summary" not in calendar:
        raise invalid("A calendar needs a summary.")
    calendar = {**calendar, "timeZone": zone_named(calendar.get("timeZone", "UTC")).key}
    call.world.put("calendars", calendar["id"], calendar)
    return calendar_resource(calendar)


class GetCalendar(Tool):
    """Get a calendar's name, description and zone."""

    tool_name = "get_calendar"
    accepts = ("calendar.readonly", *_WRITE)
    calendarId: CalendarId

    def run(self, call: Call) -> Json:
        return calendar_resource(call.calendar(self.calendarId))


class CreateCalendar(Tool):
    """Create a secondary calendar that you own."""

    tool_name = "create_calendar"
    accepts = _WRITE
    summary: Title
    description: Text | None = None
    location: Line | None = None
    timeZone: Zone = "UTC"

    def run(self, call: Call) -> Json:
        calendar_id = f"{call.new_id()}@group.{records.DOMAIN}"
        calendar = records.calendar(calendar_id, self.summary, self.timeZone, call.me, {})
        call.world.put("list", calendar_id, {})
        return _stored(call, patched(calendar, self.given(*_EDITABLE)))


class PatchCalendar(Tool):
    """Change the given fields of a calendar that you own."""

    tool_name = "patch_calendar"
    accepts = _WRITE
    calendarId: CalendarId
    summary: Title | None = None
    description: Text | None = None
    location: Line | None = None
    timeZone: Zone | None = None

    def run(self, call: Call) -> Json:
        return _stored(call, patched(call.calendar(self.calendarId, "owner"), self._changes()))

    def _changes(self) -> Json:
        return self.given(*_EDITABLE)


class UpdateCalendar(PatchCalendar):
    """Replace a calendar's fields. A description or location that is left out is cleared."""

    tool_name = "update_calendar"

    def _changes(self) -> Json:
        return {"description": None, "location": None} | self.given(*_EDITABLE)


class DeleteCalendar(Tool):
    """Delete a secondary calendar that you own, with its events."""

    tool_name = "delete_calendar"
    accepts = _WRITE
    calendarId: CalendarId

    def run(self, call: Call) -> None:
        calendar_id = call.calendar(self.calendarId, "owner")["id"]
        if calendar_id in call.world["users"]:
            raise invalid("A primary calendar cannot be deleted.", "clear_calendar empties it.")
        for event in list(call.world["events"].values()):
            if event["calendar"] == calendar_id:
                call.world.put("events", event["id"], None)
        call.world.put("calendars", calendar_id, None)
        call.world.put("list", calendar_id, None)


class ClearCalendar(Tool):
    """Delete every event on your primary calendar."""

    tool_name = "clear_calendar"
    accepts = _WRITE
    calendarId: CalendarId

    def run(self, call: Call) -> None:
        calendar_id = call.calendar(self.calendarId, "owner")["id"]
        if calendar_id not in call.world["users"]:
            raise invalid("Only a primary calendar can be cleared.", "Use delete_calendar.")
        for event in list(events_on(call.world["events"], calendar_id)):
            save(call, event, removed_from(event, calendar_id))
