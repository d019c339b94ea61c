"""Where an admin adds, tests and removes servers."""

import streamlit as st

from envcore import registry
from envcore.core.data import Json
from envcore.envs.openenv.servers import add_server, how_played, try_server
from envcore.envs.openenv.success import EXAMPLES
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import link, notice, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views.readable import folded


def manage_servers() -> None:
    context.service().caller.require("manage")
    form, listed = st.columns([2, 3], gap="large")
    with form:
        _add_one()
    with listed:
        st.subheader("Your servers", anchor=False)
        if not (servers := context.service().store.servers.all()):
            st.caption("None yet. What you add can be played, run, ranked and compared.")
        for name, about in servers.items():
            _card(name, about)


def _add_one() -> None:
    st.subheader("Add a server", anchor=False)
    with st.form("add-server", border=False):
        name = st.text_input("Name", max_chars=40, placeholder="connect4")
        url = st.text_input("Address", placeholder="http://127.0.0.1:8000")
        rule = st.text_input("What counts as success (optional)", placeholder="return > 0")
        show(tag("div.quiet.about-input", f"Such as {EXAMPLES}."))
        is_sent = once("add-server").form_submit_button("Add", type="primary", width=120)
    if is_sent:
        with context.noticed(), st.spinner("Asking the server…"):
            notice(add_server(context.service().store, name, url, rule), tone="good")
    st.caption(
        "An OpenEnv server, or any with `POST /reset` and `/step`. Add a name again to change it. "
        "If it needs a token, set `PLAYTHROUGH_TOKEN_NAME` where Playthrough is started."
    )


def _card(name: str, about: Json) -> None:
    store, env = context.service().store, registry.REMOTE + name
    rule = f" Success is {about['success']}." if about.get("success") else ""
    described = words.shortened(about.get("description") or "", 240)
    with st.container(border=True, gap="xsmall", key=f"server-{name}"):
        show(
            tag(
                "div.stack",
                tag("div", tag("b", name), " ", tag("span.quiet", about["url"])),
                tag("div", described) if described else None,
                tag("div.quiet", f"Played {how_played(about)}.{rule}"),
                folded("About the server", about.get("metadata")),
                tag(
                    "div",
                    link("Play", "play", env=name),
                    " · ",
                    link("Start a run", "runs", env=env, tab="new"),
                ),
            )
        )
        with once(f"server-{name}"):
            is_tested = st.button("Test", key=f"test-{name}", help="A reset and one random step.")
            with st.popover("Remove", type="tertiary", key=f"ask-{name}"):
                st.caption("Episodes that were played on it stay.")
                st.button("Remove the server", key=f"remove-{name}", on_click=_remove, args=(name,))
        if is_tested:
            with context.noticed(), st.spinner("Playing a step…"):
                is_well, said = try_server(store, name)
                notice(said, tone="good" if is_well else "warn")


def _remove(name: str) -> None:
    with context.reported():
        context.service().caller.require("manage")
        context.service().store.servers.remove(name)
