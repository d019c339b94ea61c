"""The dashboard and the API on one port. Start it with `playthrough` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from envcore.agents.baseline import play_starter_episodes
from envcore.api.guard import SameSiteGuard
from envcore.api.server import ApiRoutes, create_api
from envcore.ui import shell
from envcore.ui.components import PLOTLY_ROUTE
from envcore.ui.context import desk
from envcore.ui.labelling.deck_route import deck_route


def main() -> None:
    shell.dress_page()
    pages = [
        st.Page("pages/home.py", title="Home", icon=":material/home:", default=True),
        st.Page("pages/play.py", title="Play", icon=":material/play_circle:"),
        st.Page("pages/replay.py", title="Replay", icon=":material/history:"),
        st.Page("pages/runs.py", title="Runs", icon=":material/monitoring:"),
        st.Page("pages/compare.py", title="Compare", icon=":material/compare_arrows:"),
        st.Page("pages/label.py", title="Label", icon=":material/label:"),
        st.Page("pages/review.py", title="Review", icon=":material/rule:"),
        st.Page("pages/library.py", title="Library", icon=":material/inventory_2:"),
    ]
    with shell.errors_explained():
        st.navigation(pages, position="top").run()


play_starter_episodes(desk())

# With a callable, even a deep link on a cold server goes through `main`.
app = st.App(
    main,
    routes=[ApiRoutes(create_api(desk())), PLOTLY_ROUTE, deck_route(desk())],
    middleware=[Middleware(SameSiteGuard)],
)
