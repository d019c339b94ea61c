"""Importing annotators' labels for a mail collection."""

from collections.abc import Iterator, Sequence
from typing import IO

from envcore.annotation.projects import for_imported_labels
from envcore.annotation.queue import person, record_in
from envcore.core.contract.files import Problem
from envcore.core.data import Json, quoted
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_edits import listed
from envcore.core.labels.label_set import LabelField, LabelSet
from envcore.envs.email.files.collection import ENV
from envcore.envs.email.files.columns import ColumnMatcher, bare
from envcore.envs.email.files.own_labels import label_in
from envcore.envs.email.files.rows import chosen_label, text_of
from envcore.envs.email.models import BUILT_IN_LABELS
from envcore.formats.inputs.records import read_records
from envcore.formats.inputs.report import Record, Report
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, Source
from envcore.formats.inputs.tables import cell_text
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry, Giver
from envcore.store.store import Store

_ANNOTATOR = ("annotator", "annotatorid", "annotatorname", "labeller", "labeler", "rater", "coder")
_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_NOTE = ("note", "notes")


def import_labels(
    store: Store,
    sources: Sequence[Source],
    name: str,
    given_by: Giver = "person",
    encoding: str | None = None,
) -> Report:
    """A later row revises an earlier one by the same annotator. Importing again adds nothing."""
    collection, report = store.collections.get(ENV, name), Report()
    rows = _Rows(collection.keys(), collection.label_set)
    answers: dict[tuple[str, str], Json] = {}
    spellings: dict[str, str] = {}
    for source in sources:
        try:
            # Every row is held until the end, as a later one may revise it.
            source.require_at_most(MAX_DOCUMENT_BYTES)
            with source.open() as stream:
                for row in rows.read(source, stream, encoding):
                    if isinstance(row, Problem):
                        report.skip(source.name, row)
                    else:
                        email_id, annotator, given = row
                        annotator = spellings.setdefault(annotator.casefold(), annotator)
                        answers.setdefault((email_id, annotator), {}).update(given)
            if rows.unread:
                left_out = f"Columns that were left out: {listed(list(rows.unread))}."
                report.warn(source.name, Problem("", left_out))
        except (InvalidInputError, OSError, UnicodeError) as error:
            report.skip(source.name, Problem("", str(error), failure=True))
    if not answers:
        return report
    with label_log.writing(store.database, for_imported_labels(store, name)) as writer:
        standing = {
            (item.key, annotator.casefold()): {
                **label.answers,
                "note": label.note,
                "ambiguous": label.ambiguous,
            }
            for item in writer.with_labels()
            for annotator, label in item.labels.items()
        }
        entries = []
        for (email_id, annotator), given in answers.items():
            before = standing.get((email_id, annotator.casefold()))
            if before is not None and given.items() <= before.items():
                report.present += 1
                continue
            report.added += before is None
            report.updated += before is not None
            said = (before or {}) | given
            ambiguous, note = said.pop("ambiguous", False), said.pop("note", "")
            entry = Entry("label", annotator, said, ambiguous, note, given_by=given_by)
            entries.append((email_id, entry))
        record_in(writer, entries, imported=True)
    return report


class _Rows:
    def __init__(self, known: set[str], own: LabelSet | None) -> None:
        self._known, self._own, self._labels = known, own, own or BUILT_IN_LABELS
        self._columns = ColumnMatcher({}, label_set=own)
        self.unread: dict[str, None] = {}
        """The last file's columns that have values, and are no part of a label or an email."""

    def read(
        self, source: Source, stream: IO[bytes], encoding: str | None
    ) -> Iterator[tuple[str, str, Json] | Problem]:
        is_empty, self.unread = True, {}
        for record in read_records(source, stream, self._recognises, encoding):
            is_empty = False
            try:
                yield record if isinstance(record, Problem) else self._row(record)
            except InvalidInputError as error:
                yield Problem(record.where, str(error), failure=True)
        if is_empty:
            raise InvalidInputError("It has no rows to import.")

    def _recognises(self, cell: str) -> bool:
        return self._columns.recognises(cell) or bare(cell[:200]) in _ANNOTATOR

    def _cells(self, record: Record) -> Json:
        matched = self._columns.match(record.fields)
        rest = {
            column: cell for column, cell in record.fields.items() if column not in matched.values()
        }
        names = {bare(column): cell for column, cell in rest.items()}
        self.unread |= {
            column: None
            for column, cell in rest.items()
            if cell_text(cell).strip() and bare(column) not in (*_ANNOTATOR, *_NOTE, "ambiguous")
        }
        return {field: record.fields[column] for field, column in matched.items()} | {
            "annotator": next((names[name] for name in _ANNOTATOR if name in names), None),
            "note": next((names[name] for name in _NOTE if name in names), None),
            "ambiguous": names.get("ambiguous"),
        }

    def _row(self, record: Record) -> tuple[str, str, Json] | Problem:
        raw = self._cells(record)
        email_id, annotator = (
            " ".join(text_of(raw, field).split()) for field in ("email_id", "annotator")
        )
        if not email_id or not annotator:
            raise InvalidInputError("A row needs an email_id and an annotator.")
        if record.warning:
            raise InvalidInputError(record.warning)
        if email_id not in self._known:
            reason = "No email in the collection has its id."
            return Problem(record.where, reason, quoted(email_id), failure=True)
        given: Json = {}
        for field in self._labels.fields:
            if (label := self._label(raw, field)) in field.names:
                given[field.name] = label
            elif label:
                reason = f"The {field.name} is not {field.in_words()}."
                return Problem(record.where, reason, quoted(raw[field.name]), failure=True)
        if flag := text_of(raw, "ambiguous").strip().lower():
            if flag not in _FLAGS:
                reason = "Ambiguous is neither true nor false."
                return Problem(record.where, reason, quoted(flag), failure=True)
            given["ambiguous"] = _FLAGS[flag]
        if not any(given.values()):
            return Problem(record.where, f"It has none of {', '.join(self._labels.names)}.")
        if note := text_of(raw, "note").strip():
            given["note"] = note
        return email_id, person(annotator), given

    def _label(self, raw: Json, field: LabelField) -> str | None:
        if self._own:
            return label_in(raw.get(field.name), field.name, self._own)
        return chosen_label(raw, field.name)
