"""Tools for the acting user's list of calendars."""

from pydantic import Field

from envcore.core.data import Json
from envcore.envs.calendar.failures import denied, not_found
from envcore.envs.calendar.tools.base import Call, Tool, patched
from envcore.envs.calendar.tools.fields import CalendarId, ColorId, Line
from envcore.envs.calendar.world.access import Role, at_least
from envcore.envs.calendar.world.resources import entry_resource

_WRITE = ("calendar.calendarlist",)
_READ = ("calendar.readonly", *_WRITE)
_SETTINGS = ("summaryOverride", "colorId", "hidden", "selected")


def _resource(call: Call, calendar_id: str) -> Json:
    calendar, entry = call.world["calendars"][calendar_id], call.world["list"][calendar_id]
    return entry_resource(calendar, entry, call.role(calendar_id), call.me)


def _listed(call: Call, named: str) -> str:
    calendar_id: str = call.calendar(named)["id"]
    if calendar_id not in call.world["list"]:
        raise not_found(f"{calendar_id} is not in your list.", "add_calendar_to_list adds it.")
    return calendar_id


class GetCalendarList(Tool):
    """The calendars in your list, each with your accessRole."""

    tool_name = "get_calendar_list"
    accepts = _READ
    minAccessRole: Role = "freeBusyReader"
    showHidden: bool = False
    maxResults: int = Field(100, ge=1, le=250)
    pageToken: Line | None = None

    def run(self, call: Call) -> Json:
        listed = [
            calendar_id
            for calendar_id, entry in call.world["list"].items()
            if (self.showHidden or not entry.get("hidden"))
            and call.role(calendar_id) != "none"
            and at_least(call.role(calendar_id), self.minAccessRole)
        ]

        def place(calendar_id: str) -> str:
            return f"{calendar_id != call.me:d}{calendar_id}"

        page, more = self.page_of(sorted(listed, key=place), place, self.maxResults, self.pageToken)
        items = [_resource(call, calendar_id) for calendar_id in page]
        return {"kind": "calendar#calendarList", "items": items, **more}


class GetCalendarFromList(Tool):
    """One entry of your list."""

    tool_name = "get_calendar_from_list"
    accepts = _READ
    calendarId: CalendarId

    def run(self, call: Call) -> Json:
        return _resource(call, _listed(call, self.calendarId))


class _Entry(Tool):
    accepts = _WRITE
    summaryOverride: Line | None = None
    colorId: ColorId | None = None
    hidden: bool | None = None
    selected: bool | None = None

    def _store(self, call: Call, calendar_id: str, *, keep: bool) -> Json:
        entry = call.world["list"].get(calendar_id, {}) if keep else {}
        call.world.put("list", calendar_id, patched(entry, self.given(*_SETTINGS)))
        return _resource(call, calendar_id)


class AddCalendarToList(_Entry):
    """Add a calendar that is shared with you to your list."""

    tool_name = "add_calendar_to_list"
    id: CalendarId

    def run(self, call: Call) -> Json:
        return self._store(call, call.calendar(self.id)["id"], keep=True)


class UpdateCalendarInList(_Entry):
    """Change the given settings of an entry."""

    tool_name = "update_calendar_in_list"
    calendarId: CalendarId

    def run(self, call: Call) -> Json:
        return self._store(call, _listed(call, self.calendarId), keep=True)


class ReplaceCalendarInList(_Entry):
    """Replace all the settings of an entry."""

    tool_name = "replace_calendar_in_list"
    calendarId: CalendarId

    def run(self, call: Call) -> Json:
        return self._store(call, _listed(call, self.calendarId), keep=False)


class RemoveCalendarFromList(Tool):
    """Take a calendar off your list. The calendar itself stays."""

    tool_name = "remove_calendar_from_list"
    accepts = _WRITE
    calendarId: CalendarId

    def run(self, call: Call) -> None:
        calendar_id = _listed(call, self.calendarId)
        if calendar_id == call.me:
            message = "Your primary calendar stays in your list."
            raise denied("cannotUnsubscribeFromOwnedCalendar", message, "You can set it hidden.")
        call.world.put("list", calendar_id, None)
