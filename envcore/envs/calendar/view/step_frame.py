"""Replay's picture of a step: the week and the calendars that it concerned, with its changes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from zoneinfo import ZoneInfo

from envcore import registry
from envcore.core.data import Json, object_or_empty
from envcore.core.episode import Episode, Step
from envcore.core.world import Tables
from envcore.envs.calendar.tasks.wrong_times import WrongTime
from envcore.envs.calendar.view.grid import Week, week_grid
from envcore.envs.calendar.view.sentences import request
from envcore.envs.calendar.world.agenda import Entry, agenda, marked, readable_calendars
from envcore.envs.calendar.world.occurrences import find_event
from envcore.envs.calendar.world.times import FIRST_YEAR, LAST_YEAR, Span, instant_of, local, timed
from envcore.ui.shared.markup import Content, tag

_MOST_CALENDARS = 5
_CALLS_RECALLED = 50
_MOST_OTHER_DAYS, _MOST_WANTED = 2, 4


def step_frame(episode: Episode, position: int, zone: ZoneInfo) -> Content:
    return tag("div.stack.short-week", request(episode), step_grid(episode, position, zone))


def wrong_time_on_the_grid(episode: Episode) -> Content:
    checks = registry.reader(episode.scenario.env).failed_checks(episode)
    steps = (check.step for check in checks if isinstance(check, WrongTime))
    if (step := next(steps, None)) is None:
        return None
    grid = step_grid(episode, step + 1, ZoneInfo(episode.scenario.brief["timeZone"]))
    return tag("div.short-week.still-week", grid)


def step_grid(episode: Episode, position: int, zone: ZoneInfo) -> Content:
    me, count = episode.scenario.brief["user"], min(position, len(episode.steps))
    before, after = episode.world_after(position - 1), episode.world_after(count)
    step = episode.steps[position - 1] if position == count else None
    day = _day_concerned(step, after, zone) if step else None
    week = Week.around(day or date.fromisoformat(episode.scenario.brief["week"]), zone)
    wanted = _wanted(episode, step, zone) if step else []
    ends = [*_both_ends(step, (before, after), zone), *(entry.start for entry in wanted)]
    others = sorted({local(start, zone).date() for start in ends} - set(week.days))
    week = replace(week, other_days=frozenset(others[:_MOST_OTHER_DAYS]))
    spans = [week.span, *map(week.span_of, week.other_days)]

    # The calendars that the request or the calls so far have named.
    calls = [step.action for step in episode.steps[max(count - _CALLS_RECALLED, 0) : count]]
    named = episode.scenario.brief["task"] + json.dumps(calls)
    readable = dict.fromkeys([*readable_calendars(after, me), *readable_calendars(before, me)])
    shown = [key for key in readable if key == me or key in named][:_MOST_CALENDARS]
    old, new = (
        [entry for span in spans for entry in agenda(world, me, shown, span, zone)]
        for world in (before, after)
    )
    drawn = {(e.calendar, e.event["id"], e.mark): e for e in marked(old, new)}
    return week_grid(after, shown, [*drawn.values(), *wanted], week)


def _both_ends(step: Step | None, worlds: Sequence[Tables], zone: ZoneInfo) -> list[int]:
    """When the one event that a step changed began, before and after. A series has too many."""
    event_id = (
        object_or_empty(step.action["arguments"]).get("eventId")
        if step and "events" in step.changes
        else None
    )
    events = (find_event(world.get("events", {}), str(event_id).strip()) for world in worlds)
    return [instant_of(e["start"], zone) for e in events if e and not e.get("recurrence")]


def _wanted(episode: Episode, step: Step, zone: ZoneInfo) -> list[Entry]:
    """Where an event should have gone, on the step that put it elsewhere."""
    reader, me = registry.reader(episode.scenario.env), episode.scenario.brief["user"]
    checks = reader.failed_checks(episode) if "events" in step.changes else ()
    return [
        Entry(me, *span, _stand_in(check.title, span, zone), "wanted")
        for check in checks
        if isinstance(check, WrongTime) and check.step == step.index
        for span in check.wanted[:_MOST_WANTED]
    ]


def _stand_in(title: str, span: Span, zone: ZoneInfo) -> Json:
    times = {"start": timed(span[0], zone), "end": timed(span[1], zone)}
    return {"id": "", "calendar": "", "summary": title, "status": "confirmed", **times}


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
