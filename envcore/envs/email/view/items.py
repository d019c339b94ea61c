"""Mail on the labelling pages. The module is an `ItemView`."""

import streamlit as st

from envcore.annotation.projects import PRACTICE
from envcore.core.data import Json, validated
from envcore.envs.email.learning.embedding import is_installed as can_embed
from envcore.envs.email.look_ups import INPUTS, use_tool
from envcore.envs.email.models import RECORD_KINDS, LookUp, as_example, message_of
from envcore.envs.email.view.decision_bar import LOOK_UP_KEYS, tool_inputs
from envcore.envs.email.view.label_set_editor import label_set_editor
from envcore.envs.email.view.label_upload import label_upload
from envcore.envs.email.view.mailbox import NO_SUBJECT, first_lines, message, tool_result
from envcore.envs.email.view.review.curve import learning_curve
from envcore.envs.email.view.review.doubts import model_check
from envcore.envs.email.view.review.ranking import after_labels, queue_order
from envcore.store.annotation.projects import Project
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, tag
from envcore.ui.views import view_of

__all__ = [
    "LOOK_UP_KEYS", "after_labels", "built_in_guidelines", "can_embed", "card", "first_lines",
    "label_set_editor", "label_upload", "learning_curve", "look_up", "model_check", "queue_order",
]  # fmt: skip


def card(content: Json) -> Json:
    email = message_of(content)
    return {
        "title": words.shortened(email["subject"] or email["email_text"] or NO_SUBJECT, 50),
        "markup": tag("div", message(email, [])),
        "text": as_example(email),
        "tools": tool_inputs(email),
    }


def look_up(email: Json, tool: str, typed: str) -> Content:
    tool = validated(LookUp, {"use_tool": tool}).use_tool or "lookup_order"
    records = {kind: email.get(kind, ()) for kind in RECORD_KINDS}
    return tool_result(use_tool(records, tool, {INPUTS[tool][0]: typed}))


def built_in_guidelines(project: Project) -> None:
    text = view_of(project.env).guidelines()
    if project.name == PRACTICE:
        st.markdown(text, anchors=False)
        return
    # The first paragraph casts the reader as an employee of the built-in mail's company.
    with st.expander("The built-in definitions") if project.settings.guidelines else st.container():
        st.caption("Written for the built-in mail. Where they say Larkspur, read your company.")
        st.markdown(text.partition("\n\n")[2], anchors=False)
