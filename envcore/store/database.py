"""Opening the database, and its transactions."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.core.data import Json
from envcore.core.errors import StoreError
from envcore.store import schema, waiting
from envcore.store.checkpoints import Checkpoints
from envcore.store.engines import POSTGRESQL_WRITERS, engine_for
from envcore.store.prepared import Prepared
from envcore.store.shared_commits import Statements, write_with_others
from envcore.store.waiting import Deadline, deadline

Connected = TypeVar("Connected")

_log = logging.getLogger(__name__)
# PostgreSQL's codes for a lock and a statement that ran out of time.
_TIMED_OUT = ("55P03", "57014")


class Database:
    def __init__(self, url: str, after_upgrade: Callable[[sa.Connection], object]) -> None:
        """`after_upgrade` runs in the transaction of a migration."""
        self.engine = engine_for(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._errors = (self.engine.dialect.loaded_dbapi.Error, sa.exc.SQLAlchemyError)
        # SQLite has one writer, and a thread that finds it busy would sleep instead of queueing.
        self._writers: waiting.Lock = (
            threading.Lock() if self.is_sqlite else threading.Semaphore(POSTGRESQL_WRITERS)
        )
        self._kept: tuple[sa.PoolProxiedConnection, DBAPICursor] | None = None
        self._kept_waits_ms = -1
        self._checkpoints = Checkpoints(self.engine.url.database or "", self._writers)
        with self.reading() as connection:
            is_current = schema.is_current(connection)
            if self.is_sqlite:
                # Refused only while another process holds the file, which then switches it.
                with suppress(sa.exc.OperationalError):
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        if not is_current:
            self._upgrade(after_upgrade)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        limit = deadline()
        try:
            with self._connect(limit) as connection:
                if not self.is_sqlite:
                    connection.exec_driver_sql(_lock_timeout(limit))
                yield connection
        except sa.exc.DBAPIError as error:
            raise _explained(error, limit) from error

    def first_row(self, query: Prepared, values: Json) -> Sequence[Any] | None:
        """As the driver gives it, for the little that is read at every step."""
        limit = deadline()
        try:
            with closing(_when_free(self.engine.raw_connection, limit)) as raw:
                cursor = raw.cursor()
                if not self.is_sqlite:
                    cursor.execute(_lock_timeout(limit))
                query.run(cursor, values)
                return next(iter(cursor.fetchall()), None)
        except self._errors as error:
            raise _explained(error, limit) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is committed when the block ends without an error."""
        with self.alone() as connection:
            yield connection
            connection.commit()

    @contextmanager
    def alone(self) -> Iterator[sa.Connection]:
        """A writer's turn and its connection, on which the caller commits."""
        limit = deadline()
        limit.acquire(self._writers)
        began = time.monotonic()
        try:
            with self._connect(limit) as connection, self._limited(connection, limit):
                yield connection
        except sa.exc.DBAPIError as error:
            raise _explained(error, limit) from error
        finally:
            self._writers.release()
            limit.waited_since(began)

    def write(self, statements: Statements) -> None:
        """Commit `Prepared` statements, which are all brief."""
        if write_with_others(statements):
            return
        limit = deadline()
        limit.acquire(self._writers)
        began = time.monotonic()
        try:
            (self._write_to_sqlite if self.is_sqlite else self._write_to_pool)(statements, limit)
        except self._errors as error:
            raise _explained(error, limit) from error
        finally:
            self._writers.release()
            limit.waited_since(began)

    def close(self) -> None:
        self._checkpoints.wait()
        self._writers.acquire()
        if self._kept:
            for part in reversed(self._kept):
                part.close()
        self._kept, self._kept_waits_ms = None, -1
        self._writers.release()
        self.engine.dispose()

    def insert_if_new(self, table: sa.Table) -> sa.Insert:
        return insert_if_new(table, self.engine.dialect)

    def insert_or_update(self, table: sa.Table, keys: list[str], updated: list[str]) -> sa.Insert:
        insert = sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)
        values = {name: insert.excluded[name] for name in updated}
        return insert.on_conflict_do_update(index_elements=keys, set_=values)

    def _upgrade(self, after_upgrade: Callable[[sa.Connection], object]) -> None:
        """Waits for as long as it takes, since another process may be migrating a large store."""
        while True:
            try:
                with self.writing() as connection:
                    return schema.upgrade(connection, after_upgrade)
            except StoreError as error:
                if not _is_timeout(error.__cause__):
                    raise
                _log.warning("Waiting to upgrade the store, which another process has locked.")

    def _connect(self, limit: Deadline) -> sa.Connection:
        return _when_free(self.engine.connect, limit)

    def _write_to_pool(self, statements: Statements, limit: Deadline) -> None:
        # Closing rolls back whatever is not committed.
        with closing(_when_free(self.engine.raw_connection, limit)) as raw:
            cursor = raw.cursor()
            # One row can take two locks, and each would get the whole of a lock_timeout.
            longest = max(_milliseconds(limit), 1000)
            cursor.execute(f"{_lock_timeout(limit)}; SET LOCAL statement_timeout={longest}")
            statements(cursor)
            raw.commit()

    def _write_to_sqlite(self, statements: Statements, limit: Deadline) -> None:
        """Always on the same connection, since a write by any other empties its page cache."""
        if self._kept is None:
            raw = self.engine.raw_connection()
            self._kept = raw, raw.cursor()
        cursor = self._kept[1]
        if (waits_ms := _milliseconds(limit)) != self._kept_waits_ms:
            cursor.execute(f"PRAGMA busy_timeout={waits_ms}")
            self._kept_waits_ms = waits_ms
        try:
            # Left to the driver, these two would be compiled anew each time.
            cursor.execute("BEGIN IMMEDIATE")
            statements(cursor)
            cursor.execute("COMMIT")
        except BaseException:
            cursor.connection.rollback()
            raise
        self._checkpoints.start_if_due(cursor.connection.total_changes)

    @contextmanager
    def _limited(self, connection: sa.Connection, limit: Deadline) -> Iterator[None]:
        if not self.is_sqlite:
            connection.exec_driver_sql(_lock_timeout(limit))
            yield
            return
        raw = connection.connection
        raw.execute(f"PRAGMA busy_timeout={_milliseconds(limit)}").close()
        try:
            yield
        finally:
            raw.execute(f"PRAGMA busy_timeout={waiting.LIMIT_SECONDS * 1000:.0f}").close()


def insert_if_new(table: sa.Table, dialect: sa.Dialect) -> sa.Insert:
    if dialect.name == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def _when_free(connect: Callable[[], Connected], limit: Deadline) -> Connected:
    while True:
        began = time.monotonic()
        with suppress(sa.exc.TimeoutError):
            return connect()
        limit.waited_since(began)
        if not limit.seconds_left:
            raise limit.missed()


def _milliseconds(limit: Deadline) -> int:
    # To PostgreSQL, 0 means no limit.
    return max(round(limit.seconds_left * 1000), 1)


def _lock_timeout(limit: Deadline) -> str:
    """For one transaction, since behind PgBouncer the next may run on another connection."""
    return f"SET LOCAL lock_timeout={_milliseconds(limit)}"


def _is_timeout(error: BaseException | None) -> bool:
    cause = getattr(error, "orig", error)
    is_busy = getattr(cause, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return is_busy or getattr(cause, "sqlstate", None) in _TIMED_OUT


def _explained(error: BaseException, limit: Deadline) -> Exception:
    if _is_timeout(error):
        return limit.missed()
    cause = str(getattr(error, "orig", error)).partition("\n")[0]
    return StoreError(f"The store failed: {cause}.")
