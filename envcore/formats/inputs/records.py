"""The rows of a table or JSON file, by the file's suffix."""

from collections.abc import Iterator
from typing import IO

from envcore.core.contract.files import Problem
from envcore.formats.inputs.json_records import read_json
from envcore.formats.inputs.report import Record
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, WORKBOOKS, Source, as_text
from envcore.formats.inputs.tables import Recognises, read_delimited, read_workbook
from envcore.formats.inputs.workbook_limits import require_workbook_within_limits

JSON = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", ".tab", *WORKBOOKS, *JSON)


def read_records(
    source: Source, stream: IO[bytes], recognises: Recognises, encoding: str | None
) -> Iterator[Record | Problem]:
    """Anything that is neither JSON nor a workbook is read as delimited text."""
    if source.suffix in WORKBOOKS:
        source.require_at_most(MAX_DOCUMENT_BYTES)
        require_workbook_within_limits(source, stream)
        yield from read_workbook(stream, recognises)
        return
    with as_text(stream, encoding) as text:
        yield from (
            read_json(source, text) if source.suffix in JSON else read_delimited(text, recognises)
        )
