"""An agent's arguments, cut down to those that a form can start from."""

from contextlib import suppress

from pydantic import TypeAdapter

from envcore.core.data import Json
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.tools.base import Tool
from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.times import parse_event_time, parse_instant, zone_named

_ANY_START = {"date": "2027-01-01"}


def usable_arguments(tool: type[Tool], arguments: object, me: str) -> Json:
    usable: Json = {}
    for name, value in arguments.items() if isinstance(arguments, dict) else ():
        with suppress(KeyError, ValueError, ToolError):
            usable[name] = _checked(tool, name, value, me)
    if ("start" in usable) != ("end" in usable):
        return {name: value for name, value in usable.items() if name not in ("start", "end")}
    return usable


def as_edited(tool: type[Tool], proposed: Json, me: str, untouched: Json, entered: Json) -> Json:
    """What was left alone in the form keeps the agent's spelling, or it would look corrected."""
    usable = usable_arguments(tool, proposed, me)
    required = {name for name, field in tool.model_fields.items() if field.is_required()}
    if entered == untouched and required <= usable.keys() == proposed.keys():
        return proposed
    left_alone = {name for name, value in entered.items() if untouched.get(name) == value}
    return {
        name: proposed[name] if name in left_alone and name in usable else value
        for name, value in entered.items()
        # A box that was never ticked says nothing.
        if not (value is False and name in left_alone and name not in usable)
    }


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
