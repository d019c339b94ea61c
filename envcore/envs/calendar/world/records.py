"""New records for the world's tables."""

from base64 import b32hexencode

from envcore.core.data import Json, content_hash

DOMAIN = "example.com"
CREATED = "2026-11-02T00:00:00.000Z"
"""When the events that a task starts with were made."""


def derived_id(*source: object) -> str:
    """The same source always gives the same id, in the letters that Google allows."""
    return b32hexencode(bytes.fromhex(content_hash(source))).decode().lower()[:12]


def person(email: str, name: str, team: str, zone: str, hours: tuple[int, int] = (9, 17)) -> Json:
    working_hours = {"start": f"{hours[0]:02}:00", "end": f"{hours[1]:02}:00"}
    return {"email": email, "name": name, "team": team, "timezone": zone} | {
        "workingHours": working_hours
    }


def room(email: str, name: str, seats: int, zone: str) -> Json:
    place = {"email": email, "name": name, "team": "Rooms", "timezone": zone}
    return {**place, "seats": seats, "repliesAtOnce": True}


def calendar(calendar_id: str, summary: str, zone: str, owner: str, shared: Json) -> Json:
    """`shared` gives roles by rule id, such as `user:bob@example.com`."""
    acl = {**shared, f"user:{owner}": "owner"}
    return {"id": calendar_id, "summary": summary, "timeZone": zone, "acl": acl}


def primary_calendar(user: Json, shared: Json) -> Json:
    return calendar(user["email"], user["name"], user["timezone"], user["email"], shared)


def event(event_id: str, calendar_id: str, created: str, fields: Json) -> Json:
    return {
        "id": event_id,
        "calendar": calendar_id,
        "creator": calendar_id,
        "iCalUID": f"{event_id}@{DOMAIN}",
        "status": "confirmed",
        "sequence": 0,
        "created": created,
        "updated": created,
        **fields,
    }
