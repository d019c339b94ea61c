"""The Library's form for importing mail: upload, pick columns, preview, import."""

from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from envcore.formats.mail.collection import Preview, import_mail, preview_mail
from envcore.formats.mail.columns import PICKABLE
from envcore.formats.mail.reader import ReadOptions
from envcore.formats.sources import Source
from envcore.inbox.models import LABELS, spoken
from envcore.store.collections import MAX_NAME_LENGTH
from envcore.ui.context import desk
from envcore.ui.imports import show_remarks, show_report, uploaded_sources
from envcore.ui.markup import show, table, tag
from envcore.ui.shell import once

_ROWS_SHOWN = 5
_ENCODINGS = {
    "Unicode": None,
    "Western (Windows-1252)": "cp1252",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Mac Roman": "mac_roman",
    "Chinese (GB18030)": "gb18030",
    "Japanese (Shift JIS)": "cp932",
    "Korean (CP949)": "cp949",
}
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

    with st.container(horizontal=True, vertical_alignment="bottom"):
        suggested = PurePath(PurePath(files[0].name).parts[0]).stem[:MAX_NAME_LENGTH]
        name = st.text_input("Collection name", suggested, MAX_NAME_LENGTH, width=300)
        go = once("import").button("Import", type="primary", disabled=not preview.emails)
    if go:
        bar = st.progress(0.0, "Importing…")
        report = import_mail(
            desk().store, sources, name, options, lambda share: _advance(bar, share)
        )
        bar.empty()
        show_report(report)
    else:
        _show_preview(preview)
        show_remarks(preview.report, skipped="Will be skipped, among the first rows")


def _advance(bar: DeltaGenerator, share: float) -> None:
    bar.progress(share, f"Importing… {share:.0%}")


def _read_options(sources: Sequence[Source], upload: str) -> ReadOptions:
    """Only the columns that the user changed are picks, so each file keeps its own matches."""
    encoding = _ENCODINGS[st.session_state.get(f"encoding-{upload}", "Unicode")]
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
        st.selectbox("Encoding", _ENCODINGS, key=f"encoding-{upload}")
    return ReadOptions(picks, encoding)


def _show_preview(preview: Preview) -> None:
    if not preview.emails:
        return
    rows = (
        (
            email.sender or "–",
            email.subject[:60] or "–",
            tag("div.clipped", email.email_text[:120]),
            ", ".join(spoken(getattr(email, f)) for f in LABELS if getattr(email, f)) or "–",
        )
        for email in preview.emails[:_ROWS_SHOWN]
    )
    show(tag("span.label", "Preview"), table(("From", "Subject", "Text", "Gold"), rows))
