"""Replay's picture of a step: the week and the calendars that it concerned, with its changes."""

import json
from contextlib import suppress
from datetime import date
from zoneinfo import ZoneInfo

from envcore.core.episode import Episode, Step
from envcore.core.world import Tables
from envcore.envs.calendar.view.grid import Week, week_grid
from envcore.envs.calendar.view.sentences import request
from envcore.envs.calendar.world.agenda import agenda, marked, readable_calendars
from envcore.envs.calendar.world.occurrences import find_event
from envcore.envs.calendar.world.times import FIRST_YEAR, LAST_YEAR, instant_of, local
from envcore.ui.shared.markup import Content, tag

_MOST_CALENDARS = 5
_CALLS_RECALLED = 50


def step_frame(episode: Episode, position: int, zone: ZoneInfo) -> Content:
    return tag("div.stack.short-week", request(episode), step_grid(episode, position, zone))


def step_grid(episode: Episode, position: int, zone: ZoneInfo) -> Content:
    me, count = episode.scenario.brief["user"], min(position, len(episode.steps))
    before, after = episode.world_after(position - 1), episode.world_after(count)
    step = episode.steps[position - 1] if position == count else None
    day = _day_concerned(step, after, zone) if step else None
    week = Week.around(day or date.fromisoformat(episode.scenario.brief["week"]), zone)

    # The calendars that the request or the calls so far have named.
    calls = [step.action for step in episode.steps[max(count - _CALLS_RECALLED, 0) : count]]
    named = episode.scenario.brief["task"] + json.dumps(calls)
    readable = dict.fromkeys([*readable_calendars(after, me), *readable_calendars(before, me)])
    shown = [key for key in readable if key == me or key in named][:_MOST_CALENDARS]
    old, new = (agenda(world, me, shown, week.span, zone) for world in (before, after))
    return week_grid(after, shown, list(marked(old, new)), week)


def _day_concerned(step: Step, world: Tables, zone: ZoneInfo) -> date | None:
    if step.observation["status"] != "success":
        return None
    arguments, result = step.action["arguments"], step.observation["result"] or {}
    event = find_event(world.get("events", {}), arguments.get("eventId") or result.get("id", ""))
    if (event and not event.get("recurrence")) or (event and "start" in arguments):
        return local(instant_of(event["start"], zone), zone).date()
    with suppress(ValueError):
        day = date.fromisoformat((arguments.get("timeMin") or "")[:10])
        return day if FIRST_YEAR <= day.year <= LAST_YEAR else None
    return None
