"""Replay: pick an episode, or step through the one in the URL."""

import streamlit as st

from envcore.ui.library.episode_files import episode_upload
from envcore.ui.replay import model_calls, replaying
from envcore.ui.shared.context import may, service
from envcore.ui.shared.episodes import episode_table
from envcore.ui.shared.markup import show
from envcore.ui.views import view_of

EPISODES_A_PAGE = 50

episode_id = st.query_params.get("episode")
if not episode_id:
    st.header("Replay", anchor=False)
    if may("manage"):
        with st.expander("Open a log file", icon=":material/upload:"):
            episode_upload()
    rows = st.container()
    pages = max(1, -(-service().store.listings.count(service().caller.audience) // EPISODES_A_PAGE))
    page = st.pagination(pages, key="page", bind="query-params") if pages > 1 else 1
    with rows:
        show(episode_table(service().recent(EPISODES_A_PAGE, skip=(page - 1) * EPISODES_A_PAGE)))
    st.stop()

episode = service().view(episode_id)
if model_calls.PARAMETER in st.query_params:
    model_calls.request_view(episode, replaying.position_in_url())
    st.stop()
view = view_of(episode.scenario.env)
options = replaying.toolbar(episode, view)
replaying.player(episode, view, options)
if episode.is_open:
    replaying.follow(episode)
