"""Importing annotators' labels for a mail collection."""

from collections.abc import Iterator, Sequence
from typing import IO

from envcore.core.data import Json, quoted
from envcore.core.errors import InvalidInputError
from envcore.core.files import Problem
from envcore.formats.mail.collection import ENV
from envcore.formats.mail.columns import ColumnMatcher, bare
from envcore.formats.mail.rows import chosen_label, text_of
from envcore.formats.records import read_records
from envcore.formats.report import Record, Report
from envcore.formats.sources import Source
from envcore.inbox.models import LABELS
from envcore.labels.projects import for_imported_labels
from envcore.labels.queue import person, record_in
from envcore.store import ledger
from envcore.store.cases import Entry, Giver
from envcore.store.store import Store

_ANNOTATOR = ("annotator", "annotatorid", "annotatorname", "labeller", "labeler", "rater", "coder")
_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)
_COLUMNS = ColumnMatcher({})


def import_labels(
    store: Store,
    sources: Sequence[Source],
    name: str,
    given_by: Giver = "person",
    encoding: str | None = None,
) -> Report:
    """A later row revises an earlier one by the same annotator. Importing again adds nothing."""
    collection, report = store.collections.get(ENV, name), Report()
    known = collection.keys()
    answers: dict[tuple[str, str], Json] = {}
    spellings: dict[str, str] = {}
    for source in sources:
        try:
            with source.open() as stream:
                for row in _rows(source, stream, encoding, known):
                    if isinstance(row, Problem):
                        report.skip(source.name, row)
                    else:
                        email_id, annotator, given = row
                        annotator = spellings.setdefault(annotator.casefold(), annotator)
                        answers.setdefault((email_id, annotator), {}).update(given)
        except (InvalidInputError, OSError, UnicodeError) as error:
            report.skip(source.name, Problem("", str(error), failure=True))
    if not answers:
        return report
    with ledger.writing(store.database, for_imported_labels(store, name)) as book:
        standing = {
            (case.key, annotator.casefold()): {
                **label.answers,
                "note": label.note,
                "ambiguous": label.ambiguous,
            }
            for case in book.with_labels()
            for annotator, label in case.labels.items()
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
        record_in(book, entries, imported=True)
    return report


def _rows(
    source: Source, stream: IO[bytes], encoding: str | None, known: set[str]
) -> Iterator[tuple[str, str, Json] | Problem]:
    def recognises(cell: str) -> bool:
        return _COLUMNS.recognises(cell) or bare(cell[:200]) in _ANNOTATOR

    is_empty = True
    for record in read_records(source, stream, recognises, encoding):
        is_empty = False
        try:
            yield record if isinstance(record, Problem) else _row(record, known)
        except InvalidInputError as error:
            yield Problem(record.where, str(error), failure=True)
    if is_empty:
        raise InvalidInputError("It has no rows to import.")


def _row(record: Record, known: set[str]) -> tuple[str, str, Json] | Problem:
    raw = {field: record.fields[column] for field, column in _COLUMNS.match(record.fields).items()}
    names = {bare(column): value for column, value in record.fields.items()}
    raw["annotator"] = next((names[name] for name in _ANNOTATOR if name in names), None)
    email_id, annotator = (
        " ".join(text_of(raw, field).split()) for field in ("email_id", "annotator")
    )
    if not email_id or not annotator:
        raise InvalidInputError("A row needs an email_id and an annotator.")
    if record.warning:
        raise InvalidInputError(record.warning)
    if email_id not in known:
        return Problem(
            record.where, "No email in the collection has its id.", quoted(email_id), failure=True
        )
    given: Json = {}
    for field, choices in LABELS.items():
        if (label := chosen_label(raw, field)) in choices:
            given[field] = label
        elif label:
            reason = f"The {field} is not one of {', '.join(choices)}."
            return Problem(record.where, reason, quoted(raw[field]), failure=True)
    raw |= {"ambiguous": names.get("ambiguous"), "note": names.get("note", names.get("notes"))}
    if flag := text_of(raw, "ambiguous").strip().lower():
        if flag not in _FLAGS:
            reason = "Ambiguous is neither true nor false."
            return Problem(record.where, reason, quoted(flag), failure=True)
        given["ambiguous"] = _FLAGS[flag]
    if not given.keys() & LABELS.keys() and not given.get("ambiguous"):
        return Problem(record.where, f"It has none of {', '.join(LABELS)}.")
    if note := text_of(raw, "note").strip():
        given["note"] = note
    return email_id, person(annotator), given
