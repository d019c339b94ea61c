"""Measuring an XLS file, whose workbook is a run of records (MS-XLS)."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import olefile

from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.formats.inputs.compound_files import COMPOUND_DAMAGE, CompoundFile

MAX_RECORDS = 4_000_000

_BEGIN, _END, _CONTINUED, _SHEET, _SHARED_TEXTS = 0x0809, 0x000A, 0x003C, 0x0085, 0x00FC
_ENCRYPTED, _SHARED_TEXT_CELL, _RUN_OF_NUMBERS = 0x002F, 0x00FD, 0x00BD
_CELLS = {0x0006, 0x00D6, 0x0203, 0x0204, 0x0205, 0x027E, _SHARED_TEXT_CELL, _RUN_OF_NUMBERS}
_WIDE, _PHONETIC, _RICH = 0x1, 0x4, 0x8
_pair = struct.Struct("<HH").unpack_from
_number = struct.Struct("<I").unpack_from


def xls_sheet_sizes(stream: IO[bytes]) -> Iterator[tuple[int, int, int]]:
    """Each sheet's height, its width, and about how long its text is."""
    try:
        with CompoundFile(stream, olefile.DEFECT_FATAL) as file:
            # A file for two versions of Excel has both, and only the newer is read.
            name = next(filter(file.exists, ("Workbook", "Book")), None)
            content = file.openstream(name).read() if name else b""
    except TooLargeError:
        raise
    except COMPOUND_DAMAGE as error:
        raise InvalidInputError(f"It cannot be opened as a spreadsheet: {error}.") from error
    book = _Book(content)
    return map(book.measure_sheet, book.sheet_places)


class _Book:
    """A record that is cut short ends the measuring, as it ends the library's reading."""

    def __init__(self, content: bytes) -> None:
        self._content, self._records_left = content, MAX_RECORDS
        self.sheet_places: list[int] = []
        self._text_lengths: list[int] = []
        pieces: list[bytes] = []
        is_in_texts = False
        with suppress(struct.error):
            for kind, start, end in self._records(0):
                is_in_texts = kind == _SHARED_TEXTS or (is_in_texts and kind == _CONTINUED)
                if kind == _SHARED_TEXTS:
                    pieces = [content[start + 8 : end]]
                elif is_in_texts:
                    pieces.append(content[start:end])
                elif kind == _SHEET:
                    self.sheet_places += _number(content, start)
                elif kind == _ENCRYPTED:
                    raise InvalidInputError("It is encrypted. Save it without its password.")
                elif kind == _END:
                    break
        with suppress(struct.error, StopIteration):
            self._read_text_lengths(iter(pieces))

    def measure_sheet(self, place: int) -> tuple[int, int, int]:
        content, lengths = self._content, self._text_lengths
        last_row = last_column = -1
        text = depth = 0
        with suppress(struct.error):
            for kind, start, end in self._records(place):
                if kind in _CELLS:
                    row, column = _pair(content, start)
                    if kind == _SHARED_TEXT_CELL:
                        (index,) = _number(content, start + 6)
                        text += lengths[index] if index < len(lengths) else 0
                    else:
                        text += end - start
                        if kind == _RUN_OF_NUMBERS:
                            column += (end - start) // 6 - 2
                    if row > last_row:
                        last_row = row
                    if column > last_column:
                        last_column = column
                # A chart in a sheet has a beginning and an end of its own.
                elif kind == _BEGIN:
                    depth += 1
                elif kind == _END and (depth := depth - 1) <= 0:
                    break
        return last_row + 1, last_column + 1, text

    def _records(self, end: int) -> Iterator[tuple[int, int, int]]:
        """Each one's kind, and where its content starts and ends."""
        content = self._content
        while True:
            kind, size = _pair(content, end)
            self._records_left -= 1
            if self._records_left < 0:
                raise _too_many_records()
            yield kind, end + 4, (end := end + 4 + size)

    def _read_text_lengths(self, pieces: Iterator[bytes]) -> None:
        """A text may go on in the next piece, which says anew how wide its characters are."""
        piece, at = b"", 0
        while True:
            while at >= len(piece):
                at, piece = at - len(piece), next(pieces)
            left, flags = struct.unpack_from("<HB", piece, at)
            self._text_lengths.append(left)
            self._records_left -= 1
            if self._records_left < 0:
                raise _too_many_records()
            at, formatting = at + 3, 0
            if flags & _RICH:
                at, formatting = at + 2, 4 * struct.unpack_from("<H", piece, at)[0]
            if flags & _PHONETIC:
                at, formatting = at + 4, formatting + _number(piece, at)[0]
            while left > (fitting := (len(piece) - at) >> (flags & _WIDE)):
                left, piece, at = left - fitting, next(pieces), 1
                (flags,) = struct.unpack_from("B", piece)
            at += (left << (flags & _WIDE)) + formatting


def _too_many_records() -> TooLargeError:
    return TooLargeError(
        f"It is over the limit of {MAX_RECORDS:,} records, which are mostly cells and texts. "
        "Save it as XLSX or CSV."
    )
