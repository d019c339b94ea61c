"""JSON that is too large to hold, a value at a time.

It is built on the standard parser, as the streaming libraries refuse the NaN that Python writes.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from envcore.core.data import MAX_NESTING
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.formats.inputs.json_limits import first_value_too_many, too_long, too_many_values
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, MEGABYTE, is_garbled

_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()
# A value that the buffer cuts short fails within a word of its end, such as in "-Infinit".
_LONGEST_WORD = 12


class JsonStream:
    def __init__(self, text: IO[str]) -> None:
        self._text, self._buffer, self._at = text, "", 0
        self._lines_before = 0
        self._held_back = ""
        """What was read, and would put more values in the buffer than one item may have."""
        self.was_garbled = False
        """Whether the last value held bytes that did not decode."""

    def peek(self) -> str:
        """The first character of what comes next, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                found, end = _DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise TooLargeError(f"It is nested more than {MAX_NESTING} levels deep.") from None
            except json.JSONDecodeError as error:
                is_short = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if not (is_short and self._read_more()):
                    raise self._invalid(error.msg.removesuffix(" starting at"), error.pos) from None
            except ValueError as error:
                raise self._invalid(str(error), self._at) from None
            else:
                # A number may go on in what has not been read.
                if not (self._is_near_end(end) and self._read_more()):
                    self.was_garbled, self._at = is_garbled(self._buffer[self._at : end]), end
                    return found

    def items(self) -> Iterator[None]:
        """Stops before each item of a list, which the caller then reads."""
        return self._parts("[", "]")

    def names(self) -> Iterator[str]:
        """Likewise, before each value of an object."""
        for _ in self._parts("{", "}"):
            name = self.value()
            self._take(":")
            yield str(name)

    def _parts(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._take(",")
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"Expecting {mark!r}", self._at)
        self._at += 1

    def _is_near_end(self, position: int) -> bool:
        return position > len(self._buffer) - _LONGEST_WORD

    def _read_more(self) -> bool:
        """As much again as is held, so that a long value is not parsed many times over."""
        held = len(self._buffer) - self._at
        if held > MAX_DOCUMENT_BYTES:
            raise too_long()
        wanted = min(max(held, MEGABYTE), MAX_DOCUMENT_BYTES + _LONGEST_WORD - held)
        if not (more := self._held_back or self._text.read(wanted)):
            return False
        self._lines_before += self._buffer.count("\n", 0, self._at)
        self._buffer, self._at, self._held_back = self._buffer[self._at :] + more, 0, ""
        if (end := first_value_too_many(self._buffer)) is not None:
            if end <= held:
                raise too_many_values()
            self._buffer, self._held_back = self._buffer[:end], self._buffer[end:]
        return True

    def _invalid(self, what: str, position: int) -> InvalidInputError:
        line = self._lines_before + self._buffer.count("\n", 0, position) + 1
        return InvalidInputError(f"Not valid JSON: {what}: line {line}.")
