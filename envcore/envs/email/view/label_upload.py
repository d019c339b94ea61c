"""The Library's form for importing annotators' labels."""

import streamlit as st

from envcore.annotation.projects import MAIL
from envcore.envs.email.files.labels import import_labels
from envcore.store.annotation.items import Giver
from envcore.ui.library.imports import ENCODINGS, show_report, uploaded_sources
from envcore.ui.shared import context
from envcore.ui.shared.markup import notice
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
