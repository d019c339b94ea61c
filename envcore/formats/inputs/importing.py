"""From files to a collection, whatever its items are."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import IO

from envcore.core.contract.files import FileFormat, Item, Problem, ReadItem
from envcore.core.contract.task_file import holds_tasks
from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.formats.inputs.report import Report
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, Progress, Source, as_text
from envcore.store.collections import Merge, StoredCollection, collection_name
from envcore.store.store import Store

Reader = Callable[[Source, IO[bytes]], Iterator[ReadItem | Problem]]
"""Yields what is wrong with one item, and raises what is wrong with the whole file."""

PREVIEWED = 200
NOTHING_TO_IMPORT = "It has no rows or items to import."
BATCH_SIZE = 500
_CLASHES = {
    "other_content": (
        "Its id belongs to something different in the collection. "
        "Import it under another name, or without its id column."
    ),
    "other_gold": "It is in the collection with other labels. Import it under another name.",
}
_EDITED = (
    "It differs from the copy in the collection, which was kept. To get the edits in, import the "
    "file under another name, or first delete the collection in the Library."
)
_OTHER_SPLIT = "It is already in another split of the collection, and stays there."


def import_items(
    store: Store,
    env: str,
    name: str,
    sources: Sequence[Source],
    reader: Reader,
    progress: Progress | None = None,
    *,
    may_lack_columns: bool = False,
) -> Report:
    """Stores a batch at a time, so memory stays flat and an interrupted import can be repeated.

    Unless the files `may_lack_columns`, a field that an item no longer has is an edit too.
    """
    name, report = collection_name(name), Report()
    if (existing := store.collections.find(env, name)) and holds_tasks(existing):
        raise InvalidInputError(f"The collection {quoted(name)} holds tasks. Choose another name.")
    clashes = _CLASHES if may_lack_columns else _CLASHES | {"other_content": _EDITED}
    items = read_items(sources, reader, report, progress)
    while batch := list(islice(items, BATCH_SIZE)):
        given = [read.item for _, read in batch]
        results = store.collections.merge(env, name, given)
        if not may_lack_columns and "present" in results:
            results = _compared_whole(store.collections.get(env, name), given, results)
        for (source, read), result in zip(batch, results, strict=True):
            if reason := clashes.get(result):
                report.skip(source.name, Problem(read.where, reason, read.item.key, failure=True))
            elif result == "other_split":
                report.warn(source.name, Problem(read.where, _OTHER_SPLIT, read.item.key))
        report.added += results.count("added")
        report.present += results.count("present") + results.count("other_split")
        report.updated += results.count("labelled")
    return report


def _compared_whole(
    collection: StoredCollection, given: Sequence[Item], results: Sequence[Merge]
) -> list[Merge]:
    stored = collection.some([item.key for item in given])
    return [
        result if stored[item.key].content == item.content else "other_content"
        for item, result in zip(given, results, strict=True)
    ]


def read_items(
    sources: Sequence[Source], reader: Reader, report: Report, progress: Progress | None = None
) -> Iterator[tuple[Source, ReadItem]]:
    total, done, shown = sum(source.size for source in sources) or 1, 0, 0.0
    for source in sources:
        is_empty = True
        try:
            with source.open() as stream:
                for read in reader(source, stream):
                    is_empty = False
                    if isinstance(read, Problem):
                        report.skip(source.name, read)
                        continue
                    for warning in read.warnings:
                        report.warn(source.name, warning)
                    yield source, read
                    if progress and (share := (done + stream.tell()) / total) >= shown + 0.01:
                        progress(shown := min(share, 1.0))
            if is_empty:
                raise InvalidInputError(NOTHING_TO_IMPORT)
        except (InvalidInputError, OSError, UnicodeError) as error:
            report.skip(source.name, Problem("", str(error), failure=not source.in_folder))
        done += source.size


def reader_for(file_format: FileFormat, encoding: str | None = None) -> Reader:
    def read(source: Source, stream: IO[bytes]) -> Iterator[ReadItem | Problem]:
        source.require_at_most(MAX_DOCUMENT_BYTES)
        with as_text(stream, encoding) as text:
            yield from file_format.read(text.read())

    return read
