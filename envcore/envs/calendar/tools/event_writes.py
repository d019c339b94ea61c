"""Tools that create, change, move and delete events."""

from typing import Annotated

from pydantic import Field

from envcore.core.data import Json
from envcore.envs.calendar.failures import ToolError, denied, invalid
from envcore.envs.calendar.tools.base import Call, Tool
from envcore.envs.calendar.tools.event_edits import edited, save
from envcore.envs.calendar.tools.event_reads import resources, visible_event
from envcore.envs.calendar.tools.fields import (
    WRITE_EVENTS,
    CalendarId,
    ETag,
    EventFields,
    EventId,
    EventTime,
    EventType,
    SendUpdates,
)
from envcore.envs.calendar.tools.guest_lists import ignored_replies
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.access import seen_on
from envcore.envs.calendar.world.occurrences import find_event, is_cancelled, was_dropped
from envcore.envs.calendar.world.resources import event_etag

_EDITABLE = ("start", "end", *EventFields.model_fields)


def removed_from(event: Json, calendar_id: str) -> Json:
    """Deleting cancels the organizer's event. A guest declines it, and loses only their copy."""
    if event["calendar"] == calendar_id:
        return {**event, "status": "cancelled"}
    gone = {"responseStatus": "declined", "own": {"status": "cancelled"}}
    guests = event.get("attendees", ())
    return {**event, "attendees": [g | gone if g["email"] == calendar_id else g for g in guests]}


class _Write(Tool):
    accepts = WRITE_EVENTS
    calendarId: CalendarId
    sendUpdates: SendUpdates = "none"

    def _writable(self, call: Call, calendar_id: str) -> Json:
        hint = "Only someone who may write to that calendar can do this."
        if self.tool_name == "create_event" and call.resolve(calendar_id) in call.world["users"]:
            hint = "Create it on your own calendar, 'primary', and invite people as attendees."
        return call.calendar(calendar_id, "writerWithoutPrivateAccess", hint)

    def _target(
        self, call: Call, event_id: str, etag: str | None = None
    ) -> tuple[Json, Json, Json]:
        """The calendar, the event, and the event as that calendar shows it."""
        calendar = self._writable(call, self.calendarId)
        event, seen = visible_event(call, calendar["id"], event_id)
        if was_dropped(event, calendar["id"]):
            message = f"{calendar['id']} is no longer invited to the event."
            raise ToolError("not_found", 410, "deleted", message, "Its organizer can invite them.")
        if seen.get("hidden"):
            raise denied(
                "requiredAccessLevel", "The event is private.", "Ask the calendar's owner."
            )
        if etag and etag.strip('"') != event_etag(event).strip('"'):
            message = "The event has changed since that etag."
            raise ToolError("conflict", 412, "conditionNotMet", message, "Get it again, and retry.")
        return calendar, event, seen

    def _notify(self, call: Call, *versions: Json) -> Json:
        if self.sendUpdates == "none":
            return {}
        guests = {guest["email"] for event in versions for guest in event.get("attendees", ())}
        people = {
            email
            for email in guests | ({versions[0]["calendar"]} & call.world["users"].keys())
            if self.sendUpdates == "all" or email not in call.world["users"]
        }
        return {"notified": call.notify(people, versions[0]["id"])}

    def _finish(self, call: Call, calendar: Json, before: Json, after: Json) -> Json:
        save(call, before, after)
        stored = find_event(call.world["events"], after["id"]) or after
        # The writer has just seen it, even if it has now turned private or left this calendar.
        seen = seen_on(stored, calendar["id"], "owner", call.me) or stored
        result = resources(call, calendar, [seen])[0] | self._notify(call, after, before)
        guests = self.given("attendees").get("attendees") or []
        ignored = ignored_replies(call, calendar["id"], before, guests)
        return result | ({"ignoredReplies": ignored} if ignored else {})


