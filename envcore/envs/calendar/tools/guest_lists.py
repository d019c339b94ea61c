"""Changing who is invited. A reply is the guest's own, and a dropped guest keeps a copy."""

from envcore.core.data import Json
from envcore.envs.calendar.failures import invalid
from envcore.envs.calendar.tools.base import Call, patched
from envcore.envs.calendar.world.occurrences import attendee

REPLY_FIELDS = ("responseStatus", "comment")
_UNANSWERED = {"responseStatus": "needsAction"}


def with_guest_list(
    call: Call, calendar_id: str, before: Json, after: Json, *, moved: bool
) -> Json:
    """`after` has the attendees as they were given, in a write through `calendar_id`."""
    given = after.get("attendees", ())
    invited = {guest["email"] for guest in given}
    if len(invited) < len(given):
        raise invalid("attendees lists an address twice.")
    guests = [_entry(call, calendar_id, before, guest, moved=moved) for guest in given]
    earlier = {*before.get("dropped", ()), *(g["email"] for g in before.get("attendees", ()))}
    dropped = sorted(earlier - invited - {before["calendar"]}) if call.engine_version > 1 else []
    return patched(after, {"dropped": dropped or None}) | ({"attendees": guests} if guests else {})


def ignored_replies(call: Call, calendar_id: str, before: Json, given: list[Json]) -> list[str]:
    """The people for whom a write gave a new reply, though it cannot speak for them."""

    def is_new(guest: Json) -> bool:
        known = attendee(before, guest["email"]) or _UNANSWERED
        return any(guest[field] != known.get(field) for field in REPLY_FIELDS if field in guest)

    return [
        guest["email"]
        for guest in given
        if is_new(guest)
        and not _may_reply(call, calendar_id, guest["email"])
        # Their own reply is in the result.
        and not call.world["users"].get(guest["email"], {}).get("repliesAtOnce")
    ]


def _may_reply(call: Call, calendar_id: str, email: str) -> bool:
    return email in (call.me, calendar_id) or call.engine_version == 1


def _entry(call: Call, calendar_id: str, before: Json, given: Json, *, moved: bool) -> Json:
    email = given["email"]
    if not _may_reply(call, calendar_id, email):
        given = patched(given, dict.fromkeys(REPLY_FIELDS))
    entry = (attendee(before, email) or _UNANSWERED) | given
    if user := call.world["users"].get(email):
        if given.get("resource") and "seats" not in user:
            raise invalid(f"{email} is a person, not a resource.")
        entry |= {"resource": True} if "seats" in user else {}
    # A reply was given for the old time.
    if moved and email != before["calendar"]:
        return patched(entry, {**_UNANSWERED, "comment": None, "own": None})
    return entry
