"""Requests to models, and when a session was last used."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("steps", sa.Column("calls", sa.JSON))
    op.add_column("sessions", sa.Column("used_at", sa.DateTime))
    op.create_index("ix_sessions_used_at", "sessions", ["used_at"])
    sessions = sa.table("sessions", sa.column("used_at", sa.DateTime))
    op.execute(sessions.update().values(used_at=datetime.now(UTC).replace(tzinfo=None)))
    # Tokens are now counted by their kind too. Opening the store indexes these again.
    spent = "SELECT episode FROM results WHERE tokens IS NOT NULL"
    for table in ("extracts", "tallies", "results"):
        op.execute(f"DELETE FROM {table} WHERE episode IN ({spent})")
