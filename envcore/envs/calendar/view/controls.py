"""What chooses the part of the world on show. Its state is the URL alone, and none of it is a step.

A widget bound to the URL remembers its value, and would carry it on to the next episode.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import streamlit as st

from envcore.core.episode import Episode
from envcore.core.world import Tables
from envcore.envs.calendar.download import own_events
from envcore.envs.calendar.ics import IcsFormat
from envcore.envs.calendar.world.agenda import readable_calendars
from envcore.envs.calendar.world.times import FIRST_DAY, LAST_DAY, city
from envcore.ui.views.base import subject_key

_PARAMETERS = ("week", "zone", "show")
# Names the episode that they were chosen for: a labelling page keeps its address for the next one.
_CHOSEN_FOR = "view"


def zone_switch(episode: Episode) -> ZoneInfo:
    users = episode.scenario.world["users"].values()
    names = [episode.scenario.brief["timeZone"], *sorted(user["timezone"] for user in users), "UTC"]
    zones = {f"{city(name)} time": name for name in names}
    chosen = next(name for name in (*_asked(episode, "zone"), *zones) if name in zones)
    key, on_change = _widget_state(episode, "zone", chosen)
    st.container(key="zone-switch", width="content").selectbox(
        "Time zone",
        zones,
        list(zones).index(chosen),
        key=key,
        on_change=on_change,
        label_visibility="collapsed",
        width=165,
    )
    return ZoneInfo(zones[chosen])


def week_switch(episode: Episode) -> date:
    day = _within_limits(date.fromisoformat(episode.scenario.brief["week"]))
    with suppress(ValueError, IndexError):
        asked = date.fromisoformat(_asked(episode, "week")[0])
        day = asked if asked == _within_limits(asked) else day
    key, on_change = _widget_state(episode, "week", day)

    def shift(weeks: int) -> None:
        _keep(episode, "week", _within_limits(st.session_state[key] + timedelta(weeks=weeks)))

    st.button("‹", on_click=shift, args=(-1,), help="Previous week")
    st.date_input(
        "Week of",
        day,
        FIRST_DAY,
        LAST_DAY,
        key=key,
        on_change=on_change,
        label_visibility="collapsed",
        width=128,
    )
    st.button("›", on_click=shift, args=(1,), help="Next week")
    return day


def overlay_switch(episode: Episode, world: Tables) -> list[str]:
    """The calendars on show, the acting user's first."""
    me = episode.scenario.brief["user"]
    others: dict[str, str] = {}
    for calendar_id in readable_calendars(world, me)[1:]:
        name = world["calendars"][calendar_id]["summary"]
        if user := world["users"].get(calendar_id):
            name += f", {user['seats']} seats" if "seats" in user else f", {user['team']}"
        others[f"{name} ({calendar_id})" if name in others else name] = calendar_id
    chosen = [name for name in dict.fromkeys(_asked(episode, "show")) if name in others]
    key, on_change = _widget_state(episode, "show", chosen)
    st.multiselect(
        "Also show",
        others,
        chosen,
        placeholder="Also show…",
        key=key,
        on_change=on_change,
        label_visibility="collapsed",
        wrap=False,
    )
    return [me, *(others[name] for name in chosen)]


def ics_download(episode: Episode) -> None:
    def write() -> str:
        world = episode.world_after(len(episode.steps))
        return IcsFormat().write(own_events(world, episode.scenario.brief["user"]))

    st.download_button(
        ".ics",
        write,
        "calendar.ics",
        "text/calendar",
        on_click="ignore",
        icon=":material/download:",
        help="The player's own calendars, after the last step.",
    )


def _within_limits(day: date) -> date:
    return min(max(day, FIRST_DAY), LAST_DAY)


def _is_url_about(episode: Episode) -> bool:
    return st.query_params.get(_CHOSEN_FOR) in (None, subject_key(episode))


def _asked(episode: Episode, name: str) -> list[str]:
    return st.query_params.get_all(name) if _is_url_about(episode) else []


def _keep(episode: Episode, name: str, value: date | str | list[str]) -> None:
    """In one write, so that Back undoes it in one step."""
    stale = () if _is_url_about(episode) else _PARAMETERS
    query = {key: st.query_params.get_all(key) for key in st.query_params if key not in stale}
    query[name] = value if isinstance(value, list) else [str(value)]
    st.query_params.from_dict({**query, _CHOSEN_FOR: [subject_key(episode)]})


def _widget_state(episode: Episode, name: str, value: object) -> tuple[str, Callable[[], None]]:
    """A widget's key and callback. One that holds anything but `value` is replaced."""
    key = st.session_state.get(f"{name} key")
    if key is None or st.session_state.get(key) != value:
        key = st.session_state[f"{name} key"] = uuid4().hex
    return key, lambda: _keep(episode, name, st.session_state[key])
