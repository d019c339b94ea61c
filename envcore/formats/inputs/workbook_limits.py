"""Measuring a workbook before the spreadsheet library lays out all its cells."""

import io
import re
from contextlib import suppress
from typing import IO
from xml.parsers import expat

from envcore.core.errors import TooLargeError
from envcore.formats.inputs.archive_limits import (
    ZIP_METHODS,
    DamagedError,
    UnpackLimit,
    open_zip,
    telling_damage_from_limits,
)
from envcore.formats.inputs.compound_files import COMPOUND_START
from envcore.formats.inputs.sources import MEGABYTE, Source
from envcore.formats.inputs.xls_limits import xls_sheet_sizes

MAX_CELLS = 20_000_000

_REFERENCE = re.compile(r"([A-Z]{1,9})(\d{1,12})")
_ROWS, _CELLS = ("row", "table-row"), ("c", "table-cell", "covered-table-cell")
_SHEETS = ("sheetData", "table")


def require_workbook_within_limits(source: Source, stream: IO[bytes]) -> None:
    """The spreadsheet library goes by the content, whatever the suffix."""
    is_xls = stream.read(len(COMPOUND_START)) == COMPOUND_START
    stream.seek(0)
    (_measure_xls if is_xls else _measure_zip)(source, stream)
    stream.seek(0)


def _measure_xls(source: Source, stream: IO[bytes]) -> None:
    text_limit, cells = UnpackLimit(source), 0
    # A packed stream would be unpacked again at each step back.
    for height, width, text_length in xls_sheet_sizes(io.BytesIO(stream.read())):
        _require_few_cells(cells := cells + height * width, height, width)
        text_limit.spend(text_length)


def _measure_zip(source: Source, stream: IO[bytes]) -> None:
    """Its parts are measured, as the spreadsheet library reads past the sizes that they declare."""
    limit, cells = UnpackLimit(source), _Cells(UnpackLimit(source))
    # Damage is for that library to judge.
    with suppress(DamagedError), telling_damage_from_limits(), open_zip(stream) as archive:
        infos = [info for info in archive.infolist() if info.compress_type in ZIP_METHODS]
        for info in infos:
            info.file_size = 2 * limit.limit
            with suppress(DamagedError), telling_damage_from_limits():
                limit.measure(archive.open(info))
        for info in sorted(infos, key=lambda info: "sharedstrings" not in info.filename.lower()):
            with suppress(DamagedError, expat.ExpatError), telling_damage_from_limits():
                cells.measure(archive.open(info))


def _require_few_cells(count: int, height: int, width: int) -> None:
    if count > MAX_CELLS:
        raise TooLargeError(
            f"It is over the limit of {MAX_CELLS:,} cells, counting the empty ones up to row "
            f"{height:,} and column {width:,}. Clear stray cells, or use CSV."
        )


class _Cells:
    """A sheet takes room for each cell up to its last, and for each use of a shared text."""

    def __init__(self, text_limit: UnpackLimit) -> None:
        self._text_limit = text_limit
        self._shared_lengths: list[int] = []
        self._in_other_sheets = self._height = self._width = 0
        self._row = self._column = 0
        self._rows = self._columns = 1
        """How many the current row and cell stand for."""
        self._is_shared = self._is_filled = False
        self._length, self._start = 0, ""

    def measure(self, part: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler = self._text
        while chunk := part.read(MEGABYTE):
            parser.Parse(chunk)

    def _open(self, tag: str, given: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name in _CELLS:
            self._column += self._columns
            if place := _REFERENCE.fullmatch(given.get("r", "").upper()):
                self._column, self._row = _column_number(place[1]), int(place[2])
            self._columns = _number(given.get("table:number-columns-repeated"), 1)
            self._is_shared, self._is_filled = given.get("t") == "s", "office:value-type" in given
            self._length, self._start = 0, ""
        elif name in _ROWS:
            self._row = _number(given.get("r"), self._row + self._rows)
            self._rows = _number(given.get("table:number-rows-repeated"), 1)
            self._column, self._columns = 0, 1
        elif name == "si":
            self._length = 0
        elif name == "s":
            self._length += _number(given.get("text:c"), 1)
        elif name in _SHEETS:
            self._in_other_sheets += self._height * self._width
            self._height, self._width, self._row, self._rows = 0, 0, 0, 1

    def _text(self, text: str) -> None:
        self._length += len(text)
        self._start = (self._start + text.strip())[:20]

    def _close(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name == "si":
            self._shared_lengths.append(self._length)
        elif name in _CELLS and (self._start or self._is_filled):
            self._fill()

    def _fill(self) -> None:
        self._height = max(self._height, self._row + self._rows - 1)
        self._width = max(self._width, self._column + self._columns - 1)
        count = self._in_other_sheets + self._height * self._width
        _require_few_cells(count, self._height, self._width)
        index = _number(self._start, -1) if self._is_shared else -1
        is_known = 0 <= index < len(self._shared_lengths)
        length = self._shared_lengths[index] if is_known else self._length
        self._text_limit.spend(length * self._rows * self._columns)


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _number(text: str | None, otherwise: int) -> int:
    return int(text[:20]) if text and text.isdecimal() else otherwise