class CreateEvent(EventFields, _Write):
    """Create an event. Each attendee gets a copy; a room accepts, or declines a clash, at once.
    Clashes between people are not refused."""

    tool_name = "create_event"
    start: EventTime
    end: EventTime
    eventType: EventType | None = None
    id: Annotated[str, Field(pattern=r"^[a-v0-9]{5,1024}$")] | None = None

    def run(self, call: Call) -> Json:
        calendar = self._writable(call, self.calendarId)
        if self.id and self.id in call.world["events"]:
            hint = "Choose another id, or leave it out."
            raise ToolError("conflict", 409, "duplicate", "That id is already used.", hint)
        event_id = self.id or call.new_id()
        blank = records.event(event_id, calendar["id"], call.timestamp, {"creator": call.me})
        event = edited(call, blank, calendar["id"], self.given(*_EDITABLE, "eventType"))
        return self._finish(call, calendar, blank, event)


class PatchEvent(EventFields, _Write):
    """Change the given fields of an event, a whole series or one instance. A list replaces the old
    one whole, and null clears a field. To reply as a guest, give your own attendees entry."""

    tool_name = "patch_event"
    eventId: EventId
    start: EventTime | None = None
    end: EventTime | None = None
    ifMatch: ETag | None = None

    @classmethod
    def own_arguments(cls, call: Call, arguments: object) -> object:
        """An event may be sent back as it was fetched. Its read-only fields must be unchanged."""
        if not isinstance(arguments, dict) or arguments.keys() <= cls.model_fields.keys():
            return arguments
        calendar = call.calendar(str(arguments.get("calendarId", "primary")))
        _, seen = visible_event(call, calendar["id"], str(arguments.get("eventId", "")))
        fetched = resources(call, calendar, [seen])[0]
        return {
            name: value
            for name, value in arguments.items()
            if name != "ignoredReplies"
            and (name in cls.model_fields or name not in fetched or fetched[name] != value)
        }

    def run(self, call: Call) -> Json:
        calendar, event, _ = self._target(call, self.eventId, self.ifMatch)
        series = call.world["events"].get(event.get("recurringEventId", ""))
        if series and is_cancelled(series):
            hint = "Restore the series first, by patching its status."
            raise ToolError("not_found", 410, "deleted", "Its whole series is deleted.", hint)
        after = edited(call, event, calendar["id"], self._changes())
        return self._finish(call, calendar, event, after)

    def _changes(self) -> Json:
        return self.given(*_EDITABLE)


class UpdateEvent(PatchEvent):
    """Replace an event. Fields that are left out are cleared; patch_event keeps them."""

    tool_name = "update_event"
    start: EventTime
    end: EventTime

    def _changes(self) -> Json:
        return dict.fromkeys(_EDITABLE) | self.given(*_EDITABLE)


class DeleteEvent(_Write):
    """Cancel an event, a whole series or one instance. A guest only declines it."""

    tool_name = "delete_event"
    eventId: EventId
    ifMatch: ETag | None = None

    def run(self, call: Call) -> None:
        calendar, event, seen = self._target(call, self.eventId, self.ifMatch)
        if is_cancelled(seen):
            message = "The event is already deleted."
            raise ToolError("not_found", 410, "deleted", message, "Nothing more needs doing.")
        save(call, event, removed_from(event, calendar["id"]))
        self._notify(call, event)


class MoveEvent(_Write):
    """Hand an event to another calendar, which becomes its organizer. To change its time, use
    patch_event."""

    tool_name = "move_event"
    eventId: EventId
    destination: CalendarId

    def run(self, call: Call) -> Json:
        calendar, event, _ = self._target(call, self.eventId)
        destination = self._writable(call, self.destination)
        if event["calendar"] != calendar["id"]:
            message = "Only the organizer can move this event."
            raise denied("forbiddenForNonOrganizer", message, "Ask the organizer.")
        if "recurringEventId" in event or event.get("eventType", "default") != "default":
            raise invalid("Only a whole event or series of the default type can be moved.")
        return self._finish(call, destination, event, {**event, "calendar": destination["id"]})
