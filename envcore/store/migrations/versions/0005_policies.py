"""Learned policies."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "policies",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("trained_at", sa.DateTime, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
    )
