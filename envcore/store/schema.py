"""Bringing a store up to this release's schema."""

from pathlib import Path

import sqlalchemy as sa

from envcore.core.errors import StoreError

MIGRATIONS = Path(__file__).parent / "migrations"
# A migration's file name starts with its revision, so a current store never loads Alembic.
REVISIONS = sorted(file.name.split("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))
# Any number, the same in every process.
_MIGRATING = 0x706C6179


def is_current(connection: sa.Connection) -> bool:
    """Reads only. Raises StoreError for a schema that this release does not know."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return False
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in REVISIONS:
        raise StoreError(
            f"The store has schema {revision}, from a newer release of Playthrough; this one reads "
            f"up to {REVISIONS[-1]}. Upgrade Playthrough, or set PLAYTHROUGH_DB to another store. "
            "Nothing was changed."
        )
    return revision == REVISIONS[-1]


def upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "sqlite":
        # The driver would commit each CREATE by itself, and two first starts would race.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATING)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
