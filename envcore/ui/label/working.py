"""What every kind of labelling has around it: the toolbar, and the item in hand."""

import streamlit as st

from envcore.annotation.queue import CLOSED, Queue
from envcore.core.data import content_hash
from envcore.store.annotation.items import Entry, ProjectItem
from envcore.store.annotation.projects import Project
from envcore.ui.label.cards import progress_line
from envcore.ui.label.choosing import heading
from envcore.ui.label.deck import deck
from envcore.ui.shared import context
from envcore.ui.shared.markup import chip, notice, show, tag
from envcore.ui.views.items import item_view
from envcore.ui.views.label_guide import label_guide

# An item's own controls keep their place in the URL, and the next item must not inherit it.
_OURS = ("project", "annotator")


def label_mail(queue: Queue, who: str) -> None:
    project = queue.project
    show(heading(project, who))
    work, guide = st.columns([7, 3], gap="medium")
    with work:
        deck(project, who, "label")
    with guide.container(key="guide"):
        _guidelines(project)


def _guidelines(project: Project) -> None:
    if own := project.settings.guidelines:
        show(tag("div.notice.accent.typed", own))
    if project.label_set:
        show(label_guide(project.label_set))
    else:
        item_view().built_in_guidelines(project)


def leave_button(queue: Queue, who: str) -> None:
    about = "Hands the items that you hold back to the queue."
    if st.button("Stop for now", type="tertiary", icon=":material/logout:", help=about):
        queue.release(who)
        st.switch_page("pages/label.py")


def work_id(queue: Queue, who: str, key: str) -> str:
    """What a tab keeps about an item is kept under this, so that no other work inherits it."""
    return content_hash([queue.project.id, who, key])[:16]


def item_in_hand(queue: Queue, who: str) -> ProjectItem | None:
    """With none left, it says so. When the queue closes, the one on show stays."""
    keys = queue.claim(who, 1)
    shown_id, shown_key = st.session_state.get("case", (None, ""))
    with st.empty():
        if not queue.project.settings.is_open and shown_id == work_id(queue, who, shown_key):
            keys = [shown_key]
            notice(CLOSED, " Your work stays in this tab.", tone="warn")
    if keys:
        st.session_state["case"] = (new_id := work_id(queue, who, keys[0])), keys[0]
        if shown_id not in (None, new_id):
            ours = {name: st.query_params[name] for name in _OURS}
            st.switch_page("pages/label.py", query_params=ours)
        return queue.items(keys)[keys[0]]
    st.session_state["case"] = shown_id, ""
    progress = progress_line(context.service().store, queue.project, who, "label")
    show(heading(queue.project, who, progress["text"]))
    notice(progress["ending"], tone="good")
    with st.container(horizontal=True):
        if progress["skipped"]:
            label = f"Bring back the {progress['skipped']:,} that I skipped"
            st.button(label, on_click=queue.bring_back_skipped, args=(who,))
        undo_button(queue, who)
    return None


def item_heading(queue: Queue, who: str) -> None:
    progress = progress_line(context.service().store, queue.project, who, "label")["text"]
    saved = chip("✓ Saved", "good") if st.session_state.get("has_saved") else None
    show(tag("div.row", heading(queue.project, who, progress), saved))


def note_saved() -> None:
    st.session_state["has_saved"] = True


def skip_button(queue: Queue, who: str, item: ProjectItem) -> None:
    st.button("Skip", on_click=_log, args=(queue, item.key, Entry("skip", who)), shortcut="K")


def undo_button(queue: Queue, who: str) -> None:
    last = queue.last_handled(who)
    arguments = (queue, last.key if last else "", Entry("undo", who))
    about = "Take back your last label or skip."
    st.button("Undo", on_click=_log, args=arguments, disabled=not last, help=about, type="tertiary")


def _log(queue: Queue, key: str, entry: Entry) -> None:
    with context.reported():
        queue.record([(key, entry)])
