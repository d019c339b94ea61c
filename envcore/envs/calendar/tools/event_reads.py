"""Tools that read events."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from envcore.core.data import Json, quoted
from envcore.envs.calendar.failures import invalid, not_found
from envcore.envs.calendar.tools.base import MAX_PAGED, Call, Tool
from envcore.envs.calendar.tools.fields import (
    READ_EVENTS,
    CalendarId,
    EventId,
    EventType,
    Instant,
    Line,
    Zone,
)
from envcore.envs.calendar.world.access import seen_on
from envcore.envs.calendar.world.availability import zone_of
from envcore.envs.calendar.world.date_index import in_order
from envcore.envs.calendar.world.occurrences import (
    Occurrence,
    by_start,
    exceptions_of,
    find_event,
    is_cancelled,
    is_on,
    occurrence_of,
    occurrences,
    was_dropped,
)
from envcore.envs.calendar.world.resources import event_resource
from envcore.envs.calendar.world.times import (
    ALL_TIME,
    Span,
    instant_of,
    parse_instant,
    parse_window,
    zone_named,
)


def visible_event(call: Call, calendar_id: str, event_id: str) -> tuple[Json, Json]:
    """The event as it is, and as the acting user sees it on that calendar."""
    event = find_event(call.world["events"], event_id.strip())
    seen = event and seen_on(event, calendar_id, call.role(calendar_id), call.me)
    if not event or not seen:
        message = f"There is no event {quoted(event_id)} on {calendar_id}."
        raise not_found(message, "list_events gives the ids.")
    return event, seen


def resources(
    call: Call, calendar: Json, seen: Iterable[Json], zone: str | None = None
) -> list[Json]:
    shown_in = zone_named(zone or calendar["timeZone"])
    return [event_resource(e, calendar["id"], shown_in, call.world["users"]) for e in seen]


class GetEvent(Tool):
    """Get one event, series or instance, even a deleted one."""

    tool_name = "get_event"
    accepts = READ_EVENTS
    calendarId: CalendarId
    eventId: EventId
    timeZone: Zone | None = None

    def run(self, call: Call) -> Json:
        calendar = call.calendar(self.calendarId)
        _, seen = visible_event(call, calendar["id"], self.eventId)
        return resources(call, calendar, [seen], self.timeZone)[0]


class _Listing(Tool):
    accepts = READ_EVENTS
    calendarId: CalendarId
    timeMin: Instant | None = None
    timeMax: Instant | None = None
    timeZone: Zone | None = None
    showDeleted: bool = False
    maxResults: int = Field(250, ge=1, le=2500)
    pageToken: Line | None = None

    def _seen(self, call: Call, calendar: Json, found: Iterable[Occurrence]) -> Iterator[Json]:
        role = call.role(calendar["id"])
        seen = (seen_on(one.event, calendar["id"], role, call.me) for one in found)
        return (event for event in seen if event)

    def _place(self, event: Json, zone: ZoneInfo) -> str:
        return f"{instant_of(event['start'], zone) - ALL_TIME[0]:012}{event['id']}"

    def _result(self, call: Call, calendar: Json, events: Iterable[Json]) -> Json:
        place = partial(self._place, zone=zone_of(calendar))
        items, more = self.page_of(events, place, self.maxResults, self.pageToken)
        return {
            "kind": "calendar#events",
            "summary": calendar["summary"],
            "timeZone": zone_named(self.timeZone or calendar["timeZone"]).key,
            "accessRole": call.role(calendar["id"]),
            "items": resources(call, calendar, items, self.timeZone),
            **more,
        }


class GetEventInstances(_Listing):
    """List the instances of a series."""

    tool_name = "get_event_instances"
    eventId: EventId
    originalStart: Instant | None = None

    def run(self, call: Call) -> Json:
        calendar = call.calendar(self.calendarId)
        event, _ = visible_event(call, calendar["id"], self.eventId)
        if "recurringEventId" in event:
            hint = f"Use its recurringEventId, {event['recurringEventId']}."
            raise invalid("eventId names an instance, not a series.", hint)
        zone = zone_of(calendar)
        low, high = parse_window(self.timeMin, self.timeMax)
        # Here, unlike in list_events, an instance that ends just at timeMin is included.
        found = self._seen(call, calendar, occurrences(event, zone, (low - 1, high)))
        if self.originalStart:
            wanted = parse_instant(self.originalStart, "originalStart")
            found = (
                instance
                for instance in found
                if instant_of(instance.get("originalStartTime") or instance["start"], zone)
                == wanted
            )
        listed = (instance for instance in found if self.showDeleted or not is_cancelled(instance))
        return self._result(call, calendar, listed)


class ListEvents(_Listing):
    """List a calendar's events that overlap a window, by start. Those whose details you may not see
    come as bare times. Set singleEvents to get a series' instances in place of the series."""

    tool_name = "list_events"
    q: Line | None = Field(None, description="Words in the text, guests or organizer")
    singleEvents: bool = False
    orderBy: Literal["startTime", "updated"] | None = None
    updatedMin: Instant | None = None
    eventTypes: list[EventType] | None = None
    iCalUID: Line | None = None

    def run(self, call: Call) -> Json:
        if self.orderBy == "startTime" and not self.singleEvents:
            raise invalid("orderBy=startTime needs singleEvents=true.")
        calendar = call.calendar(self.calendarId)
        window = parse_window(self.timeMin, self.timeMax)
        since = parse_instant(self.updatedMin, "updatedMin") if self.updatedMin else None
        role = call.role(calendar["id"])

        def expanded(event: Json) -> Iterable[Occurrence]:
            # Filtered first, so that a search never walks through endless series.
            seen = seen_on(event, calendar["id"], role, call.me)
            is_wanted = seen is not None and self._matches(call, seen, since)
            return self._expanded(event, calendar, window, whole=is_wanted)

        found = in_order(call.world, calendar["id"], window, expanded)
        seen = self._seen(call, calendar, found)
        listed: Iterable[Json] = (event for event in seen if self._matches(call, event, since))
        if self.orderBy == "updated":
            listed = list(islice(listed, MAX_PAGED + 1))
            if len(listed) > MAX_PAGED:
                raise invalid(
                    f"orderBy=updated sorts at most {MAX_PAGED:,} events.", "Give timeMax."
                )
            listed.sort(key=partial(self._place, zone=zone_of(calendar)))
        return self._result(call, calendar, listed)

    def _place(self, event: Json, zone: ZoneInfo) -> str:
        updated = event.get("updated", "") if self.orderBy == "updated" else ""
        return updated + super()._place(event, zone)

    def _expanded(
        self, event: Json, calendar: Json, window: Span, *, whole: bool
    ) -> Iterable[Occurrence]:
        """Without `whole`, only the exceptions: they may match where their series does not."""
        zone = zone_of(calendar)
        if whole and (self.singleEvents or not event.get("recurrence")):
            return occurrences(event, zone, window)
        found = [one for e in exceptions_of(event) for one in occurrences(e, zone, window)]
        if whole and next(occurrences(event, zone, window), None):
            found.append(occurrence_of(event, zone))
        return sorted(found, key=by_start)

    def _matches(self, call: Call, seen: Json, since: int | None) -> bool:
        """Only what the caller sees is searched."""
        shows_cancelled = self.showDeleted or since is not None
        if is_cancelled(seen) and not (shows_cancelled or self._is_gap(call, seen)):
            return False
        if since is not None and (
            "updated" not in seen or parse_instant(seen["updated"], "") < since
        ):
            return False
        if self.iCalUID and seen.get("iCalUID") != self.iCalUID:
            return False
        if self.eventTypes and seen.get("eventType", "default") not in self.eventTypes:
            return False
        return not self.q or _mentions(seen, self.q, call)

    def _is_gap(self, call: Call, cancelled: Json) -> bool:
        """Without these, a series' listing would hide that an instance is off."""
        if self.singleEvents or "recurringEventId" not in cancelled:
            return False
        series = call.world["events"][cancelled["recurringEventId"]]
        calendar_id = call.resolve(self.calendarId)
        left_the_series = was_dropped(cancelled, calendar_id) and not is_on(series, calendar_id)
        return not (is_cancelled(series) or left_the_series)


def _mentions(seen: Json, query: str, call: Call) -> bool:
    if seen.get("hidden"):
        return False
    guests = seen.get("attendees", ())
    people = [seen["calendar"], *(guest["email"] for guest in guests)]
    parts = [
        *(seen.get(field, "") for field in ("summary", "description", "location")),
        *people,
        *(call.world["users"].get(email, {}).get("name", "") for email in people),
        *(guest.get("displayName", "") for guest in guests),
    ]
    text = " ".join(parts).casefold()
    return all(word in text for word in query.casefold().split())
