"""Collections' own labels, the policies learned for them, and a queue in any order."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    owner = sa.ForeignKey("collections.number", ondelete="CASCADE")
    op.create_table(
        "label_sets",
        sa.Column("collection", sa.Integer, owner, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.add_column("policies", sa.Column("collection", sa.Text))
    op.add_column("policies", sa.Column("fields", sa.Text, nullable=False, server_default=""))
    op.add_column("projects", sa.Column("ranked_on", sa.Integer))
    op.add_column("cases", sa.Column("position", sa.Integer))
    op.execute("UPDATE cases SET position = number")
    op.drop_index("ix_cases_queue", "cases")
    op.create_index("ix_cases_queue", "cases", ["project", "is_full", "position"])
