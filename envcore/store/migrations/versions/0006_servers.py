"""Added OpenEnv servers, and each step's traffic with a real server."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("steps", sa.Column("traffic", sa.JSON))
    op.create_table(
        "servers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("about", sa.JSON, nullable=False),
    )
