"""What Replay offers for keeping an episode: tags, a note, downloads, and deleting it."""

from collections.abc import Callable

import streamlit as st

from envcore.core.episode import Episode
from envcore.formats.logs.atif import atif_text
from envcore.formats.logs.episode_file import episode_line
from envcore.store.episodes.notes import MAX_NOTE_LENGTH, EpisodeNote
from envcore.ui.replay.offline import offline_page
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import notice
from envcore.ui.views import View


def notes(episode: Episode) -> None:
    note = context.service().store.notes.on([episode.id])[episode.id]
    count = len(note.tags) + bool(note.note)
    if st.button(f"Notes ({count})" if count else "Notes", icon=":material/sell:"):
        _edit(episode, note)


def downloads(episode: Episode, view: View) -> None:
    def offer(label: str, suffix: str, write: Callable[[], str]) -> None:
        name = words.episode_file_name(episode.id) + suffix
        st.download_button(label, write, name, on_click="ignore", icon=":material/download:")

    with st.popover("Download"):
        offer("Episode file", ".jsonl", lambda: episode_line(episode))
        offer("Offline page", ".html", lambda: offline_page(episode))
        offer("ATIF", ".json", lambda: atif_text(episode))
        view.downloads(episode)


@st.dialog("Tags and note", position="right")
def _edit(episode: Episode, stored: EpisodeNote) -> None:
    store = context.service().store
    with st.form("notes", border=False):
        known = store.notes.all_tags()
        tags = st.multiselect("Tags", known, stored.tags, accept_new_options=True)
        note = st.text_area("Note", stored.note, max_chars=MAX_NOTE_LENGTH)
        if st.form_submit_button("Save", type="primary"):
            with context.noticed():
                store.notes.replace(episode.id, EpisodeNote(tags, note))
                st.rerun()
    with st.expander("Delete this episode"):
        if st.button("Delete it for good"):
            if store.episodes.delete([episode.id]):
                st.switch_page("pages/replay.py")
            notice("A labelling project refers to it, so it is kept.", tone="warn")
