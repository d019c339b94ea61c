"""Labelling the one step that a link from Replay or Compare names."""

import streamlit as st

from envcore.annotation.single_steps import SingleStep
from envcore.core.data import content_hash
from envcore.core.errors import InvalidInputError
from envcore.formats.training import TrainingExport
from envcore.store.annotation.items import Entry
from envcore.ui.label import choosing
from envcore.ui.label.cards import as_said
from envcore.ui.label.steps import judge
from envcore.ui.play import playing
from envcore.ui.shared import context, words
from envcore.ui.shared.episodes import heading
from envcore.ui.shared.markup import link, notice, show, tag
from envcore.ui.views import view_of

_REVISING = "label being changed"


def label_single_step(episode_id: str, number: str) -> None:
    if not (number.isdecimal() and len(number) < 10):
        raise InvalidInputError("The address names no step. Choose one in Replay.")
    work = SingleStep(context.service(), episode_id, int(number) - 1, choosing.lead_name())
    view = view_of(work.source.scenario.env)
    with st.container(horizontal=True, vertical_alignment="center"):
        show(heading(work.source))
        back = link("Back to Replay", "replay", episode=episode_id, step=number)
        st.html(back, width="content")
        playing.guidelines_button(view, work.source)
        choosing.ask_lead_name()
    label = work.standing_label()
    if label and st.session_state.get(_REVISING) != label.id:
        with st.container(width=760):
            _saved(work, label)
    else:
        judge(work, view, content_hash([work.key, label and label.id])[:16])


def _saved(work: SingleStep, label: Entry) -> None:
    project = work.project()
    assert project
    review = link("Review", "review", project=project.id)
    notice(
        tag("b", f"Step {work.index + 1} is labelled. "),
        "It is with the others in ",
        review,
        ".",
        tone="good",
    )
    show(as_said(project, work.source, label.annotator, label))
    export = TrainingExport(work.service.store, include_test=True)
    pair = "".join(export.dpo(filter(None, [label.episode_id])))
    with st.container(horizontal=True):
        if pair:
            name = f"{words.episode_file_name(work.source.id)}-step-{work.index + 1}-dpo.jsonl"
            st.download_button(
                "Download the DPO pair",
                pair,
                name,
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )
        st.button(
            "Change the label", on_click=st.session_state.update, args=({_REVISING: label.id},)
        )
    if label.episode_id and not pair:
        why = "the log lacks its prompt" if export.cautions else "another label disagrees with it"
        notice(f"It gives no DPO pair, since {why}.", tone="warn")
