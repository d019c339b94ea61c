"""Bringing a store up to this release's schema."""

import logging
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from envcore.core.errors import StoreError

MIGRATIONS = Path(__file__).parent / "migrations"
# A migration's file name starts with its revision, so a current store never loads Alembic.
REVISIONS = sorted(file.name.split("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))
# Any number, the same in every process.
_MIGRATING = 0x706C6179
_log = logging.getLogger(__name__)


def is_current(connection: sa.Connection) -> bool:
    return _revision(connection) == REVISIONS[-1]


def upgrade(connection: sa.Connection, afterwards: Callable[[sa.Connection], object]) -> None:
    """All in the caller's transaction, so a process that is killed leaves the store as it was."""
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "sqlite":
        # The driver would commit each CREATE by itself, and two first starts would race.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATING)))
    if (revision := _revision(connection)) == REVISIONS[-1]:
        return
    if revision:
        _log.info("Upgrading the store from schema %s to %s.", revision, REVISIONS[-1])
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
    afterwards(connection)


def _revision(connection: sa.Connection) -> str | None:
    """Reads only. Raises StoreError for a schema that this release does not know."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in REVISIONS:
        raise StoreError(
            f"The store has schema {revision}, from a newer release of Playthrough; this one reads "
            f"up to {REVISIONS[-1]}. Upgrade Playthrough, or set PLAYTHROUGH_DB to another store. "
            "Nothing was changed."
        )
    return revision
