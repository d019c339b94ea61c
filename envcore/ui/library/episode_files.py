"""Bringing episodes in, and taking them out."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import streamlit as st

from envcore.core.contract.reading import RECORDED
from envcore.core.prompting import Prompting
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.logs.episode_import import import_episodes
from envcore.formats.logs.importing.known import FORMATS
from envcore.formats.training import WHY_EMPTY, TrainingExport
from envcore.ui.library.imports import ENCODINGS, progress_bar, show_report, uploaded_sources
from envcore.ui.shared import words
from envcore.ui.shared.context import service
from envcore.ui.shared.episodes import episode_table
from envcore.ui.shared.markup import link, notice, show, tag
from envcore.ui.shared.models import STYLES

_IMPORTS_LISTED = 20


def episode_upload() -> None:
    """Import the uploaded episode files. A single episode opens at once."""
    files = st.file_uploader("Episode logs", accept_multiple_files=True)
    st.caption(f"{FORMATS}, also gzipped or zipped. Another tool's file becomes a run.")
    if not files:
        return
    outcome, store = st.container(), service().store
    encoding = ENCODINGS[st.session_state.get("logs-encoding", next(iter(ENCODINGS)))]
    key = f"imported {encoding} {[file.file_id for file in files]}"
    with outcome:
        if key not in st.session_state:
            with progress_bar() as advance:
                sources = uploaded_sources(files)
                st.session_state[key] = import_episodes(store, sources, encoding, advance)
        report, episode_ids = st.session_state[key]
        if len(episode_ids) == 1 and not (report.failed or report.warnings):
            st.switch_page("pages/replay.py", query_params={"episode": episode_ids[0]})
        show_report(report)
        _runs(report.runs)
    if report.failed or encoding:
        st.selectbox("Encoding", ENCODINGS, key="logs-encoding", width=300)
    if episode_ids:
        show(episode_table(store.listings.named(episode_ids[:_IMPORTS_LISTED])))
    if len(episode_ids) > _IMPORTS_LISTED:
        st.caption(f"The first {_IMPORTS_LISTED} of {words.counted(len(episode_ids), 'episode')}.")


def _runs(run_ids: Sequence[str]) -> None:
    lines = [
        tag("div", "In Runs: ", link(run_id, "runs", env=RECORDED, run=run_id))
        for run_id in run_ids[:_IMPORTS_LISTED]
    ]
    if len(run_ids) == 2:
        pair = {"of": "runs", "run_a": run_ids[0], "run_b": run_ids[1]}
        lines.append(tag("div", link("Compare these two runs", "compare", **pair)))
    if lines:
        show(lines)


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
        "A pair's `step` counts from 0, where these pages count from 1. A correction "
        "that could not be run is marked as unchecked."
    )
    about = "The chat templates of many small models ignore tool calls."
    style = st.radio("Actions are written as", list(STYLES), horizontal=True, help=about)
    with st.container(horizontal=True):
        export = TrainingExport(
            store,
            only_successful=st.checkbox("Only successful episodes"),
            include_test=st.checkbox("Include the test split"),
            per_step=st.checkbox("A row for each step"),
            prompting=Prompting(style=STYLES[style], compact=st.checkbox("Compact prompt")),
        )
    empty = [kind for kind in WHY_EMPTY if not export.has_rows(kind)]
    with st.container(horizontal=True):
        offer("SFT conversations", "sft", export.sft, "sft" in empty)
        offer("DPO pairs", "dpo", export.dpo, "dpo" in empty)
        measures = st.button("Measure the rows", disabled=len(empty) == len(WHY_EMPTY))
    if measures:
        _row_lengths(export, [kind for kind in WHY_EMPTY if kind not in empty])
    widest = TrainingExport(store, include_test=True)
    for kind in empty:
        hidden = f"The boxes above leave out every episode that has {kind.upper()} rows."
        notice(hidden if widest.has_rows(kind) else WHY_EMPTY[kind])


def _row_lengths(export: TrainingExport, kinds: list[str]) -> None:
    for kind in kinds:
        trial = export.afresh()
        with st.spinner("Measuring…"):
            count = sum(1 for _ in trial.rows(kind, export.store.listings.ids()))
        notice(
            tag("b", f"{kind.upper()}, {words.counted(count, 'row')}. "), " ".join(trial.report())
        )
