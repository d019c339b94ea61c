"""Splitting an mbox into messages as it is read.

The standard library's `mailbox` indexes the whole file first, needs a path, and starts a new
message at every body line that begins with "From ".
"""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

from pydantic_core import SchemaValidator, core_schema

from envcore.core.contract.files import Problem
from envcore.core.data import Json
from envcore.envs.email.files.eml import (
    HEADER_LINE,
    MAX_MESSAGE_BYTES,
    read_message,
    require_few_lines,
    with_line_feeds,
)

_CHUNK_BYTES = 256 * 1024
# So much of a chunk is searched again with the next, as its end may cut a separator.
_OVERLAP_BYTES = 16 * 1024
_ESCAPED_FROM = re.compile(rb"\n>(?=>*+From )")
_SEPARATOR = re.compile(
    # The word comes first, since a search for fixed text is much quicker.
    rb"From (?<![^\r\n\xbf]From )(?=[^\r\n]{0,8000}+[\r\n]{1,3}+" + HEADER_LINE.pattern + rb")"
    rb"(?:(?<=[\r\n]From )|(?<=[\r\n]\xef\xbb\xbfFrom ))"
    # It ends in a date; some writers put a dash or nothing there.
    rb"(?:(?=[^\r\n]*?\d:\d\d)[^\r\n]*+|\S*+[^\S\r\n]*+)"
    # CRLF that was written through a Windows text file is one line end, too.
    rb"(?:\r{0,2}\n|\r)(?![\r\n])"
)
# `re` spends long on each line that is nearly a separator. Pydantic's engine takes one step a byte,
# but tells only whether there is a match. This has to match wherever `_SEPARATOR` does.
_HOLDS_SEPARATOR = SchemaValidator(
    core_schema.str_schema(
        pattern=r"[\r\n](?:\xef\xbb\xbf)?From "
        r"(?:[^\r\n]*[0-9]:[0-9]{2}[^\r\n]*|[[:^space:]]*[ \t\v\f]*)"
        r"(?:\r{0,2}\n|\r)[A-Za-z][[:word:].-]*:"
    )
)


def split_mbox(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Each message as it is written, or None for one that is over the size limit."""
    message, text, start = bytearray(), b"\n", 1
    while chunk := stream.read(_CHUNK_BYTES):
        text += chunk
        for separator in _separators(text, start):
            message += text[start : separator.start()]
            if message.endswith(BOM_UTF8):
                del message[-len(BOM_UTF8) :]
            yield from _finished(message)
            message, start = bytearray(), separator.end()
        searched = max(start, len(text) - _OVERLAP_BYTES)
        if len(message) <= MAX_MESSAGE_BYTES + len(BOM_UTF8):
            message += text[start:searched]
        # The pattern looks behind a separator, for a line end and a byte-order mark.
        start = min(searched, 4)
        text = text[searched - start :]
    message += text[start:]
    yield from _finished(message)


def read_mbox_message(raw: bytes, where: str) -> tuple[Json, list[Problem]]:
    """One that `split_mbox` gave, where a line that starts with "From " has a ">" before it."""
    raw = with_line_feeds(raw)
    require_few_lines(raw.count(b"\n"))
    return read_message(_unescaped(raw), where)


def _unescaped(raw: bytes) -> bytes:
    """Some lines at a time, since `sub` holds about 250 bytes for each match."""
    lines, parts = io.BytesIO(raw), []
    while part := lines.read(_CHUNK_BYTES) + lines.readline():
        parts.append(_ESCAPED_FROM.sub(b"\n", b"\n" + part)[1:])
    return b"".join(parts)


def _separators(text: bytes, start: int) -> Iterator[re.Match[bytes]]:
    if _HOLDS_SEPARATOR.isinstance_python(text.decode("latin-1")):
        yield from _SEPARATOR.finditer(text, start)


def _finished(message: bytearray) -> Iterator[bytes | None]:
    if len(message) > MAX_MESSAGE_BYTES:
        yield None
    elif message and not message.isspace():
        yield bytes(message)
