"""Metadata of episodes and steps, and the training step."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("episodes", sa.Column("metadata", sa.JSON))
    op.add_column("episodes", sa.Column("first_metadata", sa.JSON))
    op.add_column("steps", sa.Column("metadata", sa.JSON))
    op.add_column("results", sa.Column("training_step", sa.BigInteger))
    # These are now ranked and paired in another way. Opening the store indexes them again.
    elsewhere = "SELECT number FROM episodes WHERE origin IN ('remote', 'foreign')"
    for table in ("results", "extracts", "tallies"):
        op.execute(f"DELETE FROM {table} WHERE episode IN ({elsewhere})")
