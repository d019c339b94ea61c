"""Task files in the Library: bringing them in, and taking a collection of them out."""

import io
import zipfile

import streamlit as st

from envcore.core.data import validated
from envcore.core.scenario import Collection
from envcore.formats.task_files import MAX_TASK_BYTES, import_tasks, task_file_of, task_text
from envcore.ui.library.imports import show_report, uploaded_sources
from envcore.ui.shared import context, words
from envcore.ui.shared.shell import once


def task_importer(env: str) -> None:
    about = "Start from `playthrough export task`, or play the sandbox and save it as a task."
    files = st.file_uploader(
        "Task files (.yaml)",
        accept_multiple_files=True,
        key=f"{env}-tasks",
        help=about,
        max_upload_size=MAX_TASK_BYTES // 1_000_000,
    )
    if not files:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Collection of tasks", "my tasks", key=f"{env}-tasks-name", width=300)
        go = once(f"tasks-{env}").button(
            "Import the tasks", type="primary", key=f"import-tasks-{env}"
        )
    if go:
        with context.noticed(), st.spinner("Running the reference solutions…"):
            show_report(import_tasks(context.service().store, uploaded_sources(files), name))


def zipped(collection: Collection) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, document in enumerate(collection, start=1):
            text = task_text(validated(task_file_of(document["env"]), document))
            archive.writestr(f"{number:03}-{words.file_name(document['name'])}.yaml", text)
    return packed.getvalue()
