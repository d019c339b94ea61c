"""Records as the API's resources. As at Google, an empty field is left out."""

from collections.abc import Mapping
from zlib import crc32
from zoneinfo import ZoneInfo

from envcore.core.data import Json, content_hash
from envcore.envs.calendar.world.access import Role, group_of
from envcore.envs.calendar.world.records import derived_id
from envcore.envs.calendar.world.times import instant_of, written

_EVENT_FIELDS = (
    "summary", "description", "location", "recurrence", "recurringEventId", "transparency",
    "visibility", "colorId", "reminders", "guestsCanModify", "eventType", "iCalUID", "sequence",
    "created", "updated",
)  # fmt: skip
_GUEST_FIELDS = ("email", "displayName", "responseStatus", "comment", "optional", "resource")
_CALENDAR_FIELDS = ("id", "summary", "description", "location", "timeZone")


def event_etag(event: Json) -> str:
    """`updated` is different after every write."""
    version = f"{event['id']} {event.get('updated')}"
    return f'"{crc32(version.encode()):08x}"'


def event_resource(
    event: Json, calendar_id: str, zone: ZoneInfo, users: Mapping[str, Json]
) -> Json:
    """Of an event that `seen_on` gave, with its times written in `zone`."""
    resource = {
        "kind": "calendar#event",
        "etag": event_etag(event),
        "id": event["id"],
        "status": event["status"],
    }
    for field in ("start", "end", "originalStartTime"):
        if when := event.get(field):
            is_timed = "dateTime" in when
            shown = {"dateTime": written(instant_of(when, zone), zone)} if is_timed else {}
            resource[field] = when | shown
    resource |= {field: event[field] for field in _EVENT_FIELDS if field in event}
    if event.get("hidden"):
        return resource

    def named(email: str) -> Json:
        name = {"displayName": users[email]["name"]} if email in users else {}
        return {"email": email, **name, **({"self": True} if email == calendar_id else {})}

    resource |= {"creator": named(event["creator"]), "organizer": named(event["calendar"])}
    if guests := event.get("attendees"):
        resource["attendees"] = [
            named(guest["email"])
            | {field: guest[field] for field in _GUEST_FIELDS if field in guest}
            | ({"organizer": True} if guest["email"] == event["calendar"] else {})
            for guest in guests
        ]
    return resource


def calendar_resource(calendar: Json) -> Json:
    fields = {field: calendar[field] for field in _CALENDAR_FIELDS if field in calendar}
    return _resource("calendar", fields)


def entry_resource(calendar: Json, entry: Json, role: Role, viewer: str) -> Json:
    fields = {field: calendar[field] for field in _CALENDAR_FIELDS if field in calendar}
    primary = {"primary": True} if calendar["id"] == viewer else {}
    return _resource("calendarListEntry", {**fields, **entry, "accessRole": role, **primary})


def rule_resource(rule_id: str, role: str) -> Json:
    scope_type, _, value = rule_id.partition(":")
    scope = {"type": scope_type, **({"value": value} if value else {})}
    return _resource("aclRule", {"id": rule_id, "scope": scope, "role": role})


def user_resource(user: Json) -> Json:
    resource = {"id": derived_id(user["email"]), **user}
    resource.pop("repliesAtOnce", None)
    if "seats" in user:
        return {**resource, "resource": True}
    given, _, family = user["name"].partition(" ")
    return {**resource, "given_name": given, "family_name": family, "group": group_of(user)}


def _resource(kind: str, fields: Json) -> Json:
    return {"kind": f"calendar#{kind}", "etag": f'"{content_hash(fields)[:8]}"', **fields}
