"""The selected episodes, each leading to the step that got it selected."""

import streamlit as st
from markupsafe import Markup

from envcore.core.scenario import MAX_TAG_LENGTH
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.table_files import TableFormat
from envcore.formats.tidy import Unit, tidy_table
from envcore.store.episodes.selection import Selection
from envcore.ui.runs.filters import PAGE, search_text
from envcore.ui.shared import address, context, words
from envcore.ui.shared.episodes import episode_table
from envcore.ui.shared.markup import Content, link, show, table, tag
from envcore.ui.views import view_of

_A_PAGE = 40


def listing(selection: Selection, count: int) -> None:
    store, last = context.service().store, -(-count // _A_PAGE)
    asked = st.query_params.get("page", "")
    page = min(int(asked), last) if asked.isdecimal() and len(asked) < 10 and int(asked) else 1
    steps = store.results.newest(selection, _A_PAGE, (page - 1) * _A_PAGE)
    episode_ids = list(steps)
    if text := search_text():
        steps = store.results.first_mentions(episode_ids, text)
    with st.container(horizontal=True, vertical_alignment="center"):
        turns = (
            tag("a.link", label, href=address.changed(PAGE, {"page": to}))
            for label, to in (("← Newer", page - 1), ("Older →", page + 1))
            if 1 <= to <= last
        )
        show(tag("div.row", tag("span.quiet", f"Page {page:,} of {last:,}"), turns))
        _bulk_actions(selection, count)
    if confused := [mark for mark in selection.step_labels if mark[0] == "confusion"]:
        show(_marked_steps(episode_ids, confused[0]))
        return
    pointed = steps if text or selection.step_labels else None
    show(episode_table(store.listings.named(episode_ids), pointed, store.notes.on(episode_ids)))


def _marked_steps(episode_ids: list[str], wanted: tuple[str, str]) -> Markup:
    """An episode may have several."""
    rows: list[tuple[Content, ...]] = []
    for episode in map(context.service().store.episodes.get, episode_ids):
        view, title = (
            view_of(episode.scenario.env),
            words.task_title(episode.scenario.env, episode.scenario.task_id),
        )
        for step in (
            episode.steps[mark.step] for mark in view.env.step_labels(episode) if mark[:2] == wanted
        ):
            there = link(
                f"{title}, step {step.index + 1}", "replay", episode=episode.id, step=step.index + 1
            )
            rows.append((there, view.subject_of(episode, step), episode.actor(step)))
    return tag("div.wide", table(("Episode", "About", "Player"), rows))


def _bulk_actions(selection: Selection, count: int) -> None:
    store, these = context.service().store, words.counted(count, "episode")
    # What has ended since the page was drawn is not what was asked about.
    shown = selection.up_to(store.results.edition()[0])

    def every_id() -> list[str]:
        return list(store.results.newest(shown, None))[::-1]

    def add_tag() -> None:
        with context.reported():
            context.service().caller.require("manage")
            store.notes.tag(every_id(), st.session_state["new-tag"])

    def delete() -> None:
        with context.reported():
            context.service().caller.require("manage")
            episode_ids = every_id()
            kept = len(episode_ids) - store.episodes.delete(episode_ids)
            st.toast(
                f"Deleted {len(episode_ids) - kept:,}."
                + f" {kept:,} have labels, and stay." * bool(kept)
            )

    def offer(unit: Unit, file_format: TableFormat) -> None:
        st.download_button(
            f"{unit.capitalize()}, {'CSV' if file_format == 'csv' else 'Parquet'}",
            lambda: tidy_table(store, every_id(), unit).as_file(file_format),
            f"{unit}.{file_format}",
            on_click="ignore",
            type="tertiary",
        )

    with st.popover("Download", icon=":material/download:"):
        st.download_button(
            "Whole episodes, JSONL",
            lambda: "".join(export_episodes(store, every_id())),
            "episodes.jsonl",
            on_click="ignore",
            type="tertiary",
        )
        for unit in ("episodes", "steps", "components"):
            offer(unit, "csv")
            offer(unit, "parquet")
    if not context.may("manage"):
        return
    with st.popover("Tag", icon=":material/sell:"), st.form("tag-all", border=False):
        st.text_input("Tag", key="new-tag", max_chars=MAX_TAG_LENGTH)
        st.form_submit_button(f"Tag {these}", on_click=add_tag, type="primary")
    with st.popover("Delete", icon=":material/delete:", key=f"delete-{count}"):
        st.caption("This cannot be undone.")
        st.button(f"Delete {these}", on_click=delete, type="primary")
