"""Rows of CSV, TSV and spreadsheet files, wherever the header stands."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from envcore.core.contract.files import Problem
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.formats.inputs.lines import lines_within
from envcore.formats.inputs.report import Record, garbled
from envcore.formats.inputs.sources import MEGABYTE, is_garbled

Recognises = Callable[[str], bool]
"""Whether a cell is the name of a column that the importer wants."""
_Row = tuple[str, list[str]]

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 50

MAX_ROW_BYTES = 20 * MEGABYTE
MAX_CELL_BYTES = 10 * MEGABYTE
# As in Excel.
MAX_COLUMNS = 16_384

csv.field_size_limit(MAX_CELL_BYTES)


class _RowLines:
    """Lines for `csv`, which would go on gathering one row for as long as the file lasts."""

    def __init__(self, lines: Iterable[str | None]) -> None:
        self._lines = iter(lines)
        self.count = self.row_length = 0

    def __iter__(self) -> "_RowLines":
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self.count, self.row_length = self.count + 1, self.row_length + len(line or "")
        if line is None or self.row_length > MAX_ROW_BYTES:
            raise TooLargeError(f"The row is over the limit of {MAX_ROW_BYTES // MEGABYTE} MB.")
        return line


def read_delimited(text: IO[str], recognises: Recognises) -> Iterator[Record | Problem]:
    lines, head, length = lines_within(text, MAX_ROW_BYTES), [], 0
    for line in islice(lines, _HEADER_WITHIN * 4):
        head.append(line)
        if (length := length + len(line or "")) > MAX_ROW_BYTES:
            break
    separator = max(_SEPARATORS, key=lambda candidate: _fit(head, candidate, recognises))
    yield from _records(_delimited_rows(chain(head, lines), separator), recognises)


def read_workbook(stream: IO[bytes], recognises: Recognises) -> Iterator[Record | Problem]:
    """The visible sheet with the most recognised columns, and those with the same columns."""
    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        visible = [
            s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
        ]
        sheets = {name: rows for name in workbook.sheet_names if (rows := _sheet(workbook, name))}
    except BaseException as error:
        # The library panics on some damage, with an exception that cannot be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise InvalidInputError(f"It cannot be opened as a spreadsheet: {error}.") from error
    columns = {
        name: {
            cell.strip().lower()
            for cell in rows[_header(rows, recognises)[1]][1]
            if recognises(cell)
        }
        for name, rows in sheets.items()
        if name in visible
    }
    main = max(columns, key=lambda name: (len(columns[name]), len(sheets[name])), default="")
    for name, rows in sheets.items():
        if name not in visible:
            yield Problem(f"sheet {name}", "The sheet is hidden.")
        elif name == main or (columns[name] and columns[name] == columns[main]):
            yield from _records(iter(rows), recognises)
        else:
            yield Problem(f"sheet {name}", f"The sheet has other columns than sheet {main}.")


def _sheet(workbook: CalamineWorkbook, name: str) -> list[_Row]:
    # Only the list of merged ranges is left out, and every cell keeps its value.
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False)
    return [
        (f"sheet {name}, row {number}", [cell_text(cell) for cell in row])
        for number, row in enumerate(rows, start=1)
    ]


def cell_text(cell: object) -> str:
    """Spreadsheets and pandas keep the id 17 as 17.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None or cell != cell else str(cell)


def _delimited_rows(given: Iterable[str | None], separator: str) -> Iterator[_Row | Problem]:
    lines = _RowLines(given)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first, lines.row_length = lines.count + 1, 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            reason = "A quotation mark is misplaced or never closed."
            if "field limit" in str(error):
                limit = MAX_CELL_BYTES // MEGABYTE
                reason = f"A cell is over the limit of {limit} MB, or its quotes are never closed."
            yield Problem(f"lines {first} to {lines.count}", reason, str(error), failure=True)
            continue
        except TooLargeError as error:
            yield Problem(f"line {first}", str(error), failure=True)
            continue
        if len(cells) > MAX_COLUMNS:
            reason = f"The row is over the limit of {MAX_COLUMNS:,} columns."
            yield Problem(f"line {first}", reason, failure=True)
            continue
        yield garbled(f"line {first}") if is_garbled("".join(cells)) else (f"line {first}", cells)


def _fit(
    head: Sequence[str | None], separator: str, recognises: Recognises
) -> tuple[int, bool, int]:
    """How well a separator explains the first lines: names found, rows that fit, columns."""
    rows = [row for row in _delimited_rows(head, separator) if not isinstance(row, Problem)]
    if not rows:
        return (-1, False, 0)
    recognised, position = _header(rows, recognises)
    width = _width(rows[position][1])
    fits = all(_width(cells) <= width for _, cells in rows[position:])
    return (recognised, fits or width > 1, width)


def _header(rows: Sequence[_Row], recognises: Recognises) -> tuple[int, int]:
    """The first row with the most known names or, with none, the fullest: (names, position)."""
    ranks = [
        (len(set(filter(recognises, cells))), sum(bool(cell.strip()) for cell in cells))
        for _, cells in rows[:_HEADER_WITHIN]
    ]
    position = ranks.index(max(ranks))
    return ranks[position][0], position


def _records(rows: Iterator[_Row | Problem], recognises: Recognises) -> Iterator[Record | Problem]:
    filled = (row for row in rows if isinstance(row, Problem) or _width(row[1]))
    head = list(islice(filled, _HEADER_WITHIN))
    readable = [row for row in head if not isinstance(row, Problem)]
    yield from (row for row in head if isinstance(row, Problem))
    if not readable:
        return
    position = _header(readable, recognises)[1]
    header = readable[position][1]
    # A title fills a cell or two. A full row above the header means that it is not the header.
    for where, cells in readable[:position]:
        if _width(header) > 2 and sum(bool(cell.strip()) for cell in cells) >= _width(header):
            raise InvalidInputError(f"It seems to have no header: {where} is already a full row.")
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(header, start=1)]
    for name, count in Counter(name.lower() for name in names).items():
        if count > 1 and recognises(name):
            raise InvalidInputError(f"Two columns are named {name!r}. Rename one.")
    for row in chain(readable[position + 1 :], filled):
        if isinstance(row, Problem):
            yield row
        elif _width(row[1]) > len(names):
            reason = "The row has more cells than the header. Put quotes around text with commas."
            yield Problem(row[0], reason, failure=True)
        elif row[1] != header:
            fields = dict(zip(names, chain(row[1], [""] * len(names)), strict=False))
            short = "The row has fewer cells than the header, so some may be in the wrong column."
            yield Record(row[0], fields, short if len(row[1]) < _width(header) else None)


def _width(cells: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(cells, start=1) if cell.strip()), default=0)
