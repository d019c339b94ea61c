"""How large one item may be. Values are counted too, as each takes more room than its text."""

import json
import re
from itertools import islice
from typing import Any

from envcore.core.data import parse_json
from envcore.core.errors import TooLargeError
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, MEGABYTE

MAX_VALUES = 5_000_000

# Text, which may be cut short; the start of a list or an object; a number or a word.
_VALUE = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[\[{]|[^\s,:\[\]{}"]+')


class ItemSize:
    """Of one that is put together from parts, which may each be within the limits."""

    def __init__(self) -> None:
        self._length = self._values = 0

    def add(self, part: object) -> None:
        text = part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)
        # Counting takes time, so the length is tried first.
        self._grow(len(text), 0)
        self._grow(0, 1 if text is part else _VALUE.subn("", text)[1])

    def include(self, other: "ItemSize") -> None:
        self._grow(other._length, other._values)

    def _grow(self, length: int, values: int) -> None:
        self._length, self._values = self._length + length, self._values + values
        if self._length > MAX_DOCUMENT_BYTES:
            raise too_long()
        if self._values > MAX_VALUES:
            raise too_many_values()


def first_value_too_many(text: str) -> int | None:
    """Where it starts."""
    # Each value but the first follows one of these marks, which are much quicker to count.
    if len(text) <= MAX_VALUES or sum(map(text.count, ",:[{")) < MAX_VALUES:
        return None
    found = next(islice(_VALUE.finditer(text), MAX_VALUES, None), None)
    return found.start() if found else None


def too_long() -> TooLargeError:
    return TooLargeError(f"An item is over the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB.")


def too_many_values() -> TooLargeError:
    return TooLargeError(f"An item is over the limit of {MAX_VALUES:,} keys and values.")


def parse_item(text: str) -> Any:
    if first_value_too_many(text) is not None:
        raise too_many_values()
    return parse_json(text)
