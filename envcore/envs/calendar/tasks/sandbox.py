"""Free play in one small, fixed world."""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.errors import TooLargeError
from envcore.core.world import Tables
from envcore.envs.calendar.tasks.setup import Setup
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.occurrences import occurrences_on
from envcore.envs.calendar.world.times import DAY, day_written, seconds, timed, written

STEP_LIMIT = 1000
MAX_IMPORTED_EVENTS = 20_000
ME = "alice@example.com"
ZONE = ZoneInfo("America/New_York")

_NOW = datetime(2027, 3, 1, 9, tzinfo=ZONE)
_CREATED = "2027-02-01T00:00:00.000Z"
# Each user, with Alice's role on their calendar.
_USERS = (
    (records.person(ME, "Alice Archer", "Product", ZONE.key), "owner"),
    (records.person("bob@example.com", "Bob Brennan", "Engineering", "Europe/London"), "reader"),
    (
        records.person("carol@example.com", "Carol Chandra", "Finance", "Asia/Kolkata"),
        "freeBusyReader",
    ),
    (records.person("dave@example.com", "Dave Daigo", "Design", "Asia/Tokyo"), None),
    (records.room("room-a@example.com", "Room A", 8, ZONE.key), "freeBusyReader"),
)


def sandbox(imported: Iterable[Json]) -> Setup:
    events = [
        _hour("bob@example.com", "Dentist", 10, "Europe/London", visibility="private"),
        _hour("carol@example.com", "Budget review", 15, "Asia/Kolkata"),
    ]
    for count, item in enumerate(imported, start=1):
        if count > MAX_IMPORTED_EVENTS:
            raise TooLargeError(f"The sandbox holds at most {MAX_IMPORTED_EVENTS:,} events.")
        fields = {field: value for field, value in item.items() if field != "split"}
        events.append(records.event(item["id"], ME, _CREATED, fields))
    world: Tables = {
        "users": {user["email"]: user for user, _ in _USERS},
        "calendars": {
            user["email"]: records.primary_calendar(user, {f"user:{ME}": role} if role else {})
            for user, role in _USERS
        },
        "list": {user["email"]: {} for user, role in _USERS if role},
        "events": {event["id"]: event for event in events},
    }
    return Setup(
        request="Free play: try any tool. Nothing is graded.",
        user=ME,
        now=written(seconds(_NOW), ZONE),
        week=_week_to_show(world["events"]),
        tools=list(TOOLS),
        world=world,
        step_limit=STEP_LIMIT,
    )


def _hour(owner: str, summary: str, hour: int, zone_name: str, **fields: str) -> Json:
    zone = ZoneInfo(zone_name)
    start = seconds(datetime(2027, 3, 2, hour, tzinfo=zone))
    times = {"start": timed(start, zone), "end": timed(start + 3600, zone)}
    return records.event(
        records.derived_id(owner), owner, _CREATED, {"summary": summary, **times, **fields}
    )


def _week_to_show(events: dict[str, Json]) -> date:
    """This week, unless imported events all lie elsewhere: then the week of the latest."""
    own = [event["start"] for event in events.values() if event["calendar"] == ME]
    this_week = (seconds(_NOW), seconds(_NOW) + 6 * DAY)
    if not own or next(occurrences_on(events, ME, ZONE, this_week), None):
        return _NOW.date()
    latest = max(map(day_written, own))
    return latest - timedelta(days=latest.weekday())
