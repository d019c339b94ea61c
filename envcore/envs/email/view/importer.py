"""The Library's form for importing mail: upload, choose for each file, preview, import."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from envcore.core.contract.files import Item
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_edits import updated_by
from envcore.core.labels.label_set import spoken
from envcore.envs.email.files.collection import ENV, import_mail, preview_mail
from envcore.envs.email.files.own_labels import LABEL_FILES, label_set_in
from envcore.envs.email.view.file_choices import file_choices
from envcore.formats.inputs.sources import Source
from envcore.ui.library.imports import ROWS_SHOWN, Prepared, import_form, uploaded_sources
from envcore.ui.shared.context import service


def mail_importer() -> None:
    folder = st.toggle("Upload a whole folder")
    files = st.file_uploader(
        "Mail: .eml, .emlx, .msg, .mbox, CSV, TSV, XLSX, JSON or JSONL, or a zip or gzip of them",
        accept_multiple_files="directory" if folder else True,
        key=f"mail-files-{folder}",
        help="A table may have your own labels in a column. Add a .yaml file to describe them.",
    )
    uploads = dict(zip((file.file_id for file in files), uploaded_sources(files), strict=True))
    label_files = [s for s in uploads.values() if s.suffix in LABEL_FILES and not s.in_folder]
    if mail := {key: source for key, source in uploads.items() if source not in label_files}:
        import_form(ENV, list(mail.values()), partial(_prepared, mail, label_files))
    elif label_files:
        st.caption("Add the mail that these labels are for, or load them under Label sets.")


def _prepared(mail: dict[str, Source], label_files: Sequence[Source], name: str) -> Prepared:
    if len(label_files) > 1:
        raise InvalidInputError(
            "A collection has one label set. Remove all the .yaml files but one."
        )
    store, label_file = service().store, next(iter(label_files), None)
    collection = store.collections.find(ENV, name.strip())
    label_set = collection.label_set if collection else None
    if label_file:
        label_set = updated_by(label_set, label_set_in(label_file))
    sources = list(mail.values())
    fields: dict[str, str] = {}
    options = [file_choices(source, key, label_set, fields) for key, source in mail.items()]
    preview = preview_mail(sources, options, label_set)
    run = partial(import_mail, store, sources, name, options, label_file=label_file)
    return Prepared(list(map(_row, preview.emails[:ROWS_SHOWN])), preview.report, run)


def _row(email: Item) -> dict[str, str]:
    content, gold = email.content, email.gold or {}
    labels = (value for field, value in gold.items() if field not in ("tool", "rationale"))
    return {
        "From": content.get("sender", ""),
        "Subject": content.get("subject", "")[:60],
        "Text": content.get("email_text", "")[:120],
        "Gold": ", ".join(map(spoken, labels)),
    }
