"""What chooses the part of the world on show. It is kept in the URL, and none of it is a step."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

import streamlit as st

from envcore.calendar.agenda import readable_calendars
from envcore.calendar.ics import IcsFormat
from envcore.calendar.times import FIRST_YEAR, LAST_YEAR
from envcore.calendar.withholding import world_as_seen
from envcore.core.episode import Episode
from envcore.core.world import Tables
from envcore.ui.views.calendar.grid import city

_FIRST_DAY, _LAST_DAY = date(FIRST_YEAR, 1, 8), date(LAST_YEAR, 12, 24)


def zone_switch(episode: Episode) -> ZoneInfo:
    users = episode.scenario.world["users"].values()
    names = [episode.scenario.brief["timeZone"], *sorted(user["timezone"] for user in users), "UTC"]
    zones = {f"{city(name)} time": name for name in names}
    chosen = st.selectbox(
        "Time zone", zones, key="zone", bind="query-params", label_visibility="collapsed", width=165
    )
    return ZoneInfo(zones[chosen])


def week_switch(episode: Episode) -> date:
    first = date.fromisoformat(episode.scenario.brief["week"])

    def shift(weeks: int) -> None:
        moved = st.session_state["week"] + timedelta(weeks=weeks)
        st.session_state["week"] = min(max(moved, _FIRST_DAY), _LAST_DAY)

    st.button("‹", on_click=shift, args=(-1,), help="Previous week")
    day = st.date_input(
        "Week of",
        first,
        _FIRST_DAY,
        _LAST_DAY,
        key="week",
        bind="query-params",
        label_visibility="collapsed",
        width=128,
    )
    st.button("›", on_click=shift, args=(1,), help="Next week")
    return day


def overlay_switch(world: Tables, me: str) -> list[str]:
    """The calendars on show, the acting user's first."""
    others: dict[str, str] = {}
    for key in readable_calendars(world, me)[1:]:
        name = world["calendars"][key]["summary"]
        if user := world["users"].get(key):
            name += f", {user['seats']} seats" if "seats" in user else f", {user['team']}"
        others[f"{name} ({key})" if name in others else name] = key
    chosen = st.multiselect(
        "Also show",
        others,
        placeholder="Also show…",
        key="show",
        bind="query-params",
        label_visibility="collapsed",
        wrap=False,
    )
    return [me, *(others[name] for name in chosen)]


def ics_download(episode: Episode) -> None:
    def write() -> str:
        world = world_as_seen(
            episode.world_after(len(episode.steps)), episode.scenario.brief["user"]
        )
        return IcsFormat().write(world["events"].values())

    st.download_button(
        ".ics",
        write,
        "calendar.ics",
        "text/calendar",
        on_click="ignore",
        icon=":material/download:",
        help="Every event that the player can see, after the last step.",
    )
