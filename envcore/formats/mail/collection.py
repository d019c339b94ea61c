"""Importing mail into a collection, previewing that, and exporting it again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from envcore.core.errors import InvalidInputError
from envcore.formats.mail.reader import MailReader, ReadEmail, ReadOptions
from envcore.formats.report import Problem, Report
from envcore.formats.sources import Progress, Source
from envcore.inbox.models import Email, Gold
from envcore.store.collections import Item, collection_name
from envcore.store.store import Store

ENV = "email"

_BATCH_SIZE = 500
_PREVIEWED = 200
_GOLD_FIELDS = set(Gold.model_fields)
_EXPORTED_ALWAYS = ("email_id", "subject", "sender", "email_text")
_CLASHES = {
    "other_content": "Its email_id belongs to a different email in the collection.",
    "other_gold": "It is in the collection with other labels. Import it under a new name.",
}


@dataclass(frozen=True)
class Preview:
    emails: list[Email]
    report: Report
    columns: list[str]
    matched: dict[str, str]


def import_mail(
    store: Store,
    sources: Sequence[Source],
    name: str,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Report:
    """Stores a batch at a time, so memory stays flat and an interrupted import can be repeated."""
    name, report = collection_name(name), Report()
    emails = _emails(MailReader(options or ReadOptions()), sources, report, progress)
    while batch := list(islice(emails, _BATCH_SIZE)):
        results = store.collections.merge(ENV, name, [_item(read.email) for _, read in batch])
        for (source, read), result in zip(batch, results, strict=True):
            if reason := _CLASHES.get(result):
                report.skip(source.name, Problem(read.where, reason, read.email.email_id))
        report.added += results.count("added")
        report.present += results.count("present")
        report.updated += results.count("labelled")
    return report


def preview_mail(sources: Sequence[Source], options: ReadOptions) -> Preview:
    """The first emails as they would be imported. Nothing is stored."""
    reader, report = MailReader(options), Report()
    emails = [read.email for _, read in islice(_emails(reader, sources, report), _PREVIEWED)]
    return Preview(emails, report, list(reader.columns), reader.matched)


def export_mail(store: Store, name: str) -> Iterator[str]:
    for item in store.collections.get(ENV, name):
        yield json.dumps({field: item.get(field, "") for field in _EXPORTED_ALWAYS} | item) + "\n"


def _emails(
    reader: MailReader, sources: Sequence[Source], report: Report, progress: Progress | None = None
) -> Iterator[tuple[Source, ReadEmail]]:
    total, done, shown = sum(source.size for source in sources) or 1, 0, 0.0
    for source in sources:
        emails = problems = 0
        try:
            with source.open() as stream:
                for read in reader.read(source, stream):
                    if isinstance(read, Problem):
                        problems += 1
                        report.skip(source.name, read)
                        continue
                    emails += 1
                    for warning in read.warnings:
                        report.warn(source.name, warning)
                    yield source, read
                    if progress and (share := (done + stream.tell()) / total) >= shown + 0.01:
                        progress(shown := min(share, 1.0))
            if not emails and not problems:
                raise InvalidInputError("It has no rows of mail under a header.")
        except (InvalidInputError, OSError, UnicodeError) as error:
            report.skip(source.name, Problem("", str(error), failure=not source.in_folder))
        done += source.size


def _item(email: Email) -> Item:
    fields = email.model_dump(mode="json", exclude_defaults=True, exclude={"split"})
    gold = {name: fields.pop(name) for name in list(fields) if name in _GOLD_FIELDS}
    return Item(email.email_id, email.split, fields, gold or None)
