"""The files inside zip, gzip and tar archives, whatever they hold.

A member's name is only ever shown: nothing is written to disk under it.
"""

import gzip
import shutil
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from envcore.core.contract.files import Problem, ReadItem
from envcore.core.errors import InvalidInputError
from envcore.formats.inputs.archive_limits import (
    ZIP_METHODS,
    DamagedError,
    TarMember,
    UnpackLimit,
    open_zip,
    require_depth,
    telling_damage_from_limits,
)
from envcore.formats.inputs.importing import NOTHING_TO_IMPORT, Reader
from envcore.formats.inputs.sources import MEGABYTE, WORKBOOKS, Source, is_hidden

_DAMAGED = "The archive is damaged or cut off, so this was not read."
_HIDDEN = "It is hidden."
_OTHER_METHOD = "It is packed by a method that cannot be read here. Unpack it yourself."
_ZIP_ENCRYPTED = 0x1
_ZIP_STARTS = (b"PK\3\4", b"PK\5\6")
_TAR_MARKS = (b"ustar\x0000", b"ustar  \0")


@dataclass(frozen=True)
class _File:
    where: str
    source: Source
    depth: int = 0
    """How many archives it lies in."""

    def member(self, name: str, size: int, opener: Callable[[], IO[bytes]]) -> "_File":
        source = Source(name, size, opener, in_folder=True)
        return _File(_place(self.where, name), source, self.depth + 1)


_Found = tuple[_File, IO[bytes]] | Problem


def read_unpacked(
    source: Source, stream: IO[bytes], reader: Reader
) -> Iterator[ReadItem | Problem]:
    """Gives `reader` each file of an archive as if from a folder, or else the file itself."""
    for found in unpacked(source, stream):
        if isinstance(found, Problem):
            yield found
        elif found[0].where:
            yield from _read_member(*found, reader)
        else:
            yield from reader(found[0].source, found[1])


def unpacked(source: Source, stream: IO[bytes], *, of_logs: bool = False) -> Iterator[_Found]:
    """With `of_logs`, a gzip that is cut off gives what it has, and an Inspect log stays whole."""
    # A dry run comes first, so that nothing is imported from an archive that is past a limit.
    dry_run = _Walk(source, of_logs=of_logs)
    for _ in dry_run.files(_File("", source), stream):
        pass
    stream.seek(0)
    yield from _Walk(source, of_logs=of_logs, dry_run=dry_run).files(_File("", source), stream)


def is_inspect_archive(source: Source, start: bytes) -> bool:
    is_zip = start.startswith(_ZIP_STARTS)
    return is_zip and (source.suffix == ".eval" or start[30:].startswith(b"_journal/"))


class _GzipUpToTheCut(gzip.GzipFile):
    is_cut_off = False

    def read1(self, size: int = -1) -> bytes:
        try:
            return super().read1(size)
        except EOFError:
            self.is_cut_off = True
            return b""

    def read(self, size: int | None = -1) -> bytes:
        """The standard one would lose what it had unpacked when it met the cut."""
        left, chunks = inf if size is None or size < 0 else size, []
        while left and (chunk := self.read1(int(min(left, MEGABYTE)))):
            chunks.append(chunk)
            left -= len(chunk)
        return b"".join(chunks)


