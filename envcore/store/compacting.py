"""Giving back the disk that deleted rows took."""

from pathlib import Path

import sqlalchemy as sa

from envcore.core.errors import StoreBusyError
from envcore.store import tables
from envcore.store.database import Database
from envcore.store.episodes.index_writer import INDEX_TABLES

_OF_EPISODES = (tables.step_blocks, *INDEX_TABLES, tables.documents, tables.episodes, tables.tags)


def size_in_bytes(database: Database) -> int:
    if database.is_sqlite:
        files = (Path(f"{database.engine.url.database}{ending}") for ending in ("", "-wal"))
        return sum(file.stat().st_size for file in files if file.exists())
    with database.reading() as connection:
        size = sa.func.pg_database_size(sa.func.current_database())
        return int(connection.execute(sa.select(size)).scalar_one())


def compact(database: Database) -> None:
    """Writes what is left again, so it needs that much free disk. Writers wait meanwhile."""
    with database.alone() as connection:
        # Neither database does this inside a transaction.
        connection.commit()
        if not database.is_sqlite:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            for table in _OF_EPISODES:
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {table.name}")
            return
        connection.exec_driver_sql("VACUUM")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise StoreBusyError(
                "Another process is in a long read of the store, so its file could not shrink. "
                "Run `playthrough store compact` later."
            )
