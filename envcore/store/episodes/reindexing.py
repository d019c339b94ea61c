"""Working out the index again from the stored episodes."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from envcore import registry
from envcore.core.contract.reading import RECORDED
from envcore.core.episode import LABELLING, now
from envcore.core.errors import NotFoundError, PlaythroughError
from envcore.store.database import Database
from envcore.store.episodes.index_writer import INDEX_TABLES, IndexWriter
from envcore.store.episodes.indexing import Index, index_of
from envcore.store.episodes.reader import read_episode
from envcore.store.progress import Progress
from envcore.store.tables import episodes, results

_log = logging.getLogger(__name__)
_AT_ONCE = 100
_IS_INDEXED = sa.exists().where(results.c.episode == episodes.c.number)
_STATE = episodes.c["number", "id", "status", "step_count", "scenario_hash"]
_ENDED = (
    sa.select(*_STATE, episodes.c.env, _IS_INDEXED.label("is_indexed"))
    .where(episodes.c.status != "open", episodes.c.channel != LABELLING)
    .order_by(episodes.c.number)
)

Row = sa.Row[*tuple[Any, ...]]


@dataclass
class Reindexed:
    count: int = 0
    not_installed: Counter[str] = field(default_factory=Counter)
    """By environment, how many were left as they were, since only it knows their failure kinds."""
    failed: dict[str, str] = field(default_factory=dict)
    """Why, by episode id. These too were left as they were."""


def reindex(database: Database) -> Reindexed:
    """A few episodes to a transaction, so that a server can keep running."""
    report, writer = Reindexed(), IndexWriter(database.engine.dialect)
    with database.reading() as connection:
        numbers = connection.scalars(_ENDED).all()
    for some in _in_batches(numbers):
        with database.reading() as connection:
            indexes = dict(_indexes(connection, some, report))
        with database.writing() as connection:
            # This write comes first, since it is what locks the episodes that are compared.
            named = episodes.c.number.in_([row.number for row in indexes])
            locked = episodes.update().where(named).values(status=episodes.c.status)
            states = set(map(tuple, connection.execute(locked.returning(*_STATE))))
            # Whoever has changed an episode in the meantime has also indexed it.
            unchanged = {row: its for row, its in indexes.items() if row[: len(_STATE)] in states}
            _replace(connection, writer, unchanged)
            renewed = results.c.episode.in_([row.number for row in unchanged])
            connection.execute(results.update().where(renewed).values(reindexed_at=now()))
        report.count += len(unchanged)
    return report


def index_missing(connection: sa.Connection) -> None:
    """For episodes that ended under an earlier schema, or whose index a migration has dropped."""
    report, writer = Reindexed(), IndexWriter(connection.dialect)
    for some in _in_batches(connection.scalars(_ENDED.where(~_IS_INDEXED)).all()):
        _replace(connection, writer, dict(_indexes(connection, some, report)))
    if report.failed:
        _log.warning(
            "Episodes that could not be indexed, and so are not in Runs: %d. "
            "`playthrough store reindex` says why.",
            len(report.failed),
        )


def _in_batches(numbers: Sequence[int]) -> Iterator[Sequence[int]]:
    progress = Progress("Indexing episodes", len(numbers))
    for start in range(0, len(numbers), _AT_ONCE):
        yield (some := numbers[start : start + _AT_ONCE])
        progress.advance(len(some))


def _indexes(
    connection: sa.Connection, numbers: Sequence[int], report: Reindexed
) -> Iterator[tuple[Row, Index]]:
    for row in connection.execute(_ENDED.where(episodes.c.number.in_(numbers))).all():
        if row.is_indexed and row.env != RECORDED and not registry.is_playable(row.env):
            report.not_installed[row.env] += 1
            continue
        try:
            if index := index_of(read_episode(connection, row.id)):
                yield row, index
        except NotFoundError:
            continue
        except PlaythroughError as error:
            report.failed[row.id] = str(error)


def _replace(connection: sa.Connection, writer: IndexWriter, indexes: dict[Row, Index]) -> None:
    for table in INDEX_TABLES:
        connection.execute(table.delete().where(table.c.episode.in_([r.number for r in indexes])))
    cursor = connection.connection.cursor()
    for row, index in indexes.items():
        writer.write(cursor, index, row.number, row.scenario_hash)
