"""Objects from JSON Lines, or from one JSON document, whatever the file is called."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from envcore.core.contract.files import Problem
from envcore.core.data import parse_json
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.formats.inputs.report import Record, garbled
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, Source, is_garbled

_COMMA = re.compile(r"\s*,\s*")


def read_json(source: Source, text: IO[str]) -> Iterator[Record | Problem]:
    """Lines are streamed, and a broken one costs only itself."""
    first_lines = [line for _, line in zip(range(2), filter(str.strip, text), strict=False)]
    text.seek(0)
    if not (len(first_lines) == 2 and _is_object(first_lines[0])):
        try:
            source.require_at_most(MAX_DOCUMENT_BYTES)
            content = text.read()
            document = parse_json(content) if first_lines else []
        except TooLargeError:
            if source.suffix == ".json":
                raise
            text.seek(0)
        except InvalidInputError as error:
            if whole := [] if is_garbled(content) else _leading_items(content):
                yield from _document_records(whole)
                yield Problem("", "The list breaks off.", str(error), failure=True)
                return
            if source.suffix == ".json":
                raise
            text.seek(0)
        else:
            yield from [garbled("")] if is_garbled(content) else _document_records(document)
            return
    for number, line in enumerate(text, start=1):
        if line.strip():
            yield _line_record(f"line {number}", line)


def _leading_items(content: str) -> list[Any]:
    """The whole objects at the start of a list that is cut off."""
    items, decoder = [], json.JSONDecoder()
    gap = re.match(r"\s*\[\s*(?=\{)", content)
    with suppress(ValueError):
        while gap:
            item, end = decoder.raw_decode(content, gap.end())
            items.append(item)
            gap = _COMMA.match(content, end)
    return items


def _is_object(line: str) -> bool:
    return isinstance(_line_record("", line), Record)


def _line_record(where: str, line: str) -> Record | Problem:
    if is_garbled(line):
        return garbled(where)
    try:
        # Files that were joined keep their byte-order marks.
        return _record(where, parse_json(line.strip().lstrip("\ufeff")))
    except InvalidInputError as error:
        return Problem(
            where,
            "The line is not valid JSON.",
            str(error).replace("line 1 ", "").removeprefix("Not valid JSON: "),
        )


def _document_records(document: Any) -> Iterator[Record | Problem]:
    values = document if isinstance(document, list) else [document]
    return (_record(f"item {number}", value) for number, value in enumerate(values, start=1))


def _record(where: str, value: Any) -> Record | Problem:
    if isinstance(value, dict):
        return Record(where, value)
    return Problem(where, "It is not a JSON object.")
