"""A calendar episode on a CalDAV server.

Each call reads the calendars, runs the simulator's tool on what was read, and writes back what the
tool changed. Whether a write is allowed is left to the server.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, replace

from envcore.core.contract.connection import Connection, Outcome
from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode, Traffic
from envcore.core.errors import ServerError
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.calendar import calling
from envcore.envs.calendar.caldav.calendars import Calendars, token_of
from envcore.envs.calendar.caldav.limits import require_expressible
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.tools.base import Call
from envcore.envs.calendar.world.access import Role
from envcore.envs.calendar.world.occurrences import attendee

# These are answered from the scenario: CalDAV has no directory, and the list of calendars is fixed.
_LOCAL = (
    *("search_directory", "get_user_by_email", "refresh_token"),
    *("get_calendar_list", "get_calendar", "get_calendar_from_list"),
)
_UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True)
class _LiveCall(Call):
    calendars: Calendars
    event_id: str | None

    def new_id(self) -> str:
        return self.event_id or super().new_id()

    def calendar(
        self, calendar_id: str, needed: Role = "freeBusyReader", hint: str = "Ask its owner."
    ) -> Json:
        calendar_id = self.resolve(calendar_id)
        if self.calendars.owners.get(calendar_id) == "strangers":
            self.calendars.read(calendar_id)
        return super().calendar(calendar_id)


class LiveCalendar(Connection):
    def __init__(self, episode: Episode) -> None:
        self._calendars = Calendars(episode.scenario, token_of(episode.header))
        self._version = episode.engine_version

    def begin(self, episode: Episode) -> Episode:
        try:
            self._calendars.build()
        except ToolError as error:
            self.end()
            raise ServerError(f"The episode's calendars could not be set up. {error}") from None
        except BaseException:
            self.end()
            raise
        self._calendars.take_counts()
        header = episode.header.model_copy(update={"origin": "live"})
        return episode.model_copy(update={"header": header})

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        began, name, result, error = time.perf_counter(), action["tool_name"], None, None
        events: dict[str, Json] | None = None
        key = content_hash(action)[:16] if name == "create_event" else ""
        earlier = world[_UNCONFIRMED].get(key, {}).get("id")
        call = _LiveCall(
            world, scenario.brief, scenario.seed, index, self._version, self._calendars, earlier
        )
        try:
            require_expressible(name, action["arguments"])
            if name not in _LOCAL:
                self._let_the_rival_in(scenario, world, name)
                events = self._read(world, is_final=name == "finish")
                _show(world, events, but_for=earlier)
            result = calling.run(scenario, call, action)
            if events is not None and name != "finish":
                self._write(world, events)
            if name == "refresh_token":
                self._calendars.close()
            world.put(_UNCONFIRMED, key, None)
        except ToolError as failure:
            world.rollback()
            error = failure
            if events is not None:
                _show(world, events)
            if key and failure.kind == "backend":
                # It may have been stored all the same, so a repeat of the call takes the same id.
                world.put(_UNCONFIRMED, key, {"id": call.new_id()})
        outcome = calling.outcome(scenario, world, name, result, error)
        return replace(outcome, traffic=Traffic.since(began, *self._calendars.take_counts()))

    def end(self) -> None:
        with suppress(ServerError):
            self._calendars.give_back()
        self.release()

    def release(self) -> None:
        self._calendars.close()

    def _read(self, world: World, *, is_final: bool) -> dict[str, Json]:
        """All events. The checks' final read is each owner's, so it misses nothing."""
        calendars, my_copies = self._calendars, []
        events: dict[str, Json] = {}
        for calendar_id, owner in calendars.owners.items():
            if owner == "strangers" and not is_final:
                events |= {k: e for k, e in world["events"].items() if e["calendar"] == calendar_id}
                continue
            for stored in calendars.read(calendar_id, as_owner=is_final).values():
                if calendar_id == calendars.me and _is_invitation(stored.event, calendars):
                    my_copies.append(stored.event)
                else:
                    events[stored.event["id"]] = {**stored.event, "calendar": calendar_id}
        for copy in my_copies:
            if copy["id"] in events:
                events[copy["id"]] = _with_my_reply(events[copy["id"]], copy, calendars.me)
        return dict(sorted(events.items()))

    def _write(self, world: World, before: dict[str, Json]) -> None:
        calendars = self._calendars
        for event_id, event in world["events"].items():
            if (old := before.get(event_id)) == event:
                continue
            if old and old["calendar"] != event["calendar"]:
                calendars.move(calendars.last_read(old["calendar"])[event_id], event["calendar"])
                continue
            only_replies = old and _with_my_reply(old, event, calendars.me) == event
            is_my_copy = only_replies and _is_invitation(event, calendars)
            calendar_id = calendars.me if is_my_copy else event["calendar"]
            stored = calendars.last_read(calendar_id).get(event_id) if old else None
            calendars.write(calendar_id, event, stored)

    def _let_the_rival_in(self, scenario: Scenario, world: World, tool_name: str) -> None:
        if rival := calling.due_rival(scenario, world, tool_name):
            try:
                self._calendars.plant(rival)
            except ToolError as error:
                # It is there already if an earlier try broke off after this.
                if error.kind != "conflict":
                    raise


def _show(world: World, events: dict[str, Json], but_for: str | None = None) -> None:
    for event_id in sorted({*world["events"], *events}):
        event = None if event_id == but_for else events.get(event_id)
        if world["events"].get(event_id) != event:
            world.put("events", event_id, event)


def _is_invitation(event: Json, calendars: Calendars) -> bool:
    """From someone whose calendar the acting user cannot write to."""
    return calendars.owners.get(event["calendar"]) != "acting" and bool(
        attendee(event, calendars.me)
    )


def _with_my_reply(event: Json, copy: Json, me: str) -> Json:
    """The organizer's event, with what a guest may set taken from the guest's copy."""
    mine = attendee(copy, me)
    guests = [mine if mine and g["email"] == me else g for g in event.get("attendees", ())]
    replied = {"attendees": guests} if guests else {}
    return {**event, **replied, "updated": max(event["updated"], copy["updated"])}
