"""An iCalendar file as blocks of properties, with their values still as text.

`icalendar.Calendar` would refuse a whole file for one odd zone, take an unknown zone for none, and
remember each file's zones for the next.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from icalendar.parser import Contentline

from envcore.core.errors import InvalidInputError, TooLargeError

# A line takes some 500 bytes once it is parsed, however short it is.
MAX_LINES = 2_000_000
MAX_PROPERTY_MEGABYTES = 10

_FOLDED_LINE = re.compile(r"[^\r\n][^\n]*+(?:\n(?:\r?\n)*[ \t][^\n]*+)*")
_NAME = re.compile(r"[\w-]{0,40}")
_TOP_LEVEL = ("VEVENT", "VTODO", "VJOURNAL", "VTIMEZONE")


class Property(NamedTuple):
    value: str
    parameters: dict[str, str]


@dataclass
class Block:
    kind: str
    properties: dict[str, list[Property]] = field(default_factory=dict)
    children: list["Block"] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    closed: bool = False
    too_long: list[str] = field(default_factory=list)
    """The names of properties that are over the limit, and were not read."""

    def all(self, name: str) -> list[Property]:
        return self.properties.get(name, [])

    def first(self, name: str) -> Property | None:
        return next(iter(self.all(name)), None)

    def text(self, name: str) -> str:
        return found.value.strip() if (found := self.first(name)) else ""


def parse_calendars(text: str) -> list[Block]:
    """Each VCALENDAR in the text: files are sometimes joined."""
    calendars: list[Block] = []
    open_blocks: list[Block] = []
    if text.count("\n") > MAX_LINES:
        raise TooLargeError(f"It is over the limit of {MAX_LINES:,} lines.")
    for folded in _FOLDED_LINE.finditer(text):
        if folded.end() - folded.start() > MAX_PROPERTY_MEGABYTES * 2**20:
            if open_blocks and (named := _NAME.match(text, folded.start())):
                open_blocks[-1].too_long.append(named[0].upper())
            continue
        line = Contentline.from_ical(folded[0].removesuffix("\r"))  # type: ignore[no-untyped-call]
        if not line.strip():
            continue
        try:
            name, parameters, value = line.parts()
        except ValueError:
            if open_blocks:
                open_blocks[-1].unreadable.append(str(line))
            continue
        name, kind = name.upper().lstrip("\ufeff"), value.strip().upper()
        # Events that were pasted into a file may have no calendar around them.
        if name == "BEGIN" and (kind == "VCALENDAR" or (kind in _TOP_LEVEL and not open_blocks)):
            open_blocks = [Block("VCALENDAR")]
            calendars += open_blocks
        if not open_blocks or (name, kind) == ("BEGIN", "VCALENDAR"):
            continue
        if name == "BEGIN":
            # A block that was never closed must not swallow those after it.
            if kind in _TOP_LEVEL:
                del open_blocks[1:]
            open_blocks[-1].children.append(block := Block(kind))
            open_blocks.append(block)
        elif name == "END":
            if kind == open_blocks[-1].kind:
                open_blocks.pop().closed = True
        else:
            plain = {key.upper(): _one(item) for key, item in parameters.items()}
            open_blocks[-1].properties.setdefault(name, []).append(Property(value, plain))
    if not calendars:
        raise InvalidInputError("It is not an iCalendar file: it has no BEGIN:VCALENDAR.")
    return calendars


def _one(parameter: object) -> str:
    return ",".join(parameter) if isinstance(parameter, list) else str(parameter)
