"""The dashboard and the API on one port. Start it with `playthrough` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from envcore.evaluation.runs.baseline import play_starter_episodes
from envcore.runtime import operator_log
from envcore.runtime.access import Right
from envcore.runtime.hosts import THIS_MACHINE
from envcore.server.application import ApiRoutes, create_api
from envcore.server.gate import Gate
from envcore.server.guard import SameSiteGuard
from envcore.server.request_watch import RequestWatch
from envcore.server.settings import log_settings
from envcore.ui.challenge.entering import entry_route
from envcore.ui.label.deck_route import deck_route
from envcore.ui.play.move_route import move_route
from envcore.ui.shared import context, shell
from envcore.ui.shared.components import PLOTLY_ROUTE

# Each page's title, icon, and the right that it takes, if any.
PAGES: dict[str, tuple[str, str, Right | None]] = {
    "home": ("Home", "home", None),
    "play": ("Play", "play_circle", "play"),
    "replay": ("Replay", "history", None),
    "runs": ("Runs", "monitoring", "inspect"),
    "compare": ("Compare", "compare_arrows", None),
    "challenge": ("Challenge", "qr_code_2", "manage"),
    "label": ("Label", "label", "label"),
    "review": ("Review", "rule", "manage"),
    "library": ("Library", "inventory_2", "manage"),
}


def main() -> None:
    shell.set_up_page()
    with shell.errors_explained():
        pages = {
            st.Page(
                f"pages/{name}.py",
                title=title,
                icon=f":material/{icon}:",
                default=name == "home",
                visibility="visible" if right is None or context.may(right) else "hidden",
            ): right
            for name, (title, icon, right) in PAGES.items()
        }
        page = st.navigation(list(pages), position="top")
        if right := pages[page]:
            context.service().caller.require(right)
        shell.warn_without_cookie()
        page.run()


operator_log.configure()
shell.keep_messages_out_of_the_log()
service = context.shared_service()
play_starter_episodes(service)
is_exposed = st.get_option("server.address") not in THIS_MACHINE
routes = [
    ApiRoutes(create_api(service)),
    PLOTLY_ROUTE,
    deck_route(service),
    move_route(service),
    entry_route(service),
]
log_settings(service.store, st.get_option("server.address"), st.get_option("server.port"))

# With a callable, even a deep link on a cold server goes through `main`.
app = st.App(
    main,
    routes=routes,
    middleware=[
        Middleware(RequestWatch),
        Middleware(SameSiteGuard),
        Middleware(Gate, service, is_exposed, routes),
    ],
    on_script_error=shell.report_fault,
)
