"""Uploads, and what an import came to."""

from collections.abc import Sequence

from streamlit.runtime.uploaded_file_manager import UploadedFile

from envcore.formats.report import Report
from envcore.formats.sources import Source
from envcore.ui.markup import notice, tag


def uploaded_sources(files: Sequence[UploadedFile]) -> list[Source]:
    return [Source.of_bytes(file.name, file.getvalue()) for file in files]


def show_report(report: Report) -> None:
    notice(tag("b", report.headline()), tone="bad" if report.failed else "good")
    show_remarks(report, skipped="Skipped")


def show_remarks(report: Report, *, skipped: str) -> None:
    for title, remarks in ((skipped, report.skipped), ("Warnings", report.warnings)):
        if remarks:
            items = (tag("li", f"{remark.count:,} × {remark}") for remark in remarks.values())
            notice(tag("b", title), tag("ul", items), tone="warn")
