"""Compound files (MS-CFB), which hold Outlook's .msg and Excel's .xls."""

import struct
from collections.abc import Sequence
from typing import IO, Any

import olefile
from olefile.olefile import UNKNOWN_SIZE, OleDirectoryEntry, OleStream

from envcore.core.errors import TooLargeError

COMPOUND_START = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
COMPOUND_DAMAGE = (
    OSError,
    ValueError,
    TypeError,
    IndexError,
    OverflowError,
    RecursionError,
    struct.error,
)
"""The ways in which `olefile` fails on a broken file."""
# Outlook allows 2,048 attachments and as many recipients, of about ten parts each.
MAX_PARTS = 50_000


class CompoundFile(olefile.OleFileIO):  # type: ignore[type-arg]
    """`olefile` believes the sizes that a file declares, and searches lists for each part."""

    # These are the library's own.
    _filesize: int
    sector_size: int
    num_fat_sectors: int

    def __init__(self, stream: IO[bytes], raise_defects: int) -> None:
        self._parts = 0
        self._starts: set[tuple[int, bool]] = set()
        super().__init__(stream, raise_defects=raise_defects)

    def loadfat(self, header: bytes) -> None:
        if self.sector_size not in (512, 4096):
            raise OSError("its sectors are of an unknown size")
        # The table has four bytes a sector. The header's 109 may be unused, or the file cut off.
        if (self.num_fat_sectors - 109) * self.sector_size > self._filesize // 32:
            raise OSError("its table of sectors is too large for it")
        super().loadfat(header)

    def _open(self, start: int, size: int = UNKNOWN_SIZE, force_FAT: bool = False) -> OleStream:  # noqa: N803
        if size != UNKNOWN_SIZE and size > self._filesize:
            raise OSError("a part is larger than the file")
        return super()._open(start, size, force_FAT)

    def _load_direntry(self, sid: int) -> "OleDirectoryEntry[Any]":
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise TooLargeError(f"It is over the limit of {MAX_PARTS:,} parts.")
        return super()._load_direntry(sid)

    def _check_duplicate_stream(self, first_sect: int, minifat: bool = False) -> None:
        """The library is asked about one start at a time, and told whether it was seen."""
        seen = [first_sect] if (first_sect, minifat) in self._starts else []
        self._starts.add((first_sect, minifat))
        self._used_streams_fat = self._used_streams_minifat = seen
        super()._check_duplicate_stream(first_sect, minifat)

    def _find(self, filename: str | Sequence[str]) -> int:
        entry: Any = self.root
        for name in filename.split("/") if isinstance(filename, str) else filename:
            if (entry := entry.kids_dict.get(name.lower())) is None:
                raise OSError("file not found")
        return int(entry.sid)
