"""The members of a zip that a program is still writing, or that it packed with Zstandard."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import IO

from envcore.formats.inputs.archive_limits import MAX_MEMBERS, UnpackLimit, open_zip
from envcore.formats.inputs.sources import MEGABYTE

_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<4s4xH8x2L2H")


class ZipMembers:
    def __init__(self, stream: IO[bytes], limit: UnpackLimit) -> None:
        self._stream = stream
        try:
            infos, self.is_cut_off = open_zip(stream).infolist(), False
        except zipfile.BadZipFile:
            infos, self.is_cut_off = list(islice(self._from_the_start(), MAX_MEMBERS + 1)), True
        limit.spend(sum(info.file_size for info in infos), members=len(infos))
        # A member that was written again replaces the earlier one.
        self.infos = {info.filename: info for info in infos if not info.is_dir()}

    def read(self, info: zipfile.ZipInfo) -> bytes:
        """No more than it declares. Raises what the libraries raise on damage."""
        self._stream.seek(info.header_offset)
        *_, name_length, extra_length = _LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))
        self._stream.seek(name_length + extra_length, 1)
        packed = self._stream.read(min(info.compress_size, info.file_size + MEGABYTE))
        if info.compress_type == _ZSTANDARD:
            import pyarrow as pa

            return bytes(
                pa.CompressedInputStream(pa.BufferReader(packed), "zstd").read(info.file_size)
            )
        if info.compress_type == zipfile.ZIP_DEFLATED:
            return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, info.file_size or 1)
        return packed

    def _from_the_start(self) -> Iterator[zipfile.ZipInfo]:
        """A zip's directory is at its end, but each member has a header of its own."""
        size, place = self._stream.seek(0, 2), 0
        while self._stream.seek(place) + _LOCAL_HEADER.size <= size:
            fields = _LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))
            mark, method, packed_size, file_size, name_length, extra_length = fields
            info = zipfile.ZipInfo(self._stream.read(name_length).decode(errors="replace"))
            info.header_offset, info.compress_type = place, method
            info.compress_size, info.file_size = packed_size, file_size
            place += _LOCAL_HEADER.size + name_length + extra_length + packed_size
            if mark != b"PK\3\4" or place > size:
                return
            yield info
