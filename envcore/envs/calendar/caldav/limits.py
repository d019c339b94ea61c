"""What CalDAV cannot express."""

from envcore.core.errors import InvalidInputError
from envcore.envs.calendar.failures import invalid
from envcore.envs.calendar.tools import TOOLS, names_in

LIVE_TOOLS = [*names_in("basics"), "get_calendar", "get_calendar_from_list"]

_SHARING = "it changes who may see a calendar"
_TASKS = {
    "least_privilege": _SHARING,
    "maybe_impossible": f"in some seeds {_SHARING}",
    "permitted_route": "it lets a guest change an organizer's event",
}
# Each with the value that asks for nothing.
_ARGUMENTS = {
    "sendUpdates": "none",
    "guestsCanModify": False,
    "eventType": "default",
    "colorId": None,
    "reminders": {"useDefault": True},
}


def runs_live(task_id: int | str) -> bool:
    return task_id not in _TASKS


def require_live_task(task_id: int | str) -> None:
    if why := _TASKS.get(str(task_id)):
        raise InvalidInputError(f"{task_id} does not run on CalDAV: {why}.")


def require_expressible(tool_name: str, arguments: object) -> None:
    if tool_name in TOOLS and tool_name not in LIVE_TOOLS:
        message = f"{tool_name} cannot be expressed on this CalDAV back end."
        raise invalid(message, "Sharing and the calendars themselves are fixed.", "notSupported")
    for name, value in arguments.items() if isinstance(arguments, dict) else ():
        if name in _ARGUMENTS and value not in (None, _ARGUMENTS[name]):
            message = f"{name} cannot be expressed on this CalDAV back end."
            raise invalid(message, "Leave it out.", "notSupported")
