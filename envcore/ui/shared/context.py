"""What a page knows beyond its URL: the shared service, and this visitor's name and time zone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import streamlit as st

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.errors import PlaythroughError
from envcore.runtime.access import Right
from envcore.runtime.error_reports import told
from envcore.runtime.player_names import DASHBOARD, as_a_person
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.store.store import Store
from envcore.ui.shared.markup import notice

CHANNEL = DASHBOARD
GUEST = "guest"


@cache
def shared_service() -> EpisodeService:
    """It may do anything, so pages use it only for what the server does on its own account."""
    return EpisodeService(Store())


def service() -> EpisodeService:
    """Acting for this visitor."""
    return service_for(shared_service(), st.context.headers)


def may(right: Right) -> bool:
    return service().caller.may(right)


def signed_in_name() -> str | None:
    caller = service().caller
    return caller.name if caller.is_signed_in else None


def environments() -> list[Environment]:
    """The installed ones, and the OpenEnv servers that the operator has added."""
    names = service().store.servers.all() if may("inspect") else ()
    added = (registry.environment(registry.REMOTE + name) for name in names)
    return [*registry.environments(), *added]


def player() -> str:
    name = signed_in_name() or st.session_state.get("player") or GUEST
    return as_a_person(service().caller.plays_as(name))


def name_input(**style: Any) -> str:
    """Someone who has signed in is not asked."""
    known = st.session_state.get("player", "")
    return signed_in_name() or str(st.text_input("Your name", known, 60, key="name", **style))


def remember_player(name: str) -> None:
    st.session_state["player"] = name.strip()


def zone() -> tzinfo:
    try:
        return ZoneInfo(st.context.timezone or "UTC")
    except (LookupError, ValueError):
        return UTC


def local_time(moment: datetime) -> str:
    local = moment.astimezone(zone())
    return f"{local.day} {local:%b, %H:%M}"


@contextmanager
def reported() -> Iterator[None]:
    """For callbacks: an error is shown above the page, which is still drawn."""
    try:
        yield
    except PlaythroughError as error:
        st.session_state["error"] = told(error)


@contextmanager
def noticed() -> Iterator[None]:
    """An error is shown in place, and the rest of the page is still drawn."""
    try:
        yield
    except PlaythroughError as error:
        notice(told(error), tone="bad")


def has_an_error_to_show() -> bool:
    return "error" in st.session_state


def shows_an_error() -> bool:
    return st.session_state.get("error on show") is not None


def error_has_changed(step_count: int) -> bool:
    """Whether there is one to show, or one on show from before the last step."""
    on_show = st.session_state.get("error on show")
    is_stale = on_show is not None and on_show.setdefault("step", step_count) != step_count
    return is_stale or has_an_error_to_show()


def take_error() -> str | None:
    error: str | None = st.session_state.pop("error", None)
    st.session_state["error on show"] = {} if error else None
    return error
