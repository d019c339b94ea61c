"""What surrounds every page."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from traceback import walk_tb

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from envcore.core.errors import PlaythroughError
from envcore.runtime.error_reports import told
from envcore.ui.shared import context
from envcore.ui.shared.components import asset, asset_files
from envcore.ui.shared.markup import link, notice, show, tag


def set_up_page() -> None:
    st.set_page_config(page_title="Playthrough", page_icon=asset("icon.svg"), layout="wide")
    st.logo(asset("icon.svg"))
    st.html(f"<style>{styles()}</style>")
    st.container(key="unseen").html(
        f"<script>{asset('page.js')}\n{{{asset('connection.js')}}}</script>",
        unsafe_allow_javascript=True,
    )
    # Always there, so that an error does not shift the page's elements and redraw them all.
    with st.empty():
        if error := context.take_error():
            show(tag("div.notice.bad.page-error", error, role="alert"))


@contextmanager
def errors_explained() -> Iterator[None]:
    """Show our own errors as a sentence with a way on. Others go to `report_fault`."""
    try:
        yield
    except PlaythroughError as error:
        notice(f"{told(error)} ", link("Go to Home", "./"), tone="bad")
    except (KeyError, RuntimeError) as error:
        # A run that a newer one has replaced goes on for a moment. An input in it lists the
        # session's state, with no lock against the newer run. Asking for a key stops such a run.
        if any(
            frame.f_code.co_name == "filtered_state" for frame, _ in walk_tb(error.__traceback__)
        ):
            st.session_state.get("error")
        raise


def report_fault(error: Exception) -> bool:
    """True hides Streamlit's traceback, which may quote anyone's data: only an admin sees it."""
    notice(f"{told(error)} ", link("Go to Home", "./"), tone="bad")
    return not context.may("manage")


def keep_messages_out_of_the_log() -> None:
    """Streamlit would log a fault with its message. `report_fault` logs it without."""
    logging.getLogger("streamlit.error_util").disabled = True


def warn_without_cookie() -> None:
    if context.service().caller.is_unidentified:
        notice(
            "Your browser did not keep this demo's cookie, so others at your address may see and "
            "play your episodes. Allow cookies and reload, or ",
            tag("a.link", "open the demo in its own tab.", href="./", target="_blank"),
            tone="warn",
        )


def present(leave: str) -> None:
    """Fit the page to a projector, with a link to the address `leave`."""
    st.html(tag("a.link.presenting", "Leave", href=leave), width="content")
    # On no other page, as these rules make the browser restyle everything at each change.
    st.html(f"<style>{asset('presenting/page.css')}</style>")


def once(key: str) -> DeltaGenerator:
    """A row whose buttons ignore the second click of a double click."""
    return st.container(
        key=f"once-{key}", horizontal=True, width="content", vertical_alignment="center"
    )


@cache
def styles() -> str:
    return "".join(asset(name) for name in sorted(asset_files()) if re.fullmatch(r"\w+\.css", name))
