"""How much one file may unpack to."""

import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from envcore.core.errors import TooLargeError
from envcore.formats.inputs.sources import MEGABYTE, Source

MAX_UNPACKED_BYTES = 500 * MEGABYTE
# Mail seldom packs to less than a fifth, so a large export passes and a small bomb does not.
MAX_GROWTH = 10
MAX_MEMBERS = 50_000
MAX_DEPTH = 4
MAX_TAR_HEADER_BYTES = MEGABYTE

# The standard library unpacks the other methods with no bound on memory, or not at all.
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

_ZIP_DIRECTORY_ENTRY = b"PK\1\2"
_TAR_HEADERS = (
    tarfile.GNUTYPE_LONGNAME,
    tarfile.GNUTYPE_LONGLINK,
    tarfile.XHDTYPE,
    tarfile.XGLTYPE,
    tarfile.SOLARIS_XHDTYPE,
)
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class DamagedError(Exception):
    """Any of the ways in which the standard library fails on a broken archive."""


@contextmanager
def telling_damage_from_limits() -> Iterator[None]:
    try:
        yield
    except TooLargeError:
        raise
    except _DAMAGE as error:
        raise DamagedError(str(error)) from error


class UnpackLimit:
    """What is left of the limits. Going past one raises TooLargeError."""

    def __init__(self, source: Source) -> None:
        self.limit = max(MAX_UNPACKED_BYTES, MAX_GROWTH * source.size)
        self._size = self._members = 0

    def spend(self, size: int = 0, members: int = 0) -> None:
        self._size += size
        self._members += members
        if self._size > self.limit:
            raise _refusal(f"unpacks past the limit of {self.limit // MEGABYTE:,} MB")
        _require_few(self._members)

    def measure(self, stream: IO[bytes]) -> int:
        """Reads to the end, or to the limit, and keeps nothing."""
        before = self._size
        while chunk := stream.read(MEGABYTE // 4):
            self.spend(len(chunk))
        return self._size - before


class TarMember(tarfile.TarInfo):
    """`tarfile` reads a long name or an extended header whole, whatever size it declares."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if self.type in _TAR_HEADERS and self.size > MAX_TAR_HEADER_BYTES:
            limit = MAX_TAR_HEADER_BYTES // MEGABYTE
            raise _refusal(f"has a file whose name and attributes are over the limit of {limit} MB")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    """`ZipFile` holds its whole directory in memory, so the entries are counted first."""
    entries = 0
    while chunk := stream.read(MEGABYTE):
        entries += chunk.count(_ZIP_DIRECTORY_ENTRY)
        _require_few(entries)
    return zipfile.ZipFile(stream)


def require_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _refusal(f"has archives in archives past the limit of {MAX_DEPTH} deep")


def _require_few(members: int) -> None:
    if members > MAX_MEMBERS:
        raise _refusal(f"holds more than the limit of {MAX_MEMBERS:,} files and folders")


def _refusal(what: str) -> TooLargeError:
    return TooLargeError(
        f"It {what}, so nothing was imported from it. Unpack it yourself, and import what it holds."
    )
