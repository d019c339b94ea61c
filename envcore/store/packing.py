"""The large columns hold one Zstandard frame each."""

import threading
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json
from zstandard import ZstdCompressor, ZstdDecompressor


class _Codecs(threading.local):
    """Making one costs more than packing a step, and two threads cannot share it."""

    def __init__(self) -> None:
        self.compressor = ZstdCompressor(level=1, write_checksum=True)
        self.decompressor = ZstdDecompressor()


_codecs = _Codecs()


def packed(content: bytes) -> bytes:
    return _codecs.compressor.compress(content)


def unpacked(frame: bytes) -> bytes:
    return _codecs.decompressor.decompress(frame)


class PackedText(sa.TypeDecorator[str]):
    """For a query that wants such a column unpacked."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else unpacked(value).decode()


class PackedJson(sa.TypeDecorator[Any]):
    """For a query that wants such a column unpacked and parsed."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> Any:
        return None if value is None else from_json(unpacked(value))
