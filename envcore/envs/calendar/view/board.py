"""The calendar in play: the request, the grid, and the way to every tool."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import streamlit as st
from pydantic import Field

from envcore.core.data import Frozen, Json, validated
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.view import controls, dialogs
from envcore.envs.calendar.view.grid import Week, week_grid
from envcore.envs.calendar.view.pickers import Pickers
from envcore.envs.calendar.view.sentences import request
from envcore.envs.calendar.world.agenda import agenda
from envcore.envs.calendar.world.times import MINUTE, seconds, timed
from envcore.ui.play.move_route import Part
from envcore.ui.play.parts import Parts
from envcore.ui.shared import words
from envcore.ui.shared.markup import show


class _Place(Frozen):
    """The grid reports minutes on the clock from a day's midnight, which may be negative."""

    day: date
    start: int = Field(alias="from")
    minutes: int


class _Drop(_Place):
    calendar: str
    event: str


def board(parts: Parts, draft: Json | None) -> None:
    show(request(parts.episode))
    week_board(parts, draft, parts.episode.scenario.brief["tools"])


def week_board(parts: Parts, draft: Json | None, tools: Sequence[str]) -> None:
    episode = parts.episode
    me, world = episode.scenario.brief["user"], episode.world_after(len(episode.steps))
    with st.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False, key="week-controls"
    ):
        week = Week.around(controls.week_switch(episode), controls.zone_switch(episode))
        shown = controls.overlay_switch(episode, world)
        offered = [name for name in tools if name != "finish"]
        tool_name = st.menu_button("Tools", offered, format_func=words.sentence_case)
        controls.ics_download(episode)
        if "finish" in tools and st.button("Finish", type="primary", icon=":material/flag:"):
            tool_name = "finish"

    def grid(now: Episode) -> str:
        tables = world if now is episode else now.world_after(len(now.steps))
        return week_grid(tables, shown, agenda(tables, me, shown, week.span, week.zone), week)

    def moving(gesture: Json) -> Json:
        drop = validated(_Drop, gesture)
        return call(
            "patch_event", calendarId=drop.calendar, eventId=drop.event, **_times(week, drop)
        )

    gesture = parts.draw("week-grid", Part(grid, moving), "week_grid", ("create", "open"))
    turn = dialogs.Turn(parts, Pickers(world, me, week))
    if draft:
        dialogs.open_draft(turn, draft)
    elif tool_name:
        dialogs.open_tool(turn, tool_name, {})
    elif gesture.create:
        dialogs.open_tool(turn, "create_event", _times(week, validated(_Place, gesture.create)))
    elif gesture.open:
        dialogs.open_event(turn, gesture.open["calendar"], gesture.open["event"])


def _times(week: Week, place: _Place) -> Json:
    try:
        day = datetime.combine(place.day, time(), week.zone)
        start = seconds(day + timedelta(minutes=place.start))
        end = start + place.minutes * MINUTE
        return {"start": timed(start, week.zone), "end": timed(end, week.zone)}
    except (OverflowError, ValueError) as error:
        raise InvalidInputError("That time is outside the calendar.") from error
