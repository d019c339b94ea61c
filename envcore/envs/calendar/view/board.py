"""The calendar in play: the request, the grid, and the way to every tool."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.view import controls, dialogs
from envcore.envs.calendar.view.grid import Week, week_grid
from envcore.envs.calendar.view.pickers import Pickers
from envcore.envs.calendar.view.sentences import request
from envcore.envs.calendar.world.agenda import agenda
from envcore.envs.calendar.world.times import MINUTE, seconds, timed
from envcore.ui.shared import words
from envcore.ui.shared.components import component
from envcore.ui.shared.markup import show, tag
from envcore.ui.views.base import Move, subject_key


def board(episode: Episode, move: Move, draft: Json | None) -> None:
    show(request(episode))
    week_board(episode, move, draft, episode.scenario.brief["tools"])


def week_board(episode: Episode, move: Move, draft: Json | None, tools: Sequence[str]) -> None:
    count, key = len(episode.steps), f"week-grid-{subject_key(episode)}"
    me, world = episode.scenario.brief["user"], episode.world_after(count)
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

    def on_drop() -> None:
        if drop := st.session_state.get(key, {}).get("drop"):
            times = _times(week, drop)
            action = call(
                "patch_event", calendarId=drop["calendar"], eventId=drop["event"], **times
            )
            move(episode.id, drop["step"], action)

    grid = week_grid(world, shown, agenda(world, me, shown, week.span, week.zone), week)
    gesture = component("week_grid", tag("div.world"))(
        key=key,
        data={"grid": grid, "step": count},
        on_drop_change=on_drop,
        on_create_change=lambda: None,
        on_open_change=lambda: None,
    )
    turn = dialogs.Turn(episode, move, Pickers(world, me, week))
    if draft:
        dialogs.open_draft(turn, draft)
    elif tool_name:
        dialogs.open_tool(turn, tool_name, {})
    elif gesture.create:
        dialogs.open_tool(turn, "create_event", _times(week, gesture.create))
    elif gesture.open:
        dialogs.open_event(turn, gesture.open["calendar"], gesture.open["event"])


def _times(week: Week, gesture: Json) -> Json:
    """The grid reports minutes on the clock from a day's midnight, which may be negative."""
    day = datetime.combine(date.fromisoformat(gesture["day"]), time(), week.zone)
    start = seconds(day + timedelta(minutes=gesture["from"]))
    end = start + gesture["minutes"] * MINUTE
    return {"start": timed(start, week.zone), "end": timed(end, week.zone)}
