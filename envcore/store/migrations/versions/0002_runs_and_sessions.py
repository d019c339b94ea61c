"""Batch runs, protocol sessions, and who proposed or was refused what."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column(
        "episodes", sa.Column("refused_at_end", sa.JSON, nullable=False, server_default="[]")
    )
    op.add_column("steps", sa.Column("proposed_by", sa.Text))
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("plan", sa.JSON, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "sessions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("env", sa.Text, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("episode_id", sa.Text),
        sa.Column("opened_at", sa.DateTime, nullable=False),
    )
