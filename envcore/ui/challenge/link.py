"""The address at which a room enters a challenge."""

import socket
from contextlib import suppress
from functools import cache
from urllib.parse import urlsplit

import segno
import streamlit as st

from envcore.runtime.hosts import THIS_MACHINE
from envcore.runtime.visitors import configured_mode
from envcore.ui.challenge.entering import PATH
from envcore.ui.shared.markup import Content, tag

# Reserved for documentation. Connecting a UDP socket only chooses a route, and sends nothing.
_ANYWHERE_ELSE = ("192.0.2.1", 9)


def link_to(code: str) -> str:
    """A presenter at the server's own machine needs its address on the network."""
    here = urlsplit(st.context.url or "http://localhost")
    host = here.netloc
    if here.hostname in THIS_MACHINE and st.get_option("server.address") in ("0.0.0.0", "::"):
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect(_ANYWHERE_ELSE)
            host = probe.getsockname()[0] + f":{here.port}" * bool(here.port)
    return f"{here.scheme}://{host}{PATH}{code}"


def why_phones_cannot_enter(link: str) -> Content:
    if configured_mode().startswith("demo") and urlsplit(link).hostname not in THIS_MACHINE:
        return None
    command = tag("code", "playthrough --demo --host 0.0.0.0")
    return "Visitors' phones cannot enter yet. Start the server with ", command, "."


@cache
def qr_code(link: str) -> str:
    """Dark on white in either theme, since some cameras cannot read it the other way."""
    return segno.make(link, error="m", micro=False).svg_data_uri(
        border=3, light="#fff", omitsize=True
    )
