"""Uploads: naming the collection, the preview, and what the import came to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from envcore import registry
from envcore.core.errors import PlaythroughError
from envcore.formats.inputs.importing import PREVIEWED, import_items, read_items, reader_for
from envcore.formats.inputs.report import Report
from envcore.formats.inputs.sources import Progress, Source
from envcore.runtime.error_reports import told
from envcore.ui.shared.context import service
from envcore.ui.shared.markup import Tone, notice, show, table, tag
from envcore.ui.shared.shell import once

ENCODINGS = {
    "Unicode": None,
    "Western (Windows-1252)": "cp1252",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Mac Roman": "mac_roman",
    "Chinese (GB18030)": "gb18030",
    "Japanese (Shift JIS)": "cp932",
    "Korean (CP949)": "cp949",
}
ROWS_SHOWN = 5


@dataclass(frozen=True)
class Prepared:
    """An import's preview, and how to run it."""

    rows: Sequence[dict[str, str]]
    foreseen: Report
    run: Callable[[Progress], Report]


def uploaded_sources(files: Sequence[UploadedFile]) -> list[Source]:
    return [Source.of_bytes(file.name, file.getvalue()) for file in files]


def file_importer(env: str) -> None:
    """For an environment that has a `file_format`."""
    file_format = registry.file_format(env)
    label = f"{file_format.suffix} files"
    if not (files := st.file_uploader(label, accept_multiple_files=True, key=f"{env}-files")):
        return
    sources = uploaded_sources(files)

    def prepare(name: str) -> Prepared:
        encoding = st.selectbox("Encoding", ENCODINGS, key=f"{env}-encoding", width=300)
        reader, report = reader_for(file_format, ENCODINGS[encoding]), Report()
        first = list(islice(read_items(sources, reader, report), PREVIEWED))
        rows = [file_format.summary(read.item.content) for _, read in first[:ROWS_SHOWN]]
        return Prepared(
            rows, report, partial(import_items, service().store, env, name, sources, reader)
        )

    import_form(env, sources, prepare)


def import_form(env: str, sources: Sequence[Source], prepare: Callable[[str], Prepared]) -> None:
    """`prepare` is given the collection's name, and draws its own choices."""
    path = PurePath(sources[0].name)
    suggested = PurePath(path.parts[0]).stem if len(sources) == 1 or path.parts[1:] else f"my {env}"
    row, outcome = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    name = row.text_input("Collection name", suggested, key=f"{env}-{suggested}", width=300)
    prepared = None
    try:
        prepared = prepare(name)
    except PlaythroughError as error:
        with outcome:
            notice(told(error), tone="bad")
    with row:
        button, has_rows = once(f"import-{env}").button, bool(prepared and prepared.rows)
        go = button("Import", type="primary", key=f"import-{env}", disabled=not has_rows)
    if prepared and go:
        with outcome:
            _run(prepared)
    elif prepared:
        with outcome:
            _show_groups(prepared.foreseen, skipped="Will be skipped, of those previewed")
        if rows := prepared.rows:
            filled = [title for title in rows[0] if any(one[title] for one in rows)]
            cells = ([tag("div.clipped", one[title] or "–") for title in filled] for one in rows)
            show(tag("span.label", "Preview"), table(filled, cells))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = st.progress(0.0, "Importing…")

    def advance(share: float) -> None:
        bar.progress(share, f"Importing… {share:.0%}")

    try:
        yield advance
    finally:
        bar.empty()


def _run(prepared: Prepared) -> None:
    try:
        with progress_bar() as advance:
            show_report(prepared.run(advance))
    except PlaythroughError as error:
        notice(tag("b", "Nothing was imported. "), told(error), tone="bad")


def show_report(report: Report) -> None:
    tone: Tone = "warn" if report.added else "bad"
    labels = f" {report.label_set.summary()}" if report.label_set else None
    notice(tag("b", report.headline()), labels, tone=tone if report.failed else "good")
    _show_groups(report, skipped="Skipped")


def _show_groups(report: Report, *, skipped: str) -> None:
    for title, groups in ((skipped, report.skipped), ("Warnings", report.warnings)):
        if groups:
            items = (tag("li", f"{group.count:,} × {group}") for group in groups.values())
            notice(tag("b", title), tag("ul", items), tone="warn")
