"""Who may see and do what: roles on calendars, and what they show of an event."""

from collections.abc import Mapping
from typing import Literal, get_args

from envcore.core.data import Json
from envcore.envs.calendar.world.occurrences import (
    attendee,
    blocks,
    is_cancelled,
    is_on,
    was_dropped,
)

Role = Literal["none", "freeBusyReader", "reader", "writerWithoutPrivateAccess", "writer", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)

_WHEN = ("id", "start", "end", "recurrence", "recurringEventId", "originalStartTime")
# What a guest may set for themselves alone.
PERSONAL_FIELDS = ("colorId", "reminders", "transparency")


def at_least(role: Role, needed: Role) -> bool:
    return ROLES.index(role) >= ROLES.index(needed)


def group_of(user: Json) -> str:
    """Each team has a group address."""
    return f"{user['team'].lower()}@{user['email'].partition('@')[2]}"


def role_on(calendar: Json | None, user: Json) -> Role:
    """The most that any rule gives the user."""
    email = user["email"]
    rules = (f"user:{email}", f"group:{group_of(user)}", f"domain:{email.split('@')[1]}", "default")
    acl: Mapping[str, Role] = calendar["acl"] if calendar else {}
    return max((acl.get(rule, "none") for rule in rules), key=ROLES.index)


def is_private(event: Json) -> bool:
    return event.get("visibility") in ("private", "confidential")


def shows_details(event: Json, role: Role, viewer: str) -> bool:
    if event.get("hidden") or role == "none":
        return False
    if is_on(event, viewer) or event.get("visibility") == "public":
        return True
    return at_least(role, "writer" if is_private(event) else "reader")


def seen_on(event: Json, calendar_id: str, role: Role, viewer: str) -> Json | None:
    """An event as the viewer finds it on one calendar: whole, as a busy time, or not at all."""
    if was_dropped(event, calendar_id) and shows_details(event, role, viewer):
        return {**event, "status": "cancelled"}
    if not is_on(event, calendar_id) or role == "none":
        return None
    if not shows_details(event, role, viewer):
        if not blocks(event, calendar_id):
            return None
        when = {field: event[field] for field in _WHEN if field in event}
        return {**when, "calendar": calendar_id, "status": "confirmed", "hidden": True}
    guest = attendee(event, calendar_id)
    if guest is None or event["calendar"] == calendar_id or is_cancelled(event):
        return event
    # A guest's copy has its own settings, and is gone once they have deleted it.
    return {**event, **guest.get("own", {})}
