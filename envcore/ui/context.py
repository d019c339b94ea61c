"""What a page knows beyond its URL: the shared desk, and this visitor's name and time zone."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

import streamlit as st

from envcore import registry
from envcore.core.environment import Environment
from envcore.core.errors import PlaythroughError
from envcore.play.desk import Desk
from envcore.remote.environment import PREFIX
from envcore.store.store import Store
from envcore.ui.markup import notice

CHANNEL = "dashboard"
GUEST = "guest"


@cache
def desk() -> Desk:
    return Desk(Store())


def environments() -> list[Environment]:
    """Ours, and the OpenEnv servers that the operator has added."""
    added = (registry.environment(PREFIX + name) for name in desk().store.servers.all())
    return [*registry.environments(), *added]


def player() -> str:
    return st.session_state.get("player") or GUEST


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
        st.session_state["error"] = str(error)


@contextmanager
def noticed() -> Iterator[None]:
    """An error is shown in place, and the rest of the page is still drawn."""
    try:
        yield
    except PlaythroughError as error:
        notice(str(error), tone="bad")


def has_error() -> bool:
    return "error" in st.session_state


def take_error() -> str | None:
    error: str | None = st.session_state.pop("error", None)
    return error
