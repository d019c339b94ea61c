"""The world beside how it started: what the player has changed, sent and reported."""

from collections.abc import Iterator
from functools import cached_property
from zoneinfo import ZoneInfo

from pydantic import Field

from envcore.core.contract.task_file import Part
from envcore.core.data import Json
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.calendar.tasks.goals import comparable, participants
from envcore.envs.calendar.tasks.judging import differences
from envcore.envs.calendar.tools.fields import Address
from envcore.envs.calendar.world.occurrences import (
    Occurrence,
    find_event,
    is_cancelled,
    occurrence_of,
)


class EventTarget(Part):
    """An event that checks refer to. The player may change it, or add it, without harm."""

    id: str | None = Field(None, description="An event or instance that is there at the start")
    with_any: list[Address] = Field([], description="Or a new event with any of these guests")
    without: list[Address] = Field([], description="And with none of these")
    alone: bool = Field(False, description="Or a new event without guests")
    title: str | None = Field(None, description="Where only its title tells a new one from another")


class State:
    """The table `touched` says which records the player wrote, and in which step."""

    def __init__(self, scenario: Scenario, world: World, report: Json | None = None) -> None:
        self.scenario, self.world, self.report = scenario, world, report
        self.me: str = scenario.brief["user"]
        self.zone = ZoneInfo(scenario.brief["timeZone"])

    def touched(self, table: str) -> Iterator[Json]:
        keys = sorted(key for key, mark in self.world["touched"].items() if mark["table"] == table)
        return (self.world[table][key] for key in keys)

    def at_start(self, table: str) -> dict[str, Json]:
        return self.scenario.world.get(table, {})

    @cached_property
    def sent(self) -> list[Json]:
        return list(self.touched("mail"))

    @cached_property
    def event_changes(self) -> tuple[list[Occurrence], list[Occurrence]]:
        """The occurrences that are no longer as they were, and those that are new."""
        after, start = {e["id"]: e for e in self.touched("events")}, self.at_start("events")
        before = {key: start[key] for key in after if key in start}
        return differences(before, after, self.zone, self.me)

    @cached_property
    def events(self) -> dict[str, list[Occurrence]]:
        """What each target stands for now. Those with an id choose first."""
        given = self.scenario.hidden["events"]
        targets = {name: EventTarget.model_validate(given[name]) for name in sorted(given)}
        unclaimed, found = list(self.event_changes[1]), {}
        for name, target in sorted(targets.items(), key=lambda item: item[1].id is None):
            found[name] = self._find(target, unclaimed)
            unclaimed = [one for one in unclaimed if one not in found[name]]
        return found

    def is_changed(self, event_id: str) -> bool:
        return any(old.event["id"] == event_id for old in self.event_changes[0])

    def guests(self, event: Json) -> set[str]:
        """Neither its organizer, nor the player, nor rooms."""
        return participants(self.world, event) - {event["calendar"], self.me}

    def _find(self, target: EventTarget, gained: list[Occurrence]) -> list[Occurrence]:
        new = [one for one in gained if not find_event(self.at_start("events"), one.event["id"])]
        if target.id is None:
            return [one for one in new if self._fits(target, one.event)]
        old = find_event(self.at_start("events"), target.id) or {}
        if not self.is_changed(target.id):
            now = find_event(self.world["events"], target.id)
            return [occurrence_of(old if not now or is_cancelled(now) else now, self.zone)]
        same = [one for one in gained if one.event["id"] == target.id]
        return same or [one for one in new if self._replaces(one.event, old)]

    def _fits(self, target: EventTarget, event: Json) -> bool:
        guests, title = self.guests(event), comparable(event.get("summary", ""))
        if target.title is not None and title != comparable(target.title):
            return False
        if target.alone:
            return not guests
        return not guests.isdisjoint(target.with_any) and guests.isdisjoint(target.without)

    def _replaces(self, new: Json, old: Json) -> bool:
        """Cancelling a meeting and booking it again is as good as moving it."""
        if comparable(new.get("summary", "")) == comparable(old.get("summary", "")):
            return True
        return bool(self.guests(old)) and self.guests(new) == self.guests(old)
