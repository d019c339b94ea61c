"""Importing mail into a collection, previewing that, and exporting it again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

from envcore.annotation import label_sets
from envcore.core.contract.files import Item, Problem, ReadItem
from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_edits import listed, updated_by
from envcore.core.labels.label_set import LabelSet
from envcore.core.scenario import SPLITS
from envcore.envs.email.files.columns import bare, missing, no_column
from envcore.envs.email.files.own_labels import FoundValues, label_set_in
from envcore.envs.email.files.reader import MailReader, ReadOptions
from envcore.envs.email.files.rows import id_in_split
from envcore.envs.email.files.table_columns import TableColumns
from envcore.formats.inputs.importing import BATCH_SIZE, PREVIEWED, import_items, read_items
from envcore.formats.inputs.report import Report
from envcore.formats.inputs.sources import Progress, Source
from envcore.store.collections import StoredCollection, collection_name
from envcore.store.store import Store

ENV = "email"

Options = ReadOptions | Sequence[ReadOptions]
"""For all the files, or for each."""

_EXPORTED_ALWAYS = ("email_id", "subject", "sender", "email_text")
_IN_TWO_SPLITS = "Another split has the same text, which flatters a model that learns from it."


@dataclass(frozen=True)
class Preview:
    emails: list[Item]
    report: Report
    tables: list[TableColumns]


class _Files:
    """The files of one import, each with its reader."""

    def __init__(
        self,
        sources: Sequence[Source],
        options: Options,
        label_set: LabelSet | None,
        *,
        tables_only: bool = False,
    ) -> None:
        each = [options] if isinstance(options, ReadOptions) else options
        self.readers = [MailReader(one, label_set, tables_only=tables_only) for one in each]
        repeats = len(sources) if isinstance(options, ReadOptions) else 1
        self._reader_of = dict(zip(sources, self.readers * repeats, strict=True))

    def read(self, source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        return self._reader_of[source].read(source, stream)

    @property
    def tables(self) -> list[TableColumns]:
        return [table for reader in self.readers for table in reader.tables]

    @property
    def label_columns(self) -> dict[str, str]:
        picks = (pick for reader in self.readers for pick in reader.label_picks.items())
        return {field: column for field, column in picks if column}

    def warn_of_unread_columns(self, report: Report) -> None:
        for table in self.tables:
            for warning in table.warnings():
                report.warn(table.source.name, warning)


def import_mail(
    store: Store,
    sources: Sequence[Source],
    name: str,
    options: Options | None = None,
    progress: Progress | None = None,
    label_file: Source | None = None,
) -> Report:
    """What is wrong with the collection's own labels is raised before anything is stored."""
    options, name = options or ReadOptions(), collection_name(name)
    collection = store.collections.find(ENV, name)
    before = label_set = collection.label_set if collection else None
    given = label_set_in(label_file) if label_file else None
    if given:
        label_set = updated_by(before, given)
    files = _Files(sources, options, label_set)
    if label_set or files.label_columns:
        _require_fitting(files.label_columns, label_set, label_file)
        found = _values_in(
            sources, _Files(sources, options, label_set, tables_only=True), collection
        )
        if not any(read_items(sources, files.read, nothing_read := Report())):
            return nothing_read
        if label_set and label_file:
            found.require_all_in(label_set, label_file.name)
        label_set = label_sets.replace(
            store,
            name,
            lambda old: found.added_to(
                updated_by(old, given) if given else old, files.label_columns
            ),
        )
        files = _Files(sources, options, label_set)
    known = collection.keys() if collection else set()

    def read(source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        return (_warned_if_in_two_splits(read, known) for read in files.read(source, stream))

    report = import_items(store, ENV, name, sources, read, progress, may_lack_columns=True)
    files.warn_of_unread_columns(report)
    report.label_set = label_set
    if before and label_set and not given:
        _warn_of_new_values(report, before, label_set, name)
    return report


def preview_mail(
    sources: Sequence[Source],
    options: Options,
    label_set: LabelSet | None = None,
    *,
    tables_only: bool = False,
) -> Preview:
    """The first emails as they would be imported. Nothing is stored."""
    files, report = _Files(sources, options, label_set, tables_only=tables_only), Report()
    emails = [read.item for _, read in islice(read_items(sources, files.read, report), PREVIEWED)]
    files.warn_of_unread_columns(report)
    return Preview(emails, report, files.tables)


def export_mail(store: Store, name: str) -> Iterator[str]:
    for item in store.collections.get(ENV, name).with_all_gold():
        yield json.dumps({field: item.get(field, "") for field in _EXPORTED_ALWAYS} | item) + "\n"


def _require_fitting(
    columns: dict[str, str], label_set: LabelSet | None, label_file: Source | None
) -> None:
    """A slip in a field's name should not make a second field."""
    if label_set is None:
        return
    for name, column in columns.items():
        if label_set.find(name):
            continue
        if label_file:
            known = ", ".join(label_set.names)
            raise InvalidInputError(f"{label_file.name} has no field {name}, only: {known}.")
        for field in label_set.fields:
            if field.name not in columns and bare(column) == bare(field.column or field.name):
                raise InvalidInputError(
                    f"The collection reads the column {quoted(column)} as {field.name}, not as "
                    f"{name}. Name the field {field.name}, or use another collection."
                )


def _values_in(
    sources: Sequence[Source], files: _Files, collection: StoredCollection | None
) -> FoundValues:
    found, rows = FoundValues(), read_items(sources, files.read, Report())
    while batch := list(islice(rows, BATCH_SIZE)):
        left_out = collection.clashes([read.item for _, read in batch]) if collection else ()
        for source, read in batch:
            if read.item.key not in left_out:
                found.note(read.item, f"{source.name}, {read.where}")
    for reader in files.readers:
        _require_label_columns(reader)
    return found


def _require_label_columns(reader: MailReader) -> None:
    """Each named table needs them. In a folder or an archive, one that has them is enough."""
    for table in reader.tables:
        columns = reader.columns if table.source.in_folder else table.names
        absent = missing(reader.label_picks, columns) if table.holds_mail else []
        if refusal := table.refusal or (absent and no_column(absent[0], table.names)):
            raise InvalidInputError(f"{table.source.name}: {refusal}")
    if not reader.tables and (absent := missing(reader.label_picks, ())):
        raise InvalidInputError(
            f"None of the files is a table, so none has a column {absent[0]!r}."
        )


def _warned_if_in_two_splits(read: ReadItem | Problem, known: set[str]) -> ReadItem | Problem:
    if isinstance(read, Problem) or not known:
        return read
    key = read.item.key
    derived = key.removesuffix(f"-{read.item.split}")
    if known.isdisjoint({id_in_split(derived, split) for split in SPLITS} - {key}):
        return read
    return replace(read, warnings=[*read.warnings, Problem(read.where, _IN_TWO_SPLITS)])


def _warn_of_new_values(report: Report, before: LabelSet, after: LabelSet, name: str) -> None:
    """A misspelt label makes a new value too."""
    for field in before.fields:
        if new := [value for value in after.field(field.name).names if not field.find(value)]:
            report.warn(name, Problem("", f"{field.name} has new values: {listed(new)}."))
