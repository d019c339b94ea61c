"""What Runs reads, tags and notes, and saved rules. `Store` indexes older episodes."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _of_episode() -> sa.Column[int]:
    episode = sa.ForeignKey("episodes.number", ondelete="CASCADE")
    return sa.Column("episode", sa.Integer, episode, primary_key=True)


def upgrade() -> None:
    op.create_index("ix_episodes_scenario_hash", "episodes", ["scenario_hash"])
    op.create_index("ix_episodes_rules_hash", "episodes", ["rules_hash"])
    op.create_table(
        "results",
        _of_episode(),
        sa.Column("env", sa.Text, nullable=False),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("split", sa.Text, nullable=False),
        sa.Column("collection", sa.Text),
        sa.Column("player", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text),
        sa.Column("rules", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("failures", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("score", sa.Double),
        sa.Column("total_reward", sa.Double),
        sa.Column("step_count", sa.Integer, nullable=False),
        sa.Column("tokens", sa.BigInteger),
        sa.Column("is_ranked", sa.Boolean, nullable=False),
        sa.Column("scenario_key", sa.BigInteger, nullable=False),
        sa.Column("rules_key", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "tallies",
        _of_episode(),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("total", sa.Double, nullable=False),
        sa.Column("times", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "extracts",
        _of_episode(),
        sa.Column("is_sparse", sa.Boolean, nullable=False),
        sa.Column("yardstick", sa.JSON),
        sa.Column("findings", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "tags",
        sa.Column("episode_id", sa.Text, primary_key=True),
        sa.Column("tag", sa.Text, primary_key=True),
    )
    op.create_table(
        "notes",
        sa.Column("episode_id", sa.Text, primary_key=True),
        sa.Column("note", sa.Text, nullable=False),
    )
    op.create_table(
        "saved_rules",
        sa.Column("env", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("body", sa.JSON, nullable=False),
    )
