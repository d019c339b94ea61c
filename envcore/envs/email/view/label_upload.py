"""The Library's tab for labels: importing them, their agreement, and the gold."""

import streamlit as st

from envcore.annotation.projects import MAIL
from envcore.envs.email.files.labels import import_labels
from envcore.store.annotation.items import Giver
from envcore.ui.label.choosing import project_card
from envcore.ui.library.imports import ENCODINGS, show_report, uploaded_sources
from envcore.ui.review import publishing
from envcore.ui.shared import context
from envcore.ui.shared.markup import link, notice, show, tag
from envcore.ui.shared.shell import once

_GIVERS: dict[str, Giver] = {"People": "person", "A model": "model"}


def label_upload() -> None:
    store = context.service().store
    if not (names := [summary.name for summary in store.collections.summaries(MAIL)]):
        notice("Labels belong to a mail collection. Import the mail first.")
        return
    label = "Labels: rows of email_id, annotator, and any of the collection's fields"
    files = st.file_uploader(label, accept_multiple_files=True, key="label-files")
    collection, giver, encoding = st.columns(3)
    name = collection.selectbox("For the collection", names)
    given_by = _GIVERS[giver.selectbox("Given by", _GIVERS)]
    code_page = ENCODINGS[encoding.selectbox("Encoding", ENCODINGS, key="label-encoding")]
    if once("import-labels").button("Import the labels", type="primary", disabled=not files):
        with st.spinner("Importing…"):
            show_report(import_labels(store, uploaded_sources(files), name, given_by, code_page))


def gold_downloads() -> None:
    st.subheader("Gold", anchor=False)
    found = context.service().store.projects.all()
    if not found:
        st.caption("Once something is labelled, its settled labels can be downloaded here.")
    for project in found:
        with st.container(border=True, key=f"project-{project.id}"):
            there = link("Agreement", "review", project=project.id, tab="Agreement")
            show(tag("div.stack", project_card(project), tag("div", there)))
            publishing.downloads(project)
