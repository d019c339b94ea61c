"""Splitting an mbox into messages as it is read.

The standard library's `mailbox` indexes the whole file first, needs a path, and starts a new
message at every body line that begins with "From ".
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import IO

from envcore.envs.email.files.eml import HEADER_LINE, MAX_MESSAGE_BYTES, with_line_feeds
from envcore.formats.inputs.sources import MEGABYTE

_CHUNK_BYTES = 64 * 1024
# A byte-order mark and "From ", which the end of a chunk may cut.
_SEPARATOR_START_BYTES = 8
# CRLF that was written through a Windows text file is one line end, too.
_LINE = re.compile(rb"[^\r\n]*+(?:\r{0,2}\n|\r)|[^\r\n]+")
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
# A separator ends in a date; some writers put a dash or nothing there.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:.*\d:\d\d.*|\S*\s*)$", re.DOTALL)


def split_mbox(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Each message, or None for one that is over the size limit."""
    message = bytearray()
    for line, following in pairwise(chain(_lines(stream), [b""])):
        if _SEPARATOR.match(line) and HEADER_LINE.match(following):
            yield from _finished(message)
            message.clear()
        elif len(message) <= MAX_MESSAGE_BYTES:
            message += line
    yield from _finished(message)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """With their ends, which may be LF, CRLF or CR. Those far from a separator stay together."""
    rest = b""
    while chunk := stream.read(_CHUNK_BYTES):
        text = rest + chunk
        if len(chunk) == _CHUNK_BYTES and b"From " not in text:
            yield text[:-_SEPARATOR_START_BYTES]
            rest = text[-_SEPARATOR_START_BYTES:]
            continue
        lines = _split(text)
        # The last line may go on in the next chunk, and so may the end of the one before.
        yield from lines[:-2]
        rest = b"".join(lines[-2:])
        if len(rest) > MEGABYTE:
            yield from lines[-2:]
            rest = b""
    yield from _split(rest)


def _split(text: bytes) -> list[bytes]:
    return _LINE.findall(text) if b"\r\r\n" in text else text.splitlines(keepends=True)


def _finished(message: bytearray) -> Iterator[bytes | None]:
    if len(message) > MAX_MESSAGE_BYTES:
        yield None
    elif message.strip():
        yield _ESCAPED_FROM.sub(rb"\1", with_line_feeds(bytes(message)))
