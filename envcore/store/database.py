"""Opening the database, and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa
from platformdirs import user_data_path
from pydantic_core import to_json
from sqlalchemy.dialects import postgresql, sqlite

from envcore.core.errors import StoreError
from envcore.store import schema

LOCK_TIMEOUT_SECONDS = 15


def configured_url() -> str:
    default = user_data_path("playthrough", appauthor=False) / "playthrough.db"
    return os.environ.get("PLAYTHROUGH_DB") or f"sqlite:///{default}"


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite has one writer, and a thread that finds it busy would sleep instead of queueing.
        self._writer: AbstractContextManager[object] = (
            threading.Lock() if self._is_sqlite else nullcontext()
        )
        with self.reading() as connection:
            current = schema.is_current(connection)
            if self._is_sqlite:
                # Refused only while another process holds the file, which then switches it.
                with suppress(sa.exc.OperationalError):
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        self.was_upgraded = not current
        if not current:
            with self.writing() as connection:
                schema.upgrade(connection)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).splitlines()[0]
            raise StoreError(f"The store failed: {cause}.") from error
        except sa.exc.TimeoutError as error:
            raise StoreError("The store is too busy. Try again.") from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is committed when the block ends without an error."""
        with self._writer, self.reading() as connection, connection.begin():
            yield connection

    def insert_if_new(self, table: sa.Table) -> sa.Insert:
        if self._is_sqlite:
            return sqlite.insert(table).on_conflict_do_nothing()
        return postgresql.insert(table).on_conflict_do_nothing()

    def insert_or_update(self, table: sa.Table, keys: list[str], updated: list[str]) -> sa.Insert:
        insert = sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)
        values = {name: insert.excluded[name] for name in updated}
        return insert.on_conflict_do_update(index_elements=keys, set_=values)


def _engine(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
        if url.get_backend_name() != "sqlite":
            return _postgresql_engine(url)
        if url.database in (None, "", ":memory:"):
            raise StoreError("PLAYTHROUGH_DB must name a file: an in-memory store keeps nothing.")
        path = Path(url.database or "").expanduser().absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
    except (sa.exc.ArgumentError, ImportError, ValueError) as error:
        raise StoreError(
            f"PLAYTHROUGH_DB should be a URL such as sqlite:///play.db ({error})."
        ) from error
    except OSError as error:
        raise StoreError(f"The store's folder cannot be made: {error}.") from error
    engine = sa.create_engine(
        url.set(database=str(path)),
        json_serializer=_json_text,
        connect_args={"timeout": LOCK_TIMEOUT_SECONDS, "isolation_level": "IMMEDIATE"},
        max_overflow=-1,
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError("PLAYTHROUGH_DB should name a SQLite or a PostgreSQL database.")
    if not find_spec("psycopg"):
        raise StoreError('PostgreSQL needs an extra. In the clone: pip install ".[postgresql]"')
    waits = {"connect_timeout": 10, "options": f"-c lock_timeout={LOCK_TIMEOUT_SECONDS}s"}
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        json_serializer=_json_text,
        connect_args=waits,
        pool_pre_ping=True,
        pool_size=10,
    )


def _json_text(value: object) -> str:
    """Several times quicker than the standard library, and it takes our models as they are."""
    return to_json(value).decode()


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys=ON")
    # With WAL, a commit then survives a killed process without waiting for the disk.
    connection.execute("PRAGMA synchronous=NORMAL")
