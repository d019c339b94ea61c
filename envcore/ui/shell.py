"""What surrounds every page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from envcore.core.errors import PlaythroughError
from envcore.ui import context
from envcore.ui.markup import link, notice

_ASSETS = Path(__file__).parent / "assets"


@cache
def asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def dress_page() -> None:
    st.set_page_config(page_title="Playthrough", page_icon=asset("icon.svg"), layout="wide")
    st.logo(asset("icon.svg"))
    styles = "".join(asset(file.name) for file in _page_styles())
    st.html(f"<style>{styles}</style>")
    script = f'<span class="pt-unseen"></span><script>{asset("page.js")}</script>'
    st.html(script, unsafe_allow_javascript=True)
    # Always there, so that an error does not shift the page's elements and redraw them all.
    with st.empty():
        if error := context.take_error():
            notice(error, tone="bad")


@contextmanager
def errors_explained() -> Iterator[None]:
    """Show our own errors as a sentence with a way on. Others keep their traceback."""
    try:
        yield
    except PlaythroughError as error:
        notice(f"{error} ", link("Go to Home", "./"), tone="bad")


def once(key: str) -> DeltaGenerator:
    """A row whose buttons ignore the second click of a double click."""
    return st.container(
        key=f"once-{key}", horizontal=True, width="content", vertical_alignment="center"
    )


@cache
def _page_styles() -> list[Path]:
    return sorted(_ASSETS.glob("*.page.css"))
