"""Guests' replies that come at once: a room's, or those of a colleague who is at their desk."""

from envcore.core.data import Json
from envcore.core.world import World
from envcore.envs.calendar.world.availability import busy, overlaps, zone_of
from envcore.envs.calendar.world.occurrences import is_cancelled, occurrence_of, occurrences
from envcore.envs.calendar.world.times import DAY

# A series is accepted if it is free of clashes for this long.
LOOK_AHEAD_DAYS = 366


def with_replies(world: World, event: Json) -> Json:
    """The event, accepted or declined by each guest who answers at once."""
    if not event.get("attendees") or is_cancelled(event):
        return event
    return {**event, "attendees": [_replied(world, event, guest) for guest in event["attendees"]]}


def _replied(world: World, event: Json, guest: Json) -> Json:
    if not world["users"].get(guest["email"], {}).get("repliesAtOnce"):
        return guest
    zone = zone_of(world["calendars"][guest["email"]])
    start, end, _ = occurrence_of(event, zone)
    window = (start, end + LOOK_AHEAD_DAYS * DAY if event.get("recurrence") else end)
    taken = busy(world, guest["email"], window, but_for=event["id"])
    wanted = (found for found in occurrences(event, zone, window) if not is_cancelled(found.event))
    guest = {field: value for field, value in guest.items() if field != "comment"}
    if any(overlaps(found[:2], span) for found in wanted for span in taken):
        return {**guest, "responseStatus": "declined", "comment": "Already booked at that time."}
    return {**guest, "responseStatus": "accepted"}
