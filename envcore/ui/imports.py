"""Uploads: naming the collection, the preview, and what the import came to."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from envcore import registry
from envcore.core.errors import InvalidInputError
from envcore.formats.importing import PREVIEWED, import_items, read_items, reader_for
from envcore.formats.report import Report
from envcore.formats.sources import Progress, Source
from envcore.ui.context import desk
from envcore.ui.markup import Tone, notice, show, table, tag
from envcore.ui.shell import once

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


def uploaded_sources(files: Sequence[UploadedFile]) -> list[Source]:
    return [Source.of_bytes(file.name, file.getvalue()) for file in files]


def file_importer(env: str) -> None:
    """For an environment that has a `file_format`."""
    file_format = registry.file_format(env)
    label = f"{file_format.suffix} files"
    if not (files := st.file_uploader(label, accept_multiple_files=True, key=f"{env}-files")):
        return
    sources, report = uploaded_sources(files), Report()
    encoding = st.selectbox("Encoding", ENCODINGS, key=f"{env}-encoding", width=300)
    reader = reader_for(file_format, ENCODINGS[encoding])
    first = list(islice(read_items(sources, reader, report), PREVIEWED))
    rows = [file_format.summary(read.item.content) for _, read in first[:ROWS_SHOWN]]
    run = partial(import_items, desk().store, env, sources=sources, reader=reader)
    import_form(env, sources, rows, report, lambda name, progress: run(name, progress=progress))


def import_form(
    env: str,
    sources: Sequence[Source],
    rows: Sequence[dict[str, str]],
    foreseen: Report,
    run: Callable[[str, Progress], Report],
) -> None:
    """`rows` and `foreseen` are the preview. `run` imports into the named collection."""
    path = PurePath(sources[0].name)
    suggested = PurePath(path.parts[0]).stem if len(sources) == 1 or path.parts[1:] else f"my {env}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Collection name", suggested, key=f"{env}-{suggested}", width=300)
        button = once(f"import-{env}").button
        go = button("Import", type="primary", key=f"import-{env}", disabled=not rows)
    if not go:
        _show_remarks(foreseen, skipped="Will be skipped, of those previewed")
        if rows:
            cells = ([tag("div.clipped", cell or "–") for cell in row.values()] for row in rows)
            show(tag("span.label", "Preview"), table(list(rows[0]), cells))
        return
    bar = st.progress(0.0, "Importing…")

    def advance(share: float) -> None:
        bar.progress(share, f"Importing… {share:.0%}")

    try:
        show_report(run(name, advance))
    except InvalidInputError as error:
        notice(str(error), tone="bad")
    bar.empty()


def show_report(report: Report) -> None:
    tone: Tone = "warn" if report.added else "bad"
    notice(tag("b", report.headline()), tone=tone if report.failed else "good")
    _show_remarks(report, skipped="Skipped")


def _show_remarks(report: Report, *, skipped: str) -> None:
    for title, remarks in ((skipped, report.skipped), ("Warnings", report.warnings)):
        if remarks:
            items = (tag("li", f"{remark.count:,} × {remark}") for remark in remarks.values())
            notice(tag("b", title), tag("ul", items), tone="warn")
