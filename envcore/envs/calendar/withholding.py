"""An episode's worlds as the acting user may see them."""

from collections.abc import Iterator, Mapping, Sequence

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.world import Changes, Tables, apply_changes
from envcore.envs.calendar.world.access import Role, at_least, role_on, seen_on, shows_details
from envcore.envs.calendar.world.occurrences import blocks, exceptions_of, stamp_of
from envcore.envs.calendar.world.resources import user_resource

_OPEN_TABLES = ("list", "outbox", "session")
_BUSY_FIELDS = ("start", "end", "status", "transparency")


def as_seen(episode: Episode, open_tables: Sequence[str] = _OPEN_TABLES) -> Episode:
    """Without the goals, the standing of the checks, or anything that no tool would show."""
    me = episode.scenario.brief["user"]
    world = episode.world_after(0)
    start = world_as_seen(world, me, open_tables)
    shown = {name: dict(records) for name, records in start.items()}
    steps = []
    for step in episode.steps:
        before = {key: world.get("events", {}).get(key) for key in step.changes.get("events", ())}
        apply_changes(world, step.changes)
        if "calendars" in step.changes:
            changes = _differences(shown, world_as_seen(world, me, open_tables))
        else:
            roles = _roles(world, me)
            old, new = (
                {"events": _events_as_seen(events, roles, me)}
                for events in (before, step.changes.get("events", {}))
            )
            own = {name: step.changes[name] for name in open_tables if name in step.changes}
            changes = _differences(old, new) | own
        apply_changes(shown, changes)
        steps.append(step.model_copy(update={"changes": changes, "snapshot": None}))
    scenario = episode.scenario.model_copy(update={"world": start, "hidden": {}})
    return episode.model_copy(update={"scenario": scenario, "steps": tuple(steps)})


def world_as_seen(world: Tables, me: str, open_tables: Sequence[str] = _OPEN_TABLES) -> Tables:
    roles = _roles(world, me)
    calendars = {
        key: calendar if at_least(role, "writer") else {**calendar, "acl": {f"user:{me}": role}}
        for key, calendar in world["calendars"].items()
        if (role := roles[key]) != "none"
    }
    return {
        "users": {email: user_resource(user) for email, user in world["users"].items()},
        "calendars": calendars,
        "events": _events_as_seen(world.get("events", {}), roles, me),
        **{name: dict(world[name]) for name in open_tables if name in world},
    }


def _roles(world: Tables, me: str) -> dict[str, Role]:
    user = world["users"][me]
    return {key: role_on(calendar, user) for key, calendar in world["calendars"].items()}


def _events_as_seen(
    events: Mapping[str, Json | None], roles: Mapping[str, Role], me: str
) -> dict[str, Json]:
    return {
        key: record
        for event in events.values()
        if event
        for key, record in _event_as_seen(event, roles, me)
    }


def _event_as_seen(event: Json, roles: Mapping[str, Role], me: str) -> Iterator[tuple[str, Json]]:
    """The whole record if any calendar shows it; otherwise a bare time for each that it blocks."""
    if _is_shown(event, roles, me):
        yield event["id"], _without_private_instances(event, roles, me)
        return
    for place in _places(event):
        if bare := seen_on(event, place, roles.get(place, "none"), me):
            exceptions = {
                stamp_of(instance["originalStartTime"]): (
                    {"start": instance["start"], "end": instance["end"]}
                    if blocks(instance, place)
                    else {"status": "cancelled"}
                )
                for instance in exceptions_of(event)
            }
            yield f"{event['id']}@{place}", {**bare, "exceptions": exceptions}


def _places(event: Json) -> list[str]:
    guests = (guest["email"] for guest in event.get("attendees", ()))
    return [event["calendar"], *guests, *event.get("dropped", ())]


def _is_shown(event: Json, roles: Mapping[str, Role], me: str) -> bool:
    return any(shows_details(event, roles.get(place, "none"), me) for place in _places(event))


def _without_private_instances(series: Json, roles: Mapping[str, Role], me: str) -> Json:
    bare = {
        stamp_of(instance["originalStartTime"]): {
            "hidden": True,
            **{field: instance[field] for field in _BUSY_FIELDS if field in instance},
        }
        for instance in exceptions_of(series)
        if not _is_shown(instance, roles, me)
    }
    return {**series, "exceptions": series["exceptions"] | bare} if bare else series


def _differences(old: Tables, new: Tables) -> Changes:
    changes: Changes = {}
    for name in sorted({*old, *new}):
        before, after = old.get(name, {}), new.get(name, {})
        for key in sorted({*before, *after}):
            if before.get(key) != after.get(key):
                changes.setdefault(name, {})[key] = after.get(key)
    return changes
