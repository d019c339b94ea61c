"""Splitting an mbox into messages as it is read.

The standard library's `mailbox` indexes the whole file first, needs a path, and starts a new
message at every body line that begins with "From ".
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO

from envcore.envs.email.files.eml import HEADER_LINE, MAX_MESSAGE_BYTES, with_line_feeds

_CHUNK_BYTES = 256 * 1024
# So much of a chunk is searched again with the next, as its end may cut a separator.
_OVERLAP_BYTES = 16 * 1024
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_SEPARATOR = re.compile(
    # The word comes first, since a search for fixed text is much quicker.
    rb"From (?<![^\r\n\xbf]From )(?=[^\r\n]{0,8000}+[\r\n]{1,3}+" + HEADER_LINE.pattern + rb")"
    rb"(?:(?<=[\r\n]From )|(?<=[\r\n]\xef\xbb\xbfFrom ))"
    # It ends in a date; some writers put a dash or nothing there.
    rb"(?:(?=[^\r\n]*?\d:\d\d)[^\r\n]*+|\S*+[^\S\r\n]*+)"
    # CRLF that was written through a Windows text file is one line end, too.
    rb"(?:\r{0,2}\n|\r)(?![\r\n])"
)


def split_mbox(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Each message, or None for one that is over the size limit."""
    message, text, start = bytearray(), b"\n", 1
    while chunk := stream.read(_CHUNK_BYTES):
        text += chunk
        for separator in _SEPARATOR.finditer(text, start):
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


def _finished(message: bytearray) -> Iterator[bytes | None]:
    if len(message) > MAX_MESSAGE_BYTES:
        yield None
    elif message.strip():
        yield _ESCAPED_FROM.sub(rb"\1", with_line_feeds(bytes(message)))
