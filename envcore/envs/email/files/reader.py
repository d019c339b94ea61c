"""Emails from a file of any supported kind."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

from envcore.core.contract.files import Problem, ReadItem
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import LabelSet
from envcore.core.scenario import Split
from envcore.envs.email.files.columns import ColumnMatcher, Picks, no_column
from envcore.envs.email.files.eml import MAX_MESSAGE_BYTES
from envcore.envs.email.files.kinds import MessageReader, as_table, is_mbox, single_message_reader
from envcore.envs.email.files.mbox import read_mbox_message, split_mbox
from envcore.envs.email.files.rows import RowReader, to_item
from envcore.envs.email.files.table_columns import TableColumns
from envcore.formats.inputs.archives import read_unpacked
from envcore.formats.inputs.records import JSON, SUFFIXES, read_records
from envcore.formats.inputs.report import Record
from envcore.formats.inputs.sources import MEGABYTE, Source


@dataclass(frozen=True)
class ReadOptions:
    columns: Picks = field(default_factory=dict)
    encoding: str | None = None
    """Of CSV and JSON files. Messages declare their own."""
    labels: Picks = field(default_factory=dict)
    """The columns of the collection's own fields."""
    split: Split | None = None


class MailReader:
    """Reads files one after another, and remembers the tables that it met."""

    def __init__(
        self, options: ReadOptions, label_set: LabelSet | None = None, *, tables_only: bool = False
    ) -> None:
        self._options, self._label_set, self._tables_only = options, label_set, tables_only
        self._matcher = ColumnMatcher(options.columns, options.labels, label_set)
        self.label_picks = self._matcher.label_picks
        self.tables: list[TableColumns] = []
        self.columns: dict[str, None] = {}

    def read(self, source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        """What is wrong with one message is yielded; what is wrong with the file is raised."""
        return read_unpacked(source, stream, self._from_file)

    def _from_file(self, source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        start = stream.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
        stream.seek(0)
        if not start:
            raise InvalidInputError("The file is empty.")
        read_one = single_message_reader(source, start)
        if source.suffix in SUFFIXES:
            yield from self._from_table(source, stream, TableColumns(source))
        elif not (read_one or is_mbox(source, start)):
            yield from self._from_table(as_table(source, start), stream, TableColumns(source))
        elif self._tables_only:
            return
        elif read_one:
            source.require_at_most(MAX_MESSAGE_BYTES)
            yield self._from_message(read_one, stream.read(), "")
        else:
            for number, raw in enumerate(split_mbox(stream), start=1):
                yield self._from_message(read_mbox_message, raw, f"message {number}")

    def _from_message(
        self, read: MessageReader, raw: bytes | None, where: str
    ) -> ReadItem | Problem:
        if raw is None:
            return Problem(where, f"It is over the limit of {MAX_MESSAGE_BYTES // MEGABYTE} MB.")
        try:
            fields, warnings = read(raw, where)
            return to_item(fields, where, self._options.split, warnings)
        except InvalidInputError as error:
            return Problem(where, str(error))

    def _from_table(
        self, source: Source, stream: IO[bytes], table: TableColumns
    ) -> Iterator[ReadItem | Problem]:
        self.tables.append(table)
        records = read_records(source, stream, self._matcher.recognises, self._options.encoding)
        rows = RowReader(self._matcher, self._label_set, self._options.split)
        columns: tuple[str, ...] | None = None
        matched: dict[str, str] = {}
        for record in self._unwrapped(records) if source.suffix in JSON else records:
            if isinstance(record, Problem):
                yield record
                continue
            if tuple(record.fields) != columns:
                is_first, columns = columns is None, tuple(record.fields)
                matched = self._matcher.match(columns)
                table.names |= (names := dict.fromkeys(columns))
                table.matched = matched | table.matched
                self.columns |= names
                # The columns only grow in number, so picks that were found once stay found.
                if is_first and (missing := self._matcher.missing_picks(self.columns)):
                    table.refusal = no_column(missing[0], self.columns)
                    raise InvalidInputError(table.refusal)
            table.note(record.fields, matched)
            if "email_text" in matched:
                yield rows.read(record, matched)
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
