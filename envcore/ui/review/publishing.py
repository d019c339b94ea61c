"""Gold: publishing a version, downloading it, and regrading old episodes against it."""

import streamlit as st

from envcore.annotation import gold
from envcore.annotation.projects import noun
from envcore.core.episode import Episode
from envcore.formats.gold import gold_table
from envcore.formats.table_files import TABLE_FORMATS, TableFormat
from envcore.store.annotation import label_log
from envcore.store.annotation.projects import Project
from envcore.ui.label.choosing import lead_name, project_card
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import Content, link, notice, show, table, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import View

_REGRADED = 200
_NOW = "Settled now"


def versions(project: Project) -> None:
    store = context.service().store
    found, items = store.gold.versions(project.number), gold.settled(store, project)
    changed = gold.changes(gold.published(store, project), items)

    def publish() -> None:
        with context.reported():
            gold.publish(store, project, lead_name())

    since = f", {changed:,} changed since version {len(found)}" * bool(found)
    with st.container(horizontal=True, vertical_alignment="center"):
        show(
            tag("b", f"{words.counted(len(items), noun(project))} settled"),
            since,
            ".",
            _left(project),
        )
        once("publish").button(
            f"Publish version {len(found) + 1}",
            on_click=publish,
            type="primary",
            disabled=not (items and changed),
        )
    if project.kind == "mail":
        st.caption("New episodes on this collection are graded by the latest version.")
    if found:
        headings = ("Version", "Published", "By", "Items", "Changed")
        rows = (
            (
                f"Version {v.version}",
                context.local_time(v.published_at),
                v.published_by,
                f"{v.size:,}",
                f"{v.changed:,}",
            )
            for v in found
        )
        show(table(headings, rows, numeric=headings[3:]))
    downloads(project)


def _left(project: Project) -> Content:
    with label_log.reading(context.service().store.database, project) as items:
        states = items.states()
    counts = {"to settle": states.get("disputed"), "waiting for labels": states.get("open")}
    left = [f"{count:,} {what}" for what, count in counts.items() if count]
    if not project.settings.is_open:
        queue = "The queue is closed."
    else:
        queue = "The queue stays open for them." if left else "Publishing closes the queue."
    missing = tag("span.toned.warn", f"Not in it yet: {' and '.join(left)}. ") if left else None
    return tag("div", missing, tag("span.quiet", queue))


def downloads(project: Project) -> None:
    store = context.service().store
    offered = {_NOW: None} | {
        f"Version {found.version}": found.version for found in store.gold.versions(project.number)
    }

    def offer(file_format: TableFormat) -> None:
        st.download_button(
            "Parquet" if file_format == "parquet" else file_format.upper(),
            lambda: gold_table(store, project, version).as_file(file_format),
            f"{words.file_name(project.name)}-gold.{file_format}",
            key=f"gold-{project.id}-{file_format}",
            on_click="ignore",
            icon=":material/download:",
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        version = offered[st.selectbox("Download", offered, key=f"which-{project.id}", width=160)]
        for file_format in TABLE_FORMATS:
            offer(file_format)


def regrades(project: Project) -> None:
    store = context.service().store
    latest = len(store.gold.versions(project.number))
    if project.kind != "mail" or not latest:
        return
    st.subheader("Earlier episodes", anchor=False)
    st.caption(
        f"They keep the gold that they were played with. Here, the last {_REGRADED} are run again."
    )
    if not st.button(f"Regrade against version {latest}"):
        return
    rows: list[tuple[Content, ...]] = []
    for episode_id in store.listings.on_collection(project.env, project.name, _REGRADED):
        episode = store.episodes.get(episode_id)
        if collection := gold.newer_gold(store, episode):
            result = gold.regrade(episode, collection)
            task = words.task_title(project.env, episode.scenario.task_id)
            title = f"{task}, seed {episode.scenario.seed}, by {episode.header.player}"
            scores = (words.score(e.result.score) for e in (episode, result.after))
            there = link(title, "replay", episode=episode.id, regrade=1)
            rows.append((there, f"{len(result.changed_steps):,}", *scores))
    headings = ("Episode", "Steps changed", "Score then", "Score now")
    if rows:
        show(table(headings, rows, numeric=headings[1:]))
    else:
        notice("No episode was played with older gold.")


def regrade_offer(episode: Episode, view: View) -> None:
    """In Replay, for an episode whose collection has newer gold."""
    if (collection := gold.newer_gold(context.service().store, episode)) is None:
        return
    asked = st.query_params.pop("regrade", None)
    if st.button("Regrade", icon=":material/rule:", help="Newer gold has been published.") or asked:
        _changes(gold.regrade(episode, collection), view)


@st.dialog("Regraded", width="medium", position="right")
def _changes(result: gold.Regrade, view: View) -> None:
    before, after = result.before, result.after
    old_score = "ungraded" if before.result.score is None else words.score(before.result.score)
    notice(
        tag("b", f"Score {old_score} → {words.score(after.result.score)}"),
        f" under version {after.scenario.gold_version} of the gold. ",
        "The stored episode is unchanged.",
        tone="accent",
    )
    for index in result.changed_steps:
        old, new = (words.number(episode.steps[index].reward) for episode in (before, after))
        label = tag("span.label", f"Step {index + 1}: reward {old} → {new}")
        show(tag("div.stack", label, view.feedback(after, after.steps[index])))
    if not result.changed_steps:
        show("No step is graded differently.")


def gold_downloads() -> None:
    st.subheader("Gold", anchor=False)
    found = context.service().store.projects.all()
    if not found:
        st.caption("Once something is labelled, its settled labels can be downloaded here.")
    for project in found:
        with st.container(border=True, key=f"project-{project.id}"):
            there = link("Agreement", "review", project=project.id, tab="Agreement")
            show(tag("div.stack", project_card(project), tag("div", there)))
            downloads(project)
