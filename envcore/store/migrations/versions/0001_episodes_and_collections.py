"""Episodes, their steps, and collections."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("hash", sa.String(64), primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
    op.create_table(
        "episodes",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        *_required(sa.Text, "player", "owner", "channel", "origin", "status"),
        *_required(sa.Text, "env", "task_id", "split", "rules"),
        *_required(sa.Integer, "engine_version", "step_count"),
        sa.Column("run_id", sa.Text, index=True),
        sa.Column("parent_id", sa.Text, index=True),
        sa.Column("fork_step", sa.Integer),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("scenario_hash", sa.String(64), sa.ForeignKey("documents.hash"), nullable=False),
        sa.Column("rules_hash", sa.String(64), sa.ForeignKey("documents.hash"), nullable=False),
        sa.Column("end_reason", sa.Text),
        sa.Column("score", sa.Double),
        sa.Column("success", sa.Boolean),
        sa.Column("seed", sa.BigInteger, nullable=False),
        sa.Column("collection", sa.Text),
        sa.Column("total_reward", sa.Double),
        sa.Column("assisted", sa.Boolean, nullable=False),
        sa.Column("first_observation", sa.JSON, nullable=False),
        sa.Index("ix_episodes_caller", "owner", "channel", "env", "number"),
    )
    op.create_table(
        "steps",
        sa.Column("episode", sa.Integer, _belongs_to("episodes"), primary_key=True),
        sa.Column("index", sa.Integer, primary_key=True),
        sa.Column("reward", sa.Double),
        sa.Column("done", sa.Boolean, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.Text),
        sa.Column("latency_ms", sa.Double),
        sa.Column("usage", sa.JSON),
        *_required(sa.JSON, "findings", "components", "action", "refused"),
        sa.Column("proposed_action", sa.JSON),
        sa.Column("reasoning", sa.Text),
        *_required(sa.JSON, "observation", "changes"),
        sa.Column("snapshot", sa.JSON),
    )
    op.create_table(
        "collections",
        sa.Column("number", sa.Integer, primary_key=True),
        *_required(sa.Text, "env", "name"),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("env", "name", name="uq_collections_name"),
    )
    op.create_table(
        "items",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("collection", sa.Integer, _belongs_to("collections"), nullable=False),
        *_required(sa.Text, "key", "split"),
        sa.Column("gold", sa.JSON),
        sa.Column("content", sa.JSON, nullable=False),
        sa.UniqueConstraint("collection", "key", name="uq_items_key"),
        sa.Index("ix_items_split", "collection", "split", "number"),
        sa.Index("ix_items_order", "collection", "number"),
    )


def _required(kind: type, *names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, kind(), nullable=False) for name in names]


def _belongs_to(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.number", ondelete="CASCADE")
