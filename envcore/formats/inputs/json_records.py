"""Objects from JSON Lines, or from one JSON document, whatever the file is called."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, Any

from envcore.core.contract.files import Problem
from envcore.core.data import Json, parse_json
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.formats.inputs.json_limits import ItemSize, parse_item
from envcore.formats.inputs.json_stream import JsonStream
from envcore.formats.inputs.lines import lines_within, long_line
from envcore.formats.inputs.report import Record, garbled
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, MEGABYTE, Source, is_garbled

_LONGEST_FIRST_LINE = 8 * MEGABYTE


@dataclass(frozen=True)
class Wrapper:
    """An object whose records lie in a list. The rest of it is their header."""

    path: tuple[str, ...]
    """The names of the lists, one inside the other."""
    beside: str | None = None
    """A name that it must have too, where the list's is a common one."""

    def fits(self, fields: Json) -> bool:
        return isinstance(fields.get(self.path[0]), list) and self.beside in (None, *fields)


def read_json(
    source: Source, text: IO[str], wrappers: Sequence[Wrapper] = ()
) -> Iterator[Record | Problem]:
    """A broken line costs only itself, and a document that breaks off gives its whole items."""
    if not _has_lines(source, text):
        found_any = False
        try:
            for found in _document(text, wrappers):
                found_any = True
                yield found
            return
        except InvalidInputError as error:
            if found_any:
                yield Problem("", "The list breaks off.", str(error), failure=True)
                return
            if source.suffix == ".json" or isinstance(error, TooLargeError):
                raise
    text.seek(0)
    for number, line in enumerate(lines_within(text, MAX_DOCUMENT_BYTES), start=1):
        if line is None:
            yield long_line(number, MAX_DOCUMENT_BYTES)
        elif line.strip():
            yield from _unwrapped(_line_record(f"line {number}", line), wrappers)


def _has_lines(source: Source, text: IO[str]) -> bool:
    text.seek(0)
    lines = filter(str.strip, iter(lambda: text.readline(_LONGEST_FIRST_LINE), ""))
    first, second = next(lines, ""), next(lines, "")
    if len(first) == _LONGEST_FIRST_LINE:
        return source.suffix in (".jsonl", ".ndjson")
    with suppress(InvalidInputError):
        return bool(second) and (isinstance(parse_json(first), dict) or source.suffix != ".json")
    return False


def _document(text: IO[str], wrappers: Sequence[Wrapper]) -> Iterator[Record | Problem]:
    """It may be several, one after the other, as a program prints them."""
    header = _header(text, wrappers) if wrappers else {}
    wrapper = next((wrapper for wrapper in wrappers if wrapper.fits(header)), None)
    text.seek(0)
    stream, number = JsonStream(text), 0
    while start := stream.peek():
        if wrapper:
            places = _within(stream, wrapper.path)
        else:
            places = stream.items() if start == "[" else iter([None])
        for _ in places:
            number, value = number + 1, stream.value()
            where = f"item {number}"
            found = garbled(where) if stream.was_garbled else _record(where, value)
            if wrapper and isinstance(found, Record):
                yield replace(found, header=header)
            else:
                yield from _unwrapped(found, wrappers)
        wrapper = None


def _header(text: IO[str], wrappers: Sequence[Wrapper]) -> Json:
    """With its long lists left empty. It takes a pass of its own, since it may follow them."""
    text.seek(0)
    stream, header, paths = JsonStream(text), {}, {w.path[0]: w.path for w in wrappers}
    size = ItemSize()
    try:
        for name in stream.names():
            if name in paths and stream.peek() == "[":
                header[name] = list[Any]()
                for _ in _items_within(stream, paths[name][1:]):
                    stream.value()
            else:
                header[name] = stream.value()
                size.add({name: header[name]})
    except InvalidInputError as error:
        # The items before a large one are still read, and the fault is reported when it is met.
        has_items = any(wrapper.fits(header) for wrapper in wrappers)
        if isinstance(error, TooLargeError) and not has_items:
            raise
    return header


def _within(stream: JsonStream, path: Sequence[str]) -> Iterator[None]:
    for name in stream.names():
        if name == path[0] and stream.peek() == "[":
            yield from _items_within(stream, path[1:])
        else:
            stream.value()


def _items_within(stream: JsonStream, path: Sequence[str]) -> Iterator[None]:
    for _ in stream.items():
        yield from _within(stream, path) if path and stream.peek() == "{" else [None]


def _unwrapped(found: Record | Problem, wrappers: Sequence[Wrapper]) -> Iterator[Record | Problem]:
    """The same as `_within`, for an object that has been read whole."""
    fields = found.fields if isinstance(found, Record) else {}
    if not (wrapper := next((wrapper for wrapper in wrappers if wrapper.fits(fields)), None)):
        yield found
        return
    values: list[Any] = [fields]
    for name in wrapper.path:
        lists = (value.get(name) if isinstance(value, dict) else [value] for value in values)
        values = [item for items in lists if isinstance(items, list) for item in items]
    header = {**fields, wrapper.path[0]: []}
    for number, value in enumerate(values, start=1):
        inner = _record(f"{found.where}, item {number}", value)
        yield replace(inner, header=header) if isinstance(inner, Record) else inner


def _line_record(where: str, line: str) -> Record | Problem:
    if is_garbled(line):
        return garbled(where)
    try:
        # Files that were joined keep their byte-order marks.
        return _record(where, parse_item(line.strip().lstrip("\ufeff")))
    except TooLargeError as error:
        return Problem(where, str(error), failure=True)
    except InvalidInputError as error:
        return Problem(
            where,
            "The line is not valid JSON.",
            str(error).replace("line 1 ", "").removeprefix("Not valid JSON: "),
        )


def _record(where: str, value: Any) -> Record | Problem:
    if isinstance(value, dict):
        return Record(where, value)
    return Problem(where, "It is not a JSON object.")
