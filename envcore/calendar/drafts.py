"""An agent's arguments, cut down to those that a form can start from."""

from contextlib import suppress

from pydantic import TypeAdapter

from envcore.calendar.failures import ToolError
from envcore.calendar.recurrence import series_of
from envcore.calendar.times import parse_event_time, parse_instant, zone_named
from envcore.calendar.tools.base import Tool
from envcore.core.data import Json

_ANY_START = {"date": "2027-01-01"}


def usable_arguments(tool: type[Tool], arguments: object, me: str) -> Json:
    usable: Json = {}
    for name, value in arguments.items() if isinstance(arguments, dict) else ():
        with suppress(KeyError, ValueError, ToolError):
            usable[name] = _checked(tool, name, value, me)
    if ("start" in usable) != ("end" in usable):
        return {name: value for name, value in usable.items() if name not in ("start", "end")}
    return usable


def _checked(tool: type[Tool], name: str, value: object, me: str) -> object:
    adapter: TypeAdapter[object] = TypeAdapter(tool.model_fields[name].rebuild_annotation())
    checked = adapter.dump_python(adapter.validate_python(value), mode="json", exclude_none=True)
    if checked is None:
        raise ValueError(name)
    if name in ("start", "end"):
        return parse_event_time(checked, name)
    if name == "timeZone":
        return zone_named(checked).key
    if name in ("timeMin", "timeMax", "updatedMin", "originalStart"):
        parse_instant(checked, name)
    if name == "recurrence":
        series_of({"start": _ANY_START, "recurrence": checked})
    return me if checked == "primary" and name in ("calendarId", "destination") else checked
