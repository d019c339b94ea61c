"""How far runs have got: those that this server plays, and those that can be resumed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from envcore.core.contract.reading import RECORDED
from envcore.core.data import Json
from envcore.evaluation.agents.catalogue import needs_import
from envcore.evaluation.agents.llm.model import WAS_CUT_OFF
from envcore.evaluation.runs.background import BackgroundRun
from envcore.evaluation.runs.batch import Batch
from envcore.store.episodes.runs import Outline
from envcore.store.episodes.selection import Selection
from envcore.ui.runs.figures import run_figures
from envcore.ui.runs.filters import PAGE, run_title
from envcore.ui.shared import context
from envcore.ui.shared.markup import Content, link, meter, show, tag

_INCOMPLETE_SHOWN = 10
_FOLLOW_SECONDS = 2
# The server's, not the visitor's, so that a refresh finds them.
_runs: dict[str, BackgroundRun] = {}


def begin(run_id: str, model_options: Json | None = None) -> None:
    context.service().caller.require("manage")
    if not _is_playing(run_id):
        _runs[run_id] = BackgroundRun(Batch(context.service(), run_id), model_options)


def all_runs(env: str, outlines: Mapping[str, Outline]) -> None:
    runs = context.service().store.runs
    # One may have been begun since they were read: by the form, or by another visitor.
    if not outlines.keys() >= set(begun := list(_runs)):
        outlines = runs.outlines()
    here = [outlines[run_id] for run_id in reversed(begun) if run_id in outlines]
    others = [run for run in runs.incomplete(env, outlines) if run.id not in begun]
    if not (here or others):
        st.caption("A run goes on in the server, so you can leave this page.")
    _cards([*here, *others[:_INCOMPLETE_SHOWN]])
    if more := len(others[_INCOMPLETE_SHOWN:]):
        st.caption(f"Older incomplete runs: {more:,}. Choose one in the Run filter to resume it.")


def chosen_run(run: Outline) -> None:
    if not run.is_complete:
        _cards([run])
    run_figures(run)


def follow(selection: Selection, run: Outline | None) -> None:
    """Redraw the page as episodes arrive from other programs: recordings, and runs they name."""
    store = context.service().store
    is_followed = selection.env == RECORDED or (run and run.played is None)

    def state() -> object:
        """Elsewhere, only the first recording is news: it brings a tab."""
        return (
            store.results.edition()
            if is_followed
            else bool(store.results.newest(Selection(RECORDED), 1))
        )

    @st.fragment(run_every=_FOLLOW_SECONDS)
    def look(drawn: object) -> None:
        if state() != drawn:
            st.rerun()

    if (now := state()) is not True:
        look(now)


def _is_playing(run_id: str) -> bool:
    return run_id in _runs and _runs[run_id].is_running


def _cards(runs: Sequence[Outline]) -> None:
    playing = [run.id for run in runs if _is_playing(run.id)]
    # One that is not playing any more may have finished since it was read.
    if any(run.id in _runs and run.id not in playing and not run.is_complete for run in runs):
        latest = context.service().store.runs.outlines()
        runs = [latest.get(run.id, run) for run in runs]

    @st.fragment(run_every=0.5 if playing else None)
    def draw() -> None:
        if playing != [run.id for run in runs if _is_playing(run.id)]:
            st.rerun()
        for run in runs:
            _card(run)

    draw()


def _card(run: Outline) -> None:
    here, is_playing = _runs.get(run.id), _is_playing(run.id)
    played = here.batch.ended if here and is_playing else run.played or 0
    state = "playing" if is_playing else "finished" if run.is_complete else "incomplete"
    reasons = _why(run) if state == "incomplete" else []
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key=f"progress-{run.id}"
    ):
        show(
            tag(
                "div.stack",
                link(run_title(replace(run, played=None)), PAGE, env=run.env, run=run.id),
                meter(played / run.size, decimals=1),
                tag("div", f"{played:,} of {run.size:,}, {state}."),
                (tag("div.quiet", line) for line in reasons),
                (tag("div.quiet", caution) for caution in (here.batch.cautions() if here else ())),
            )
        )
        if not context.may("manage"):
            return
        if here and is_playing:
            st.button("Cancel", on_click=here.cancel, key=f"cancel-{run.id}")
        elif state == "incomplete" and not needs_import(run.agent):
            if any(WAS_CUT_OFF in str(line) for line in reasons):
                st.number_input("Tokens a reply", 1, 10**6, None, key=f"limit-{run.id}", width=150)
            st.button("Resume", on_click=_resume, args=(run.id,), key=f"resume-{run.id}")


def _why(run: Outline) -> list[Content]:
    """What is known of why it stopped, and how to go on."""
    here, lines = _runs.get(run.id), list[Content]()
    unfinished = context.service().store.runs.episodes(run.id, "errored", "open")
    errors = [episode.end_reason for episode in unfinished if episode.status == "errored"]
    if errors:
        lines.append(f"{len(errors):,} errored. The latest: {errors[-1]}")
    if here and here.is_cancelled:
        lines.append("It was cancelled.")
    elif here and here.error and here.error not in errors:
        lines.append(here.error)
    elif not here and len(unfinished) > len(errors):
        lines.append("It may still be playing elsewhere. Resume it only if that has stopped.")
    if needs_import(run.agent):
        command = tag("code", f"playthrough eval --resume {run.id}")
        lines.append(("Only the command line can load this agent: ", command))
    return lines


def _resume(run_id: str) -> None:
    limit = st.session_state.get(f"limit-{run_id}")
    with context.reported():
        begin(run_id, {"max_tokens": limit} if limit else None)
    # An error is shown above the page, which is outside this fragment.
    st.rerun()
