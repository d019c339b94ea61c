"""Apple Mail's file for one message: a length, the message, and a property list."""

import re

from envcore.core.contract.files import Problem
from envcore.core.data import Json
from envcore.envs.email.files.eml import HEADER_LINE, read_message

EMLX_START = re.compile(rb"\d{1,12}[ \t]*[\r\n]+(?:From |%b)" % HEADER_LINE.pattern)

_LENGTH = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]*(?:\r\n?|\n)")
_PROPERTY_LIST = re.compile(rb"(?:<\?xml[^<]*)?(?:<!DOCTYPE plist[^<]*)?<plist[\s>]")


def read_emlx(raw: bytes, where: str) -> tuple[Json, list[Problem]]:
    if not (first_line := _LENGTH.match(raw)):
        return read_message(raw, where)
    length, rest = int(first_line[1]), raw[first_line.end() :]
    end = length if rest[length:].lstrip().startswith(b"<?xml") else _property_list_at(rest)
    fields, warnings = read_message(rest[:end], where)
    if end is None and len(rest) < length:
        warnings.append(Problem(where, "It is shorter than it says, and may be cut off."))
    return fields, warnings


def _property_list_at(rest: bytes) -> int | None:
    """For when the length is wrong, as it is once anything has changed the line ends."""
    start = max((found.start() for found in _PROPERTY_LIST.finditer(rest)), default=None)
    # One that is followed by more text is quoted in the message.
    return None if rest[start:].partition(b"</plist>")[2].strip(b"\0 \t\r\n") else start
