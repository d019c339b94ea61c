"""Copying a whole store: to a backup, from one, or to another kind of database."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from envcore.core.errors import ConflictError
from envcore.store.database import Database
from envcore.store.engines import without_secrets
from envcore.store.tables import metadata

_ROWS_AT_ONCE = 1000


def copy_store(source: Database, target: Database) -> dict[str, int]:
    """All or nothing, as `source` stood at one moment. Returns each table's number of rows."""
    counts = dict.fromkeys(metadata.tables, 0)
    with _snapshot(source) as reading, target.writing() as writing:
        if any(
            writing.scalar(sa.select(sa.exists().select_from(t))) for t in metadata.sorted_tables
        ):
            where = without_secrets(target.engine.url)
            raise ConflictError(f"The store at {where} is not empty. Nothing was changed.")
        for table in metadata.sorted_tables:
            rows = reading.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE))
            for batch in rows.mappings().partitions():
                writing.execute(table.insert(), list(map(dict, batch)))
                counts[table.name] += len(batch)
            if writing.dialect.name == "postgresql" and "number" in table.c and counts[table.name]:
                sequence = sa.func.pg_get_serial_sequence(table.name, "number")
                writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.number))))
    return counts


@contextmanager
def _snapshot(database: Database) -> Iterator[sa.Connection]:
    with database.reading() as connection:
        is_sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql(
            "BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        yield connection