class _Walk:
    """Through one named file, whose archives all count towards the same limits."""

    def __init__(self, source: Source, *, of_logs: bool, dry_run: "_Walk | None" = None) -> None:
        self._of_logs = of_logs
        self._limit = UnpackLimit(source)
        self._verifies = dry_run is not None
        self._outer_gzip: tuple[int, bool] | None = dry_run._outer_gzip if dry_run else None
        """Its size and whether it is cut off, which take a whole pass to find."""
        self._is_named = not source.in_folder

    def files(self, file: _File, stream: IO[bytes]) -> Iterator[_Found]:
        """Each stream stays open until the next is asked for."""
        start = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        if self._of_logs and is_inspect_archive(file.source, start):
            yield file, stream
            return
        if start.startswith(b"\x1f\x8b"):
            unpack = self._in_gzip
        elif start[257:265] in _TAR_MARKS:
            unpack = self._in_tar
        elif start.startswith(_ZIP_STARTS):
            unpack = self._in_zip
        elif file.source.suffix == ".tar":
            unpack = self._in_tar
        else:
            yield file, stream
            return
        try:
            with telling_damage_from_limits(), _cheap_to_seek(file, stream) as packed:
                yield from unpack(file, packed)
        except DamagedError as error:
            yield self._lost(file, _DAMAGED, str(error))

    def _in_gzip(self, file: _File, packed: IO[bytes]) -> Iterator[_Found]:
        def opener() -> IO[bytes]:
            packed.seek(0)
            return cast(IO[bytes], unpacker(fileobj=packed, mode="rb"))

        unpacker = _GzipUpToTheCut if self._of_logs else gzip.GzipFile
        if self._outer_gzip and not file.depth:
            size, is_cut_off = self._outer_gzip
            self._limit.spend(size)
        else:
            with opener() as stream:
                size, is_cut_off = self._limit.measure(stream), getattr(stream, "is_cut_off", False)
            if not file.depth:
                self._outer_gzip = size, is_cut_off
        if is_cut_off:
            yield self._lost(file, "The archive breaks off, so its end is missing.")
        name = file.source.name[: -len(".gz")] if file.source.suffix == ".gz" else file.source.name
        source = Source(name, size, opener, file.source.in_folder)
        yield from self._opened(_File(file.where, source, file.depth + 1))

    def _in_zip(self, file: _File, packed: IO[bytes]) -> Iterator[_Found]:
        archive = open_zip(packed)
        infos = archive.infolist()
        # Python stops reading a member at the size that it declares, and then finds it damaged.
        self._limit.spend(sum(info.file_size for info in infos), members=len(infos))
        if document := _as_document(file.source, set(archive.namelist())):
            packed.seek(0)
            yield replace(file, source=document), packed
            return
        for info in infos:
            name = info.filename.replace("\\", "/")
            if name.endswith("/") or _is_litter(name):
                continue
            member = file.member(name, info.file_size, partial(archive.open, info))
            if is_hidden(PurePosixPath(name)):
                yield Problem(member.where, _HIDDEN)
            elif info.flag_bits & _ZIP_ENCRYPTED:
                yield self._lost(member, "It is encrypted. Unpack it yourself, with its password.")
            elif info.compress_type not in ZIP_METHODS:
                yield self._lost(member, _OTHER_METHOD)
            else:
                yield from self._opened(member, verifies=self._verifies)

    def _in_tar(self, file: _File, packed: IO[bytes]) -> Iterator[_Found]:
        """A tar packs nothing, so its bytes were counted with whatever it came out of."""
        with tarfile.open(fileobj=packed, mode="r:", tarinfo=TarMember) as archive:
            infos = []
            with suppress(tarfile.ReadError):
                for info in archive:
                    self._limit.spend(members=1)
                    infos.append(info)
            for info in infos:
                if info.isdir() or _is_litter(info.name):
                    continue
                opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
                member = file.member(info.name, info.size, opener)
                if is_hidden(PurePosixPath(info.name)):
                    yield Problem(member.where, _HIDDEN)
                elif not info.isfile():
                    yield Problem(member.where, "It is a link or a device, not a file.")
                elif info.issparse():
                    yield self._lost(member, _OTHER_METHOD)
                else:
                    yield from self._opened(member, verifies=self._verifies)
            # `tarfile` takes a broken header for the end, where there should be zeros.
            packed.seek(archive.offset)
            if packed.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                yield self._lost(file, "The archive breaks off, so files may be missing.")

    def _opened(self, file: _File, *, verifies: bool = False) -> Iterator[_Found]:
        require_depth(file.depth)
        try:
            with telling_damage_from_limits(), file.source.open() as stream:
                # Damage shows only at a member's end, when its garbled mail would be stored.
                while verifies and stream.read(MEGABYTE):
                    pass
                stream.seek(0)
                yield from self.files(file, stream)
        except DamagedError as error:
            yield self._lost(file, _DAMAGED, str(error))

    def _lost(self, file: _File, reason: str, detail: str = "") -> Problem:
        return Problem(file.where, reason, detail, failure=self._is_named)


def _read_member(file: _File, stream: IO[bytes], reader: Reader) -> Iterator[ReadItem | Problem]:
    def placed(problem: Problem) -> Problem:
        return replace(problem, where=_place(file.where, problem.where))

    is_empty = True
    try:
        for read in reader(file.source, stream):
            is_empty = False
            if isinstance(read, Problem):
                yield placed(read)
            else:
                warnings = [placed(warning) for warning in read.warnings]
                yield ReadItem(_place(file.where, read.where), read.item, warnings)
        if is_empty:
            yield Problem(file.where, NOTHING_TO_IMPORT)
    except (InvalidInputError, UnicodeError) as error:
        yield Problem(file.where, str(error))


@contextmanager
def _cheap_to_seek(file: _File, stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Each step back in a packed stream unpacks it again from its start."""
    if not file.depth:
        yield stream
        return
    with SpooledTemporaryFile(8 * MEGABYTE) as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _as_document(source: Source, names: set[str]) -> Source | None:
    """Office files are zips too, and are left whole. A workbook gets a workbook's suffix."""
    if source.suffix in WORKBOOKS:
        return source
    if "xl/workbook.xml" in names:
        return replace(source, name=f"{source.name}.xlsx")
    return source if names & {"[Content_Types].xml", "mimetype"} else None


def _is_litter(name: str) -> bool:
    """What macOS adds to an archive by itself."""
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name == ".DS_Store" or path.name.startswith("._")


def _place(outer: str, inner: str) -> str:
    return ", ".join(filter(None, (outer, inner)))
