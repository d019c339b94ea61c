"""Splitting an mbox into messages as it is read.

The standard library's `mailbox` indexes the whole file first, needs a path, and starts a new
message at every body line that begins with "From ".
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import IO

from envcore.formats.mail.eml import HEADER_LINE, MAX_MESSAGE_BYTES

_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
# A separator ends in a date; some writers put a dash or nothing there.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From (?:.*\d:\d\d.*|\S*\s*)$", re.DOTALL)


def split_mbox(stream: IO[bytes]) -> Iterator[bytes | None]:
    """Each message, or None for one that is over the size limit."""
    message = bytearray()
    lines = iter(lambda: stream.readline(MAX_MESSAGE_BYTES), b"")
    for line, following in pairwise(chain(lines, [b""])):
        if _SEPARATOR.match(line) and HEADER_LINE.match(following):
            yield from _finished(message)
            message.clear()
        elif len(message) <= MAX_MESSAGE_BYTES:
            message += line
    yield from _finished(message)


def _finished(message: bytearray) -> Iterator[bytes | None]:
    if len(message) > MAX_MESSAGE_BYTES:
        yield None
    elif message.strip():
        yield _ESCAPED_FROM.sub(rb"\1", bytes(message))
