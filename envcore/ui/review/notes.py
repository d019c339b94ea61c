"""On Review's Progress tab: annotators' notes and skips, and the items that they hold."""

from collections.abc import Mapping, Sequence

import streamlit as st

from envcore.annotation.notes import Kind, Note, notes
from envcore.annotation.queue import Queue
from envcore.core.data import content_hash
from envcore.formats.table_files import Table
from envcore.store.annotation.items import ProjectItem, Tally
from envcore.store.annotation.projects import Project
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import Content, link, show, table, tag
from envcore.ui.views.items import item_view

_SHOWN = 100
_KINDS: dict[str, Kind] = {
    "Notes": "note",
    "Flags": "flag",
    "Skips": "skip",
    "Changed after settling": "change",
}


def items_in_hand(project: Project, tallies: Mapping[str, Tally]) -> None:
    holders = {name: tally.leased for name, tally in tallies.items() if tally.leased}
    if not holders:
        return
    queue = Queue(context.service().store, project)
    with st.popover("Release items in hand"):
        st.caption("They go back to the queue at once, without waiting for the lease to run out.")
        for name, count in holders.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                show(tag("b", name), f" holds {count:,}")
                key = f"release-{content_hash(name)[:16]}"
                st.button("Release", key, on_click=queue.release, args=(name,))


def notes_and_skips(project: Project, items: Sequence[ProjectItem]) -> None:
    st.subheader("Notes and skips", anchor=False)
    if not (found := notes(project, items)):
        st.caption("Nobody has left a note, or flagged or skipped an item.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.pills(
            "Only", _KINDS, key="only", bind="query-params", label_visibility="collapsed"
        )
        listed = [note for note in found if not chosen or _KINDS[chosen] in note.kinds]
        st.download_button(
            "CSV",
            lambda: _as_table(listed).as_file("csv"),
            f"{words.file_name(project.name)}-notes.csv",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
            disabled=not listed,
        )
    shown = listed[:_SHOWN]
    titles = _titles(project, [note.item for note in shown])
    rows = (
        (
            titles[note.item.key],
            (tag("b", note.annotator), f" {note.did}"),
            tag("span.typed", note.note),
            tag("span.quiet", context.local_time(note.at)),
        )
        for note in shown
    )
    if shown:
        show(tag("div.notes", table(("Item", "Annotator", "Note", "When"), rows)))
    if not shown or listed[_SHOWN:]:
        more = f"The newest {_SHOWN} of {len(listed):,}. The CSV file has them all."
        st.caption(more if shown else "There are none of these.")


def _titles(project: Project, items: Sequence[ProjectItem]) -> dict[str, Content]:
    if project.kind == "mail":
        collection = context.service().store.collections.get(project.env, project.name)
        emails = collection.some([item.key for item in items])
        return {key: item_view().first_lines(email.content) for key, email in emails.items()}
    return {item.key: _played(project, item) for item in items}


def _played(project: Project, item: ProjectItem) -> Content:
    subject = item.subject or {}
    if project.kind == "scenarios":
        return f"{words.task_title(project.env, subject['task_id'])}, seed {subject['seed']}"
    step = subject["step"] + 1
    return link(f"Step {step}", "replay", episode=subject["episode_id"], step=step)


def _as_table(found: Sequence[Note]) -> Table:
    columns = ("item", "annotator", "did", "note", "at")
    cells = ((r.item.key, r.annotator, r.did, r.note, r.at.isoformat()) for r in found)
    return Table(columns, (dict(zip(columns, row, strict=True)) for row in cells))
