"""The records in one log file, whatever kind of file it is."""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from envcore.core.contract.files import Problem
from envcore.core.errors import InvalidInputError
from envcore.formats.inputs.archives import is_inspect_archive
from envcore.formats.inputs.json_limits import ItemSize
from envcore.formats.inputs.json_records import read_json
from envcore.formats.inputs.lines import lines_within
from envcore.formats.inputs.records import JSON
from envcore.formats.inputs.report import Record
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, MEGABYTE, Source, as_text
from envcore.formats.inputs.tables import read_delimited
from envcore.formats.logs import hackathon, inspect_log, opentelemetry, tau2, verifiers
from envcore.formats.logs.common.limits import require_few_steps
from envcore.formats.logs.importing.known import UNKNOWN

_WRAPPERS = (tau2.WRAPPER, inspect_log.WRAPPER, opentelemetry.WRAPPER, *verifiers.WRAPPERS)
_COLUMNS = ("step", "prompt", "completion", "advantage", "reward", "messages", "conversations")
_TEXT_COLUMNS = ("prompt", "completion", "answer", "solution")
_DECIMAL_COMMA = re.compile(r"\s*-?\d+,\d+\s*")
_MAY_BE_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")
_READ_AS_DECIMAL = "In a number such as 1,250, the comma is read as a decimal point."


def records_in(
    source: Source, stream: IO[bytes], encoding: str | None
) -> Iterator[Record | Problem]:
    start = stream.read(64)
    stream.seek(0)
    if is_inspect_archive(source, start):
        yield from inspect_log.archived_samples(source, stream)
    elif start.startswith(b"PAR1"):
        from envcore.formats.logs.importing.parquet_rows import parquet_rows

        yield from parquet_rows(source, stream)
    else:
        with as_text(stream, encoding) as text:
            yield from _gathered(_in_text(source, text))


def _in_text(source: Source, text: IO[str]) -> Iterator[Record | Problem]:
    start = "".join(text.read(10_000).split())[:2]
    if not start:
        raise InvalidInputError("The file is empty.")
    text.seek(0)
    if start.startswith("{") or start in ("[{", "[]", "["):
        return read_json(source, text, _WRAPPERS)
    is_hackathons = any(map(hackathon.is_tagged, iter(lambda: text.readline(MEGABYTE), "")))
    text.seek(0)
    if is_hackathons:
        return hackathon.episodes_in(lines_within(text, MAX_DOCUMENT_BYTES))
    if source.suffix in JSON:
        return read_json(source, text, _WRAPPERS)
    if source.suffix in (".csv", ".tsv"):
        return map(_as_logged, read_delimited(text, lambda cell: cell.strip().lower() in _COLUMNS))
    raise InvalidInputError(UNKNOWN)


def _as_logged(row: Record | Problem) -> Record | Problem:
    """A spreadsheet may have changed the names' case, and the numbers' decimal points."""
    if isinstance(row, Problem):
        return row
    fields = {(k.lower() if k.lower() in _COLUMNS else k): cell for k, cell in row.fields.items()}
    warning = row.warning
    for name, cell in fields.items():
        if name not in _TEXT_COLUMNS and _DECIMAL_COMMA.fullmatch(str(cell)):
            fields[name] = cell.replace(",", ".")
            if _MAY_BE_THOUSANDS.fullmatch(cell):
                warning = warning or _READ_AS_DECIMAL
    return Record(row.where, fields, warning)


def _gathered(records: Iterator[Record | Problem]) -> Iterator[Record | Problem]:
    """A file may be one conversation's messages, or a table as Weights & Biases saves it."""
    messages, size = [], ItemSize()
    for record in records:
        fields = record.fields if isinstance(record, Record) else {}
        if "role" in fields and fields.keys() & {"content", "tool_calls", "parts"}:
            messages.append(fields)
            size.add(fields)
            require_few_steps(len(messages))
        elif isinstance(columns := fields.get("columns"), list) and isinstance(
            fields.get("data"), list
        ):
            yield from _rows(columns, fields["data"])
        else:
            yield record
    if messages:
        yield Record("", {"messages": messages})


def _rows(columns: Sequence[object], rows: Sequence[object]) -> Iterator[Record | Problem]:
    for number, cells in enumerate(rows, start=1):
        if isinstance(cells, list) and len(cells) == len(columns):
            yield Record(f"row {number}", dict(zip(map(str, columns), cells, strict=True)))
        else:
            yield Problem(f"row {number}", "The row does not fit the table's columns.")
