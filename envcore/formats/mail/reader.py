"""Emails from a file of any supported kind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.files import Item, Problem, ReadItem
from envcore.formats.archives import read_unpacked
from envcore.formats.mail.cells import with_message_read
from envcore.formats.mail.columns import ColumnMatcher, Picks
from envcore.formats.mail.eml import MAX_MESSAGE_BYTES, read_message
from envcore.formats.mail.kinds import MessageReader, as_table, is_mbox, single_message_reader
from envcore.formats.mail.mbox import split_mbox
from envcore.formats.mail.rows import to_email
from envcore.formats.records import JSON, SUFFIXES, read_records
from envcore.formats.report import Record
from envcore.formats.sources import MEGABYTE, Source
from envcore.inbox.models import Email, Gold

_GOLD_FIELDS = tuple(Gold.model_fields)


@dataclass(frozen=True)
class ReadOptions:
    columns: Picks = field(default_factory=dict)
    encoding: str | None = None
    """Of CSV and JSON files. Messages declare their own."""


class MailReader:
    """Reads files one after another, and remembers the columns that it met."""

    def __init__(self, options: ReadOptions) -> None:
        self._encoding = options.encoding
        self._matcher = ColumnMatcher(options.columns)
        self.columns: dict[str, None] = {}
        self.matched: dict[str, str] = {}

    def read(self, source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        """What is wrong with one message is yielded; what is wrong with the file is raised."""
        return read_unpacked(source, stream, self._from_file)

    def _from_file(self, source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        start = stream.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
        stream.seek(0)
        if not start:
            raise InvalidInputError("The file is empty.")
        if source.suffix in SUFFIXES:
            yield from self._from_table(source, stream)
        elif read_one := single_message_reader(source, start):
            source.require_at_most(MAX_MESSAGE_BYTES)
            yield _from_message(read_one, stream.read(), "")
        elif is_mbox(source, start):
            for number, raw in enumerate(split_mbox(stream), start=1):
                yield _from_message(read_message, raw, f"message {number}")
        else:
            yield from self._from_table(as_table(source, start), stream)

    def _from_table(self, source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        records = read_records(source, stream, self._matcher.recognises, self._encoding)
        return self._from_records(self._unwrapped(records) if source.suffix in JSON else records)

    def _from_records(self, records: Iterator[Record | Problem]) -> Iterator[ReadItem | Problem]:
        columns: tuple[str, ...] | None = None
        matched: dict[str, str] = {}
        for record in records:
            if isinstance(record, Problem):
                yield record
                continue
            if tuple(record.fields) != columns:
                columns = tuple(record.fields)
                matched = self._matcher.match(columns)
                self.columns |= dict.fromkeys(columns)
                self.matched = matched | self.matched
                if missing := self._matcher.missing_picks(self.columns):
                    known = ", ".join(self.columns)
                    raise InvalidInputError(f"It has no column {missing[0]!r}, only: {known}.")
            if "email_text" in matched:
                raw = {name: record.fields[column] for name, column in matched.items()}
                warnings = [Problem(record.where, record.warning)] if record.warning else []
                yield _from_row(raw, matched["email_text"], record.where, warnings)
            else:
                reason = (
                    "No column is recognised as the text. Pick one (on the command line, with "
                    f"--column text=NAME) from: {', '.join(columns[:20])[:400]}."
                )
                yield Problem(record.where, reason)

    def _unwrapped(self, records: Iterator[Record | Problem]) -> Iterator[Record | Problem]:
        """Open up `{"emails": [...]}` and `{"gold": {...}}`."""
        for record in records:
            if isinstance(record, Problem):
                yield record
                continue
            lists = [
                value
                for value in record.fields.values()
                if isinstance(value, list)
                if any(isinstance(item, dict) and self._has_text(item) for item in value)
            ]
            if len(lists) != 1 or self._is_email(record.fields):
                yield Record(record.where, _flattened(record.fields))
                continue
            for number, item in enumerate(lists[0], start=1):
                yield Record(f"item {number}", _flattened(item if isinstance(item, dict) else {}))

    def _has_text(self, fields: Json) -> bool:
        return "email_text" in self._matcher.match(fields)

    def _is_email(self, fields: Json) -> bool:
        """A wrapper may have a "description" of its own, but no sender or subject."""
        matched = self._matcher.match(fields)
        return "email_text" in matched and ("sender" in matched or "subject" in fields)


def _flattened(fields: Json) -> Json:
    flat: Json = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in value.items()}
        else:
            flat[key] = value
    return flat


def _from_message(read: MessageReader, raw: bytes | None, where: str) -> ReadItem | Problem:
    if raw is None:
        return Problem(where, f"It is over the limit of {MAX_MESSAGE_BYTES // MEGABYTE} MB.")
    try:
        fields, warnings = read(raw, where)
    except InvalidInputError as error:
        return Problem(where, str(error))
    return _checked(fields, where, warnings)


def _from_row(
    raw: Json, text_column: str, where: str, warnings: list[Problem]
) -> ReadItem | Problem:
    fields, message_warnings = with_message_read(raw, text_column, where)
    return _checked(fields, where, warnings + message_warnings)


def _checked(raw: Json, where: str, warnings: list[Problem]) -> ReadItem | Problem:
    try:
        email, label_warnings = to_email(raw, where)
    except InvalidInputError as error:
        return Problem(where, str(error))
    return ReadItem(where, _item(email), warnings + label_warnings)


def _item(email: Email) -> Item:
    fields = email.model_dump(mode="json", exclude_defaults=True, exclude={"split"})
    gold = {name: fields.pop(name) for name in _GOLD_FIELDS if name in fields}
    return Item(email.email_id, email.split, fields, gold or None)
