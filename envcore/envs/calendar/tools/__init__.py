"""The tools, with the names and flat arguments of Turing's Calendar Gym."""

from envcore.envs.calendar.tools import (
    calendar_list,
    calendars,
    directory,
    event_reads,
    event_writes,
    free_busy,
    session,
    sharing,
)
from envcore.envs.calendar.tools.base import Tool

_GROUPS: dict[str, tuple[type[Tool], ...]] = {
    "basics": (
        directory.SearchDirectory,
        directory.GetUserByEmail,
        calendar_list.GetCalendarList,
        event_reads.ListEvents,
        event_reads.GetEvent,
        event_reads.GetEventInstances,
        free_busy.QueryFree,
        free_busy.QueryFreeBusy,
        event_writes.CreateEvent,
        event_writes.PatchEvent,
        event_writes.UpdateEvent,
        event_writes.DeleteEvent,
        event_writes.MoveEvent,
        session.RefreshToken,
        session.Finish,
    ),
    "sharing": (
        sharing.ListAclRules,
        sharing.GetAclRule,
        sharing.InsertAclRule,
        sharing.PatchAclRule,
        sharing.UpdateAclRule,
        sharing.DeleteAclRule,
    ),
    "calendars": (
        calendars.GetCalendar,
        calendars.CreateCalendar,
        calendars.PatchCalendar,
        calendars.UpdateCalendar,
        calendars.DeleteCalendar,
        calendars.ClearCalendar,
        calendar_list.GetCalendarFromList,
        calendar_list.AddCalendarToList,
        calendar_list.UpdateCalendarInList,
        calendar_list.ReplaceCalendarInList,
        calendar_list.RemoveCalendarFromList,
    ),
}

TOOLS = {tool.tool_name: tool for group in _GROUPS.values() for tool in group}
# The names in Calendar Gym's launch post.
ALIASES = {"calendars_list": "get_calendar_list", "events_insert": "create_event"}


def names_in(*groups: str) -> list[str]:
    return [tool.tool_name for group in groups for tool in _GROUPS[group]]
