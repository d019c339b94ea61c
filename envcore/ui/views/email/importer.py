"""The Library's form for importing mail: upload, pick columns, preview, import."""

from collections.abc import Sequence

import streamlit as st

from envcore.core.files import Item
from envcore.formats.mail.collection import import_mail, preview_mail
from envcore.formats.mail.columns import PICKABLE
from envcore.formats.mail.reader import ReadOptions
from envcore.formats.sources import Source
from envcore.inbox.models import LABELS, spoken
from envcore.ui.context import desk
from envcore.ui.imports import ENCODINGS, ROWS_SHOWN, import_form, uploaded_sources

_TITLES = {"email_text": "Text", "email_id": "Id"}


def mail_importer() -> None:
    folder = st.toggle("Upload a whole folder")
    files = st.file_uploader(
        "Mail: .eml, .mbox, CSV, TSV, XLSX, JSON or JSONL, with or without gold labels",
        accept_multiple_files="directory" if folder else True,
        key=f"mail-files-{folder}",
    )
    if not files:
        return
    sources = uploaded_sources(files)
    upload = "-".join(file.file_id for file in files)
    options = _read_options(sources, upload)
    preview = preview_mail(sources, options)
    import_form(
        "email",
        sources,
        list(map(_row, preview.emails[:ROWS_SHOWN])),
        preview.report,
        lambda name, progress: import_mail(desk().store, sources, name, options, progress),
    )


def _read_options(sources: Sequence[Source], upload: str) -> ReadOptions:
    """Only the columns that the user changed are picks, so each file keeps its own matches."""
    encoding = ENCODINGS[st.session_state.get(f"encoding-{upload}", "Unicode")]
    found = preview_mail(sources, ReadOptions(encoding=encoding))
    if found.emails and not found.columns:
        return ReadOptions()
    picks = {}
    with st.expander("Columns and encoding", expanded=not found.emails), st.grid(5):
        for field in PICKABLE:
            matched = found.matched.get(field, "")
            choices = ["", *found.columns]
            picked = st.selectbox(
                _TITLES.get(field, field.capitalize()),
                choices,
                choices.index(matched),
                format_func=lambda column: column or "(none)",
                key=f"column-{field}-{encoding}-{upload}",
            )
            if picked != matched:
                picks[field] = picked
        st.selectbox("Encoding", ENCODINGS, key=f"encoding-{upload}")
    return ReadOptions(picks, encoding)


def _row(email: Item) -> dict[str, str]:
    content, gold = email.content, email.gold or {}
    return {
        "From": content.get("sender", ""),
        "Subject": content.get("subject", "")[:60],
        "Text": content.get("email_text", "")[:120],
        "Gold": ", ".join(spoken(gold[field]) for field in LABELS if field in gold),
    }
