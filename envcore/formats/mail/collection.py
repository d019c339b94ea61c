"""Importing mail into a collection, previewing that, and exporting it again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from envcore.core.files import Item
from envcore.formats.importing import PREVIEWED, import_items, read_items
from envcore.formats.mail.reader import MailReader, ReadOptions
from envcore.formats.report import Report
from envcore.formats.sources import Progress, Source
from envcore.store.store import Store

ENV = "email"

_EXPORTED_ALWAYS = ("email_id", "subject", "sender", "email_text")


@dataclass(frozen=True)
class Preview:
    emails: list[Item]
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
    reader = MailReader(options or ReadOptions())
    return import_items(store, ENV, name, sources, reader.read, progress)


def preview_mail(sources: Sequence[Source], options: ReadOptions) -> Preview:
    """The first emails as they would be imported. Nothing is stored."""
    reader, report = MailReader(options), Report()
    emails = [read.item for _, read in islice(read_items(sources, reader.read, report), PREVIEWED)]
    return Preview(emails, report, list(reader.columns), reader.matched)


def export_mail(store: Store, name: str) -> Iterator[str]:
    for item in store.collections.get(ENV, name).with_all_gold():
        yield json.dumps({field: item.get(field, "") for field in _EXPORTED_ALWAYS} | item) + "\n"
