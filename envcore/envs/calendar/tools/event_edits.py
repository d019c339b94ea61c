"""What changing an event means: for its organizer, for a guest, and for a series."""

from envcore.core.data import Json
from envcore.envs.calendar.failures import denied, invalid
from envcore.envs.calendar.tools.base import Call, patched
from envcore.envs.calendar.tools.guest_lists import REPLY_FIELDS, with_guest_list
from envcore.envs.calendar.world.access import PERSONAL_FIELDS, is_private
from envcore.envs.calendar.world.invitations import with_replies
from envcore.envs.calendar.world.occurrences import (
    UTC_ZONE,
    attendee,
    instance_at,
    occurrence_of,
    stamp_of,
)
from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.times import instant_of, parse_event_time

_DEFAULTS = {
    "status": "confirmed",
    "transparency": "opaque",
    "visibility": "default",
    "guestsCanModify": False,
}
# A change to any of these can cause or end a clash.
_SCHEDULING = ("start", "end", "recurrence", "attendees", "status", "transparency")


def edited(call: Call, event: Json, calendar_id: str, changes: Json) -> Json:
    """The event after a write through `calendar_id`. None in `changes` clears a field."""
    changes = dict(changes)
    for edge in {"start", "end"} & changes.keys():
        if changes[edge] is None:
            raise invalid(f"{edge} cannot be cleared.")
        # What is left out of a time stays as it was, unless it turns into a date.
        given, was = changes[edge], event.get(edge, {})
        changes[edge] = parse_event_time(given if "date" in given | was else was | given, edge)
    if event["calendar"] == calendar_id:
        return _by_organizer(call, event, calendar_id, changes)
    return _by_guest(call, event, calendar_id, changes)


def save(call: Call, before: Json, after: Json) -> None:
    after = {**after, "updated": call.timestamp}
    if "recurringEventId" not in after:
        call.world.put("events", after["id"], _with_fitting_exceptions(before, after))
        return
    series = call.world["events"][after["recurringEventId"]]
    if after.get("recurrence"):
        raise invalid("An instance has no recurrence of its own.", "Change the series.")
    # An imported instance can differ from its series, and may become like it again.
    rejoins = _differs(series, before, "visibility") and not _differs(series, after, "visibility")
    if after.get("visibility") != before.get("visibility") and not rejoins:
        if not is_private(after):
            raise invalid("One instance cannot be more visible than its series.")
        series = {**series, "visibility": after["visibility"]}
    stamp = stamp_of(after["originalStartTime"])
    regular = instance_at({**series, "exceptions": {}}, stamp) or {}
    differences = {
        field: after.get(field)
        for field in sorted({*after, *regular})
        if after.get(field) != regular.get(field)
    }
    exceptions = series.get("exceptions", {}) | {stamp: differences}
    call.world.put("events", series["id"], {**series, "exceptions": exceptions})


def _by_organizer(call: Call, event: Json, calendar_id: str, changes: Json) -> Json:
    changes = {field: value if value != [] else None for field, value in changes.items()}
    after: Json = {"status": "confirmed"} | patched(event, changes)
    moved = "start" in event and _differs(event, after, "start", "end")
    if "start" not in event or moved:
        _check_times(after)
    if after.get("recurrence"):
        series = series_of(after)
        if "recurrence" in changes and any(last < series.first.date() for _, last in series.rules):
            raise invalid(
                "UNTIL is before the first occurrence.", "To end it all, delete the series."
            )
    after = with_guest_list(call, calendar_id, event, after, moved=moved)
    if moved or (_differs(event, after, "recurrence") and "start" in event):
        after["sequence"] = event["sequence"] + 1
    return with_replies(call.world, after) if _differs(event, after, *_SCHEDULING) else after


def _by_guest(call: Call, event: Json, email: str, changes: Json) -> Json:
    shared = {name: value for name, value in changes.items() if name not in PERSONAL_FIELDS}
    listed = {guest["email"]: guest for guest in shared.get("attendees") or ()}
    reply = listed.pop(email, {})
    # A guest who replies may send the whole list back, or only their own entry.
    others_unchanged = all(
        (known := attendee(event, address))
        and guest.get("responseStatus", known["responseStatus"]) == known["responseStatus"]
        for address, guest in listed.items()
    )
    if reply and others_unchanged:
        del shared["attendees"]
    if _differs(event, patched(event, shared), *shared):
        if not event.get("guestsCanModify"):
            raise denied(
                "forbiddenForNonOrganizer",
                "Only the organizer can change this event.",
                "A guest can reply: patch attendees with their own email and responseStatus.",
            )
        event = _by_organizer(call, event, email, shared)

    def updated(guest: Json) -> Json:
        own = patched(
            guest.get("own", {}), {f: changes[f] for f in PERSONAL_FIELDS if f in changes}
        )
        answer = {field: reply[field] for field in REPLY_FIELDS if field in reply}
        if answer.get("responseStatus", "declined") != "declined":
            own.pop("status", None)
        return patched(guest, {**answer, "own": own or None})

    guests = [updated(g) if g["email"] == email else g for g in event.get("attendees", ())]
    return {**event, "attendees": guests}


def _differs(before: Json, after: Json, *fields: str) -> bool:
    def meaning(event: Json, field: str) -> object:
        value = event.get(field, _DEFAULTS.get(field))
        if field in ("start", "end") and value and "dateTime" in value:
            # The zone matters only to a series.
            zone = value.get("timeZone") if event.get("recurrence") else None
            return instant_of(value, UTC_ZONE), zone
        return value or None

    return any(meaning(before, field) != meaning(after, field) for field in fields)


def _check_times(event: Json) -> None:
    if ("date" in event["start"]) != ("date" in event["end"]):
        raise invalid("start and end must both have dateTime, or both have date.")
    start, end, _ = occurrence_of(event, UTC_ZONE)
    if end <= start:
        hint = "The end is exclusive: a one-day event ends on the next date."
        if "date" not in event["start"]:
            hint = "When you move an event, give both start and end."
        raise invalid("end must be after start.", hint, "timeRangeEmpty")


def _with_fitting_exceptions(before: Json, after: Json) -> Json:
    """Moving a series resets its instances; shortening it drops those that it no longer has."""
    if "exceptions" not in after:
        return after
    moved = _differs(before, after, "start")
    kept = {
        stamp: {**fields, "updated": after["updated"]}
        for stamp, fields in after["exceptions"].items()
        if not moved and instance_at(after, stamp)
    }
    return patched(after, {"exceptions": kept or None})
