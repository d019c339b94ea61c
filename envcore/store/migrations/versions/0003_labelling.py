"""Labelling projects, their queues and logs, and published gold."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _belongs_to(name: str, table: str, *, primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.number", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, owner, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "projects",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("env", sa.Text, nullable=False),
        sa.Column(
            "collection",
            sa.Integer,
            sa.ForeignKey("collections.number", ondelete="CASCADE"),
            unique=True,
        ),
        sa.Column("settings", sa.JSON, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("name", "kind", name="uq_projects_name"),
    )
    op.create_table(
        "cases",
        sa.Column("number", sa.Integer, primary_key=True),
        _belongs_to("project", "projects"),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("is_full", sa.Boolean, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("dispute", sa.Double, nullable=False),
        sa.Column("episode_id", sa.Text, index=True),
        sa.Column("subject", sa.JSON),
        sa.Column("known", sa.JSON),
        sa.Column("suggestion", sa.JSON),
        sa.UniqueConstraint("project", "key", name="uq_cases_key"),
        sa.Index("ix_cases_queue", "project", "is_full", "number"),
        sa.Index("ix_cases_state", "project", "state", "dispute"),
    )
    op.create_table(
        "annotators",
        _belongs_to("project", "projects", primary_key=True),
        sa.Column("folded", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("passed", sa.Integer, nullable=False),
        sa.Column("dealt", sa.Integer, nullable=False),
    )
    op.create_table(
        "claims",
        sa.Column("number", sa.Integer, primary_key=True),
        _belongs_to("project", "projects"),
        _belongs_to("item", "cases"),
        sa.Column("annotator", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.UniqueConstraint("item", "annotator", name="uq_claims_annotator"),
        sa.Index("ix_claims_state", "project", "state", "annotator", "number"),
    )
    op.create_table(
        "labels",
        sa.Column("number", sa.Integer, primary_key=True),
        _belongs_to("project", "projects"),
        _belongs_to("item", "cases"),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("annotator", sa.Text, nullable=False),
        sa.Column("given_by", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("late", sa.Boolean, nullable=False),
        sa.Column("ambiguous", sa.Boolean, nullable=False),
        sa.Column("seconds", sa.Double),
        sa.Column("episode_id", sa.Text, index=True),
        sa.Column("answers", sa.JSON, nullable=False),
        sa.Column("suggestion", sa.JSON),
        sa.Column("note", sa.Text, nullable=False),
        sa.Index("ix_labels_item", "item"),
        sa.Index("ix_labels_project", "project", "number"),
    )
    op.create_table(
        "gold_versions",
        sa.Column("number", sa.Integer, primary_key=True),
        _belongs_to("project", "projects"),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("published_by", sa.Text, nullable=False),
        sa.Column("published_at", sa.DateTime, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("changed", sa.Integer, nullable=False),
        sa.UniqueConstraint("project", "version", name="uq_gold_versions_version"),
    )
    op.create_table(
        "gold",
        _belongs_to("version", "gold_versions", primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("answers", sa.JSON, nullable=False),
        sa.Column("provenance", sa.JSON, nullable=False),
    )
