"""Review's list of the labels that a model disputes, each to keep or to change."""

import streamlit as st

from envcore.annotation.decisions import decide
from envcore.annotation.queue import Queue
from envcore.core.data import content_hash
from envcore.core.labels.label_set import spoken
from envcore.envs.email.learning.assistance import check_labels
from envcore.envs.email.learning.doubts import Doubt, Doubts
from envcore.envs.email.view.mailbox import first_lines
from envcore.store.annotation.items import ProjectItem
from envcore.store.annotation.projects import Project
from envcore.ui.label.choosing import lead_name
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import chip, notice, show, tag
from envcore.ui.shared.shell import once

_SHOWN = 20
_CONSIDERED = 500
# The server's, by project, so that a refresh does not cost another check.
_checks: dict[str, Doubts] = {}


def model_check(project: Project) -> None:
    store = context.service().store
    st.caption(
        "A model learns from four fifths of the labels and judges the rest, five times over. "
        "Imported labels count, and annotators' too. Your choice is logged as a decision, and is "
        "gold once you publish."
    )
    if once("check").button("Check the labels", type="primary"):
        bar = st.progress(0.0, "Checking…")

        def advance(share: float) -> None:
            bar.progress(share, f"Checking… {share:.0%}")

        with context.noticed():
            uses = project.settings.embeddings
            _checks[project.id] = check_labels(
                store, project.name, embeddings=uses, progress=advance
            )
        bar.empty()
    if (check := _checks.get(project.id)) is None:
        return
    queue, considered = Queue(store, project), check.found[:_CONSIDERED]
    items = queue.items([doubt.email_id for doubt in considered])
    waiting = [doubt for doubt in considered if not _is_decided(items[doubt.email_id], doubt)]
    done = f" You have decided {len(considered) - len(waiting):,}." * (waiting != considered)
    notice(check.summary(), done)
    emails = store.collections.get(project.env, project.name).some(
        [d.email_id for d in waiting[:_SHOWN]]
    )
    for doubt in waiting[:_SHOWN]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            given = tag("span.quiet", words.field_title(doubt.field)), chip(spoken(doubt.given))
            instead = tag("span.quiet", "The model says"), chip(spoken(doubt.suggested), "warn")
            show(
                tag(
                    "div.stack.doubt",
                    first_lines(emails[doubt.email_id].content),
                    tag("div.row", given, instead),
                )
            )
            _choices(queue, doubt, is_known=items[doubt.email_id].known is not None)


def _is_decided(item: ProjectItem, doubt: Doubt) -> bool:
    decision = item.decision
    return decision is not None and (doubt.field in decision.answers or not decision.answers)


def _choices(queue: Queue, doubt: Doubt, *, is_known: bool) -> None:
    def choose(value: str) -> None:
        with context.reported():
            decide(queue, doubt.email_id, {doubt.field: value}, lead_name())

    key = content_hash([doubt.email_id, doubt.field])[:16]
    about = "It is a known-answer item, which keeps its imported label." if is_known else None
    with once(f"doubt-{key}"):
        for label, value in (("Keep", doubt.given), ("Take the model's", doubt.suggested)):
            st.button(label, f"{label}-{key}", about, choose, (value,), disabled=is_known)
