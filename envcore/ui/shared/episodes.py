"""Episodes as headings and lists, and their uploads and downloads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from envcore.core.episode import Episode
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.logs.episode_import import import_episodes
from envcore.formats.training import WHY_EMPTY, TrainingExport
from envcore.store.episodes.listings import Summary
from envcore.store.episodes.notes import EpisodeNote
from envcore.ui.library.imports import show_report, uploaded_sources
from envcore.ui.shared import words
from envcore.ui.shared.context import local_time, service
from envcore.ui.shared.markup import Content, Tone, chip, link, notice, show, table, tag
from envcore.ui.views.readable import first_words

_IMPORTS_LISTED = 20


def heading(episode: Episode) -> Markup:
    scenario, header = episode.scenario, episode.header
    facts: list[Content] = [
        f"{header.player} · {scenario.collection or 'built-in'} · seed {scenario.seed}"
        f" · {episode.rules.name} rules",
        f" · gold version {scenario.gold_version}" if scenario.gold_version else None,
    ]
    if header.origin == "foreign":
        facts = [f"{header.player} · from {scenario.brief.get('format', 'another tool')}"]
    elif header.origin == "remote":
        facts = [f"{header.player} · OpenEnv server · seed {scenario.seed}"]
    if header.parent_id:
        number = (header.fork_step or 0) + 1
        parent = link("its parent", "replay", episode=header.parent_id, step=number)
        facts += [" · forked from ", parent, f" at step {number}"]
    marks = _marks(episode.status, bool(header.parent_id), episode.assisted)
    marks += [chip("live back end", "accent")] * (header.origin == "live")
    if episode.result.score is not None:
        tone: Tone = "good" if episode.result.success else "accent"
        marks.insert(0, chip(words.scored(episode.result.score), tone))
    elif not episode.is_open:
        marks.insert(0, chip(words.NOT_SCORED))
    title = tag("span.title", words.task_title(scenario.env, scenario.task_id))
    return tag("div", tag("div.row", title, marks), tag("div.quiet.clipped", facts))


def episode_table(
    summaries: Sequence[Summary],
    steps: Mapping[str, int] | None = None,
    notes: Mapping[str, EpisodeNote] | None = None,
) -> Markup:
    """With `steps`, each episode opens at the step with that index."""

    def cells(row: Summary) -> tuple[Content, ...]:
        title, note = (
            words.task_title(row.env, row.task_id),
            (notes or {}).get(row.id, EpisodeNote()),
        )
        at = {"step": steps[row.id] + 1} if steps else {}
        source = "built-in" if row.origin == "simulated" else row.origin
        data = f"{row.collection or source}, seed {row.seed}"
        return (
            link(f"{title}, step {at['step']}" if at else title, "replay", episode=row.id, **at),
            row.player,
            tag("span.quiet", data if row.opening is None else first_words(row.opening) or "–"),
            f"{row.step_count:,}",
            "–" if row.status == "open" else words.score_or_why(row.score),
            (
                _marks(row.status, bool(row.parent_id), row.assisted),
                [chip(text, "accent") for text in note.tags],
                tag("span.quiet", words.shortened(note.note, 60)),
            ),
            tag("span.quiet", local_time(row.started_at)),
        )

    headings = ("Episode", "Player", "Data", "Steps", "Score", "", "Started")
    return table(headings, map(cells, summaries), numeric=("Steps", "Score"))


def episode_upload() -> None:
    """Import the uploaded episode files. A single episode opens at once."""
    files = st.file_uploader("Episode logs", accept_multiple_files=True)
    st.caption("Ours, ATIF, OpenAI chat, OpenEnv results, `/episode_log` or hackathon output.")
    if not files:
        return
    with st.spinner("Importing episodes…"):
        key = f"imported {[file.file_id for file in files]}"
        if key not in st.session_state:
            st.session_state[key] = import_episodes(service().store, uploaded_sources(files))
    report, episode_ids = st.session_state[key]
    if len(episode_ids) == 1 and not report.failed:
        st.switch_page("pages/replay.py", query_params={"episode": episode_ids[0]})
    show_report(report)
    if episode_ids:
        show(episode_table(service().store.listings.named(episode_ids[:_IMPORTS_LISTED])))


def episode_downloads() -> None:
    store = service().store

    def offer(
        label: str, name: str, write: Callable[[list[str]], Iterable[str]], is_empty: bool = False
    ) -> None:
        st.download_button(
            label,
            lambda: "".join(write(store.listings.ids())),
            f"{name}.jsonl",
            on_click="ignore",
            icon=":material/download:",
            disabled=is_empty,
        )

    st.subheader("Take them out", anchor=False)
    st.caption("One self-contained line an episode. Unfinished ones go without their answers.")
    offer("All episodes", "episodes", partial(export_episodes, store))
    show(tag("div.quiet", link("Runs", "runs", tab="episodes"), " has CSV and Parquet tables."))
    st.subheader("For training", anchor=False)
    st.caption(
        "In TRL's shapes: a conversation for each episode, or a pair for each correction. "
        "A pair's `step` counts from 0, where these pages count from 1."
    )
    export = TrainingExport(
        store,
        only_successful=st.checkbox("Only successful episodes"),
        include_test=st.checkbox("Include the test split"),
    )
    empty = [kind for kind in WHY_EMPTY if not export.has_rows(kind)]
    with st.container(horizontal=True):
        offer("SFT conversations", "sft", export.sft, "sft" in empty)
        offer("DPO pairs", "dpo", export.dpo, "dpo" in empty)
    widest = TrainingExport(store, include_test=True)
    for kind in empty:
        hidden = f"The boxes above leave out every episode that has {kind.upper()} rows."
        notice(hidden if widest.has_rows(kind) else WHY_EMPTY[kind])


def _marks(status: str, is_fork: bool, assisted: bool) -> list[Markup]:
    marks = [chip(text) for text, holds in (("fork", is_fork), ("assisted", assisted)) if holds]
    if status != "finished":
        marks.append(chip("in play", "accent") if status == "open" else chip(status, "warn"))
    return marks
