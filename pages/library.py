"""Library: bring collections, episodes and servers in, and take data out."""

import streamlit as st

from envcore import registry
from envcore.ui.library.collections import offer_of
from envcore.ui.library.episode_files import episode_downloads, episode_upload
from envcore.ui.library.tasks import task_importer
from envcore.ui.play.starting import start
from envcore.ui.review.publishing import gold_downloads
from envcore.ui.shared import words
from envcore.ui.shared.context import reported, service
from envcore.ui.shared.markup import show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import view_of
from envcore.ui.views.items import item_view

store = service().store


def delete(env_name: str, name: str) -> None:
    with reported():
        store.collections.delete(env_name, name)


st.header("Library", anchor=False)
environments = [
    env for env in registry.environments() if env.file_format or env.labelling or env.task_file
]
*env_tabs, sets_tab, labels_tab, episodes_tab, servers_tab = st.tabs(
    [*(env.title for env in environments), "Label sets", "Labels", "Episodes", "Servers"],
    key="tab",
    bind="query-params",
    on_change="rerun",
)

for env, tab in zip(environments, env_tabs, strict=True):
    view = view_of(env.name)
    form, listed = tab.columns([2, 1], gap="large")
    with form:
        if env.file_format or env.labelling:
            view.importer()
        if env.task_file:
            task_importer(env.name)
    listed.subheader("Your collections", anchor=False)
    summaries = store.collections.summaries(env.name)
    if not summaries:
        listed.caption("None yet. What you import appears here, ready to play.")
    for number, summary in enumerate(summaries):
        key = f"{env.name}-{number}"
        with listed.container(border=True, gap="xsmall", key=f"collection-{key}"):
            about, options, suffix, write = offer_of(env, view, summary)
            show(tag("div.stack", tag("div", tag("b", summary.name), tag("div.quiet", about))))
            with once(key):
                if st.button("Play", key=f"play-{key}", icon=":material/play_arrow:"):
                    start(env.name, collection=summary.name, **options)
                st.download_button(
                    "Download",
                    write,
                    words.file_name(summary.name) + suffix,
                    key=f"download-{key}",
                    on_click="ignore",
                    icon=":material/download:",
                )
                with st.popover("Delete", type="tertiary", key=f"ask-{key}-{summary.name}"):
                    st.caption("Episodes that were played on it stay.")
                    st.button(
                        "Delete the collection",
                        key=f"delete-{key}-{summary.name}",
                        on_click=delete,
                        args=(env.name, summary.name),
                    )

# It counts every label, which no other tab should wait for.
if sets_tab.open:
    with sets_tab:
        item_view().label_set_editor()

with labels_tab:
    upload, download = st.columns([4, 3], gap="large")
    with upload:
        item_view().label_upload()
    with download:
        gold_downloads()

with episodes_tab:
    upload, download = st.columns([2, 1], gap="large")
    with upload:
        episode_upload()
    # It reads episodes to see whether there is any training data.
    if episodes_tab.open:
        with download:
            episode_downloads()

if servers_tab.open:
    with servers_tab:
        view_of(registry.REMOTE).importer()
