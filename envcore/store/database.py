"""Opening the database, and its transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa
from platformdirs import user_data_path
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.core.errors import StoreError, needs_extra
from envcore.store import schema
from envcore.store.prepared import json_text

LOCK_TIMEOUT_SECONDS = 15

_may_wait = ContextVar("may_wait", default=True)


class WouldWaitError(Exception):
    """Nothing was written. It is not a PlaythroughError, as it is never an answer to a user."""


def configured_url() -> str:
    default = user_data_path("playthrough", appauthor=False) / "playthrough.db"
    return os.environ.get("PLAYTHROUGH_DB") or f"sqlite:///{default}"


@contextmanager
def without_waiting() -> Iterator[None]:
    """Where a SQLite store is busy, storing an episode raises WouldWaitError at once."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite has one writer, and a thread that finds it busy would sleep instead of queueing.
        self._writer = threading.Lock()
        self._kept: sa.PoolProxiedConnection | None = None
        with self.reading() as connection:
            current = schema.is_current(connection)
            if self.is_sqlite:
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
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            raise _explained(error) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is committed when the block ends without an error."""
        turn = self._writer if self.is_sqlite else nullcontext()
        with turn, self.reading() as connection, connection.begin():
            yield connection

    @contextmanager
    def cursor(self) -> Iterator[DBAPICursor]:
        """Such a transaction for `Prepared` statements."""
        try:
            with self._kept_connection() if self.is_sqlite else self._pooled_connection() as raw:
                try:
                    yield raw.cursor()
                    raw.commit()
                except BaseException:
                    raw.rollback()
                    raise
        except (self.engine.dialect.loaded_dbapi.Error, sa.exc.SQLAlchemyError) as error:
            is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            raise (
                WouldWaitError if is_busy and not _may_wait.get() else _explained(error)
            ) from error

    def close(self) -> None:
        with self._writer:
            if self._kept:
                self._kept.close()
            self._kept = None
        self.engine.dispose()

    def _pooled_connection(self) -> AbstractContextManager[sa.PoolProxiedConnection]:
        return closing(self.engine.raw_connection())

    @contextmanager
    def _kept_connection(self) -> Iterator[sa.PoolProxiedConnection]:
        """Always the same one, since a write by any other empties its page cache."""
        waits = _may_wait.get()
        if not self._writer.acquire(blocking=waits):
            raise WouldWaitError
        try:
            self._kept = self._kept or self.engine.raw_connection()
            if waits != self._kept.info.get("waits", True):
                self._kept.execute(f"PRAGMA busy_timeout={LOCK_TIMEOUT_SECONDS * 1000 * waits:.0f}")
                self._kept.info["waits"] = waits
            yield self._kept
        finally:
            self._writer.release()

    def insert_if_new(self, table: sa.Table) -> sa.Insert:
        if self.is_sqlite:
            return sqlite.insert(table).on_conflict_do_nothing()
        return postgresql.insert(table).on_conflict_do_nothing()

    def insert_or_update(self, table: sa.Table, keys: list[str], updated: list[str]) -> sa.Insert:
        insert = sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)
        values = {name: insert.excluded[name] for name in updated}
        return insert.on_conflict_do_update(index_elements=keys, set_=values)


def _explained(error: BaseException) -> StoreError:
    if isinstance(error, sa.exc.TimeoutError):
        return StoreError("The store is too busy. Try again.")
    cause = str(getattr(error, "orig", error)).partition("\n")[0]
    return StoreError(f"The store failed: {cause}.")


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
        json_serializer=json_text,
        connect_args={"timeout": LOCK_TIMEOUT_SECONDS, "isolation_level": "IMMEDIATE"},
        max_overflow=-1,
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError("PLAYTHROUGH_DB should name a SQLite or a PostgreSQL database.")
    if not find_spec("psycopg"):
        raise StoreError(needs_extra("That database", "postgresql"))
    waits = {"connect_timeout": 10, "options": f"-c lock_timeout={LOCK_TIMEOUT_SECONDS}s"}
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        json_serializer=json_text,
        connect_args=waits,
        pool_pre_ping=True,
        pool_size=10,
    )


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys=ON")
    # With WAL, a commit then survives a killed process without waiting for the disk.
    connection.execute("PRAGMA synchronous=NORMAL")
