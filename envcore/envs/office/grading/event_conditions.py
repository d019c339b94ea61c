"""Conditions on an event. Any time, room or guest that meets them passes."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field, model_validator

from envcore.core.contract.task_file import Part
from envcore.core.world import World
from envcore.envs.calendar.tools.fields import Address, Response
from envcore.envs.calendar.world.availability import gaps, merged, overlaps, working_spans
from envcore.envs.calendar.world.occurrences import (
    Occurrence,
    attendee,
    blocks,
    is_on,
    occurrences_on,
)
from envcore.envs.calendar.world.times import MINUTE, Span, local, seconds
from envcore.envs.office.grading.state import State

Soft = Literal["tentative", "focus"]


class Period(Part):
    start: AwareDatetime
    end: AwareDatetime

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.end <= self.start:
            raise ValueError("end must be after start")
        return self

    @property
    def span(self) -> Span:
        return seconds(self.start), seconds(self.end)

    def has(self, found: Occurrence) -> bool:
        return self.span[0] <= found.start and found.end <= self.span[1]

    def meets(self, found: Occurrence) -> bool:
        return overlaps(self.span, found[:2])


class EventCondition(Part):
    """All that is given must hold."""

    name: str = Field(description="One of the task's `events`")
    count: int | None = Field(None, ge=0, description="How often it takes place; 0 if cancelled")
    unchanged: bool = False
    covers: Period | None = None
    if_with: Address | None = Field(None, description="The rest applies only with this guest")
    within: list[Period] | None = None
    outside: list[Period] = Field([])
    minutes: int | None = Field(None, ge=1)
    guests: list[Address] | None = Field(None, description="These, and `one_of` and `may_invite`")
    one_of: list[Address] = Field([])
    may_invite: list[Address] = Field([])
    includes: list[Address] = Field([], description="These are invited, whoever else is")
    room: list[Address] | None = Field(None, description="It has one room, which is one of these")
    free: bool = Field(False, description="Everyone is at work and has nothing else")
    over: list[Soft] = Field([], description="What `free` lets it be booked over")
    attended: bool = Field(False, description="No guest or room has declined")
    absent: list[Address] = Field([], description="Those whom `free` and `attended` leave out")
    replies: dict[Address, Response] = Field({})
    before: str | None = Field(None, description="It ends before that event starts")
    same_day_as: str | None = None

    @property
    def needs_the_event(self) -> bool:
        return self.count is None and not self.unchanged and self.covers is None

    def holds(self, state: State) -> bool:
        found = state.events[self.name]
        if self.unchanged and state.is_changed(state.scenario.hidden["events"][self.name]["id"]):
            return False
        if self.covers and not _cover(found, self.covers.span):
            return False
        if len(found) != self.count if self.count is not None else not found:
            return False
        concerned = (one for one in found if not self.if_with or is_on(one.event, self.if_with))
        return all(
            all(self._of_time(state, o)) and all(self._of_people(state, o)) for o in concerned
        )

    def _of_time(self, state: State, found: Occurrence) -> Iterator[bool]:
        yield self.within is None or any(period.has(found) for period in self.within)
        yield not any(period.meets(found) for period in self.outside)
        yield self.minutes is None or found.end - found.start == self.minutes * MINUTE
        if self.before:
            yield all(found.end <= other.start for other in state.events[self.before])
        if self.same_day_as:
            both = (found, *state.events[self.same_day_as])
            yield len({local(one.start, state.zone).date() for one in both}) == 1

    def _of_people(self, state: State, found: Occurrence) -> Iterator[bool]:
        event, world = found.event, state.world
        guests, listed = state.guests(event), [g["email"] for g in event.get("attendees", ())]
        if self.guests is not None:
            wanted = set(self.guests) - {event["calendar"], state.me}
            yield guests - {*self.one_of, *self.may_invite} == wanted
        yield not self.one_of or len(guests.intersection(self.one_of)) == 1
        yield {event["calendar"], *listed}.issuperset(self.includes)
        rooms = [email for email in listed if "seats" in world["users"].get(email, {})]
        if self.room is not None:
            yield len(rooms) == 1 and rooms[0] in self.room and blocks(event, rooms[0])
        present = {event["calendar"], *listed} - set(self.absent)
        if self.attended:
            yield all(blocks(event, email) for email in present)
        for email in present - set(rooms) if self.free else ():
            yield is_at_work(world, email, found)
            yield not clashes(world, email, found, state.zone, self.over)
        for email, reply in self.replies.items():
            yield (attendee(event, email) or {}).get("responseStatus") == reply


def is_at_work(world: World, email: str, found: Occurrence) -> bool:
    user = world["users"].get(email, {})
    return "workingHours" not in user or found[:2] in working_spans(user, found[:2])


def clashes(
    world: World, email: str, found: Occurrence, zone: ZoneInfo, over: Sequence[Soft]
) -> bool:
    return any(
        other.event["id"] != found.event["id"]
        and other.event.get("recurringEventId") != found.event["id"]
        and blocks(other.event, email)
        and not ("tentative" in over and other.event["status"] == "tentative")
        and not ("focus" in over and other.event.get("eventType") == "focusTime")
        for other in occurrences_on(world["events"], email, zone, found[:2])
    )


def _cover(found: Sequence[Occurrence], span: Span) -> bool:
    parts = ((max(one.start, span[0]), min(one.end, span[1])) for one in found)
    return not gaps(merged(parts), span)
