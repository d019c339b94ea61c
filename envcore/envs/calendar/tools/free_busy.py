"""Tools that say when calendars are busy or free."""

from typing import Annotated

from pydantic import Field

from envcore.core.data import Frozen, Json
from envcore.envs.calendar.failures import invalid
from envcore.envs.calendar.tools.base import Call, Tool
from envcore.envs.calendar.tools.fields import CalendarId, Instant, Zone
from envcore.envs.calendar.world.access import group_of
from envcore.envs.calendar.world.availability import busy, free
from envcore.envs.calendar.world.times import DAY, MINUTE, Span, parse_window, written, zone_named

MAX_WINDOW_DAYS = 366
MAX_CALENDARS = 50


class Item(Frozen):
    id: CalendarId


class _Query(Tool):
    accepts = ("calendar.readonly", "calendar.freebusy")
    timeMin: Instant
    timeMax: Instant
    timeZone: Zone = "UTC"

    def _window(self) -> Span:
        low, high = parse_window(self.timeMin, self.timeMax)
        if high - low > MAX_WINDOW_DAYS * DAY:
            message = f"The window is longer than the limit of {MAX_WINDOW_DAYS} days."
            raise invalid(message, "Ask for a shorter one.", "timeRangeTooLong")
        return low, high

    def _periods(self, spans: list[Span]) -> list[Json]:
        zone = zone_named(self.timeZone)
        return [{"start": written(start, zone), "end": written(end, zone)} for start, end in spans]


class QueryFreeBusy(_Query):
    """The busy times of calendars, rooms or groups. One that you cannot see gets errors of its own,
    and is not thereby free."""

    tool_name = "query_freebusy"
    items: Annotated[list[Item], Field(min_length=1, max_length=MAX_CALENDARS)]

    def run(self, call: Call) -> Json:
        window, users = self._window(), call.world["users"]
        groups: Json = {}
        calendars: Json = {}
        for item in self.items:
            address = call.resolve(item.id)
            members = sorted(email for email, user in users.items() if group_of(user) == address)
            if members:
                groups[item.id] = {"calendars": members}
            for name in members or [item.id]:
                calendar_id = call.resolve(name)
                if call.role(calendar_id) == "none":
                    errors = [{"domain": "global", "reason": "notFound"}]
                    calendars[name] = {"busy": [], "errors": errors}
                else:
                    calendars[name] = {"busy": self._periods(busy(call.world, calendar_id, window))}
        bounds = self._periods([window])[0]
        result = {"kind": "calendar#freeBusy", "timeMin": bounds["start"], "timeMax": bounds["end"]}
        return {**result, "calendars": calendars, **({"groups": groups} if groups else {})}


class QueryFree(_Query):
    """The stretches of at least durationMinutes in which all the attendees are free. List yourself
    too if you take part."""

    tool_name = "query_free"
    attendees: Annotated[list[CalendarId], Field(min_length=1, max_length=MAX_CALENDARS)]
    durationMinutes: int = Field(ge=1, le=MAX_WINDOW_DAYS * DAY // MINUTE)
    workingHoursOnly: bool = False

    def run(self, call: Call) -> Json:
        window = self._window()
        calendar_ids = {call.calendar(attendee)["id"] for attendee in self.attendees}
        spans = free(call.world, calendar_ids, window, working_hours=self.workingHoursOnly)
        long_enough = [span for span in spans if span[1] - span[0] >= self.durationMinutes * MINUTE]
        return {"timeZone": zone_named(self.timeZone).key, "slots": self._periods(long_enough)}
