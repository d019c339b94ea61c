"""From a store's URL to SQLAlchemy's engine for it."""

import os
import sqlite3
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa
from platformdirs import user_data_path

from envcore.core.errors import StoreError, needs_extra
from envcore.store import waiting
from envcore.store.prepared import json_text

POSTGRESQL_WRITERS = 10
"""In one process, at once. The rest of its connections are always free for readers."""


def configured_url() -> str:
    default = user_data_path("playthrough", appauthor=False) / "playthrough.db"
    return os.environ.get("PLAYTHROUGH_DB") or f"sqlite:///{default}"


def engine_for(address: str) -> sa.Engine:
    try:
        url = sa.make_url(address)
        is_sqlite = url.get_backend_name() == "sqlite"
        return _sqlite_engine(url) if is_sqlite else _postgresql_engine(url)
    except (sa.exc.ArgumentError, ImportError, ValueError) as error:
        raise StoreError(
            f"PLAYTHROUGH_DB should be a URL such as sqlite:///play.db ({error})."
        ) from error
    except OSError as error:
        raise StoreError(f"The store's folder cannot be made: {error}.") from error


def without_secrets(url: sa.URL) -> str:
    """A password can also be given in the query."""
    return url.set(query={}).render_as_string()


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    if url.database in (None, "", ":memory:"):
        raise StoreError("PLAYTHROUGH_DB must name a file: an in-memory store keeps nothing.")
    path = Path(url.database or "").expanduser().absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    engine = sa.create_engine(
        url.set(database=str(path)),
        json_serializer=json_text,
        connect_args={"timeout": waiting.LIMIT_SECONDS, "isolation_level": "IMMEDIATE"},
        max_overflow=-1,
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys=ON")
    # With WAL, a commit then survives a killed process without waiting for the disk.
    connection.execute("PRAGMA synchronous=NORMAL")
    # Only a new file takes this. Most large rows would leave a 4 KB page nearly half empty.
    connection.execute("PRAGMA page_size=2048")
    # In pages. `Checkpoints` nearly always gets there first.
    connection.execute("PRAGMA wal_autocheckpoint=16000")
    connection.execute(f"PRAGMA journal_size_limit={64 * 2**20}")


def _postgresql_engine(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError("PLAYTHROUGH_DB should name a SQLite or a PostgreSQL database.")
    if not find_spec("psycopg"):
        raise StoreError(needs_extra("That database", "postgresql"))
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
        json_serializer=json_text,
        # PgBouncer refuses start-up options, and loses prepared statements between transactions.
        connect_args={"prepare_threshold": None},
        pool_pre_ping=True,
        pool_size=2 * POSTGRESQL_WRITERS,
        max_overflow=0,
        # `Database` asks again for as long as its caller's deadline allows.
        pool_timeout=0.25,
    )
