"""The schema as queries see it. A change here needs a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite keeps no offset, so every database stores naive UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData()
_Json = sa.JSON(none_as_null=True)


def _belongs_to(name: str, table: str, *, primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.number", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, owner, nullable=False, primary_key=primary_key)


def _index_where_given(column: str) -> sa.Index:
    """An episode without a value then costs no write to the index."""
    given = sa.text(f"{column} IS NOT NULL")
    return sa.Index(f"ix_episodes_{column}", column, sqlite_where=given, postgresql_where=given)


# Scenarios and rules, once per content hash.
documents = sa.Table(
    "documents",
    metadata,
    sa.Column("hash", sa.String(64), primary_key=True),
    sa.Column("packed_body", sa.LargeBinary, nullable=False),
)

episodes = sa.Table(
    "episodes",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("player", sa.Text, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("run_id", sa.Text),
    # Not a foreign key: a fork can be imported without its parent.
    sa.Column("parent_id", sa.Text),
    sa.Column("fork_step", sa.Integer),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Column("engine_version", sa.Integer, nullable=False),
    sa.Column("scenario_hash", sa.ForeignKey("documents.hash"), nullable=False, index=True),
    sa.Column("rules_hash", sa.ForeignKey("documents.hash"), nullable=False, index=True),
    sa.Column("packed_first_observation", sa.LargeBinary, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("end_reason", sa.Text),
    sa.Column("refused_at_end", _Json, nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("success", sa.Boolean),
    sa.Column("metadata", _Json),
    sa.Column("first_metadata", _Json),
    # The rest repeats the documents and the steps, so that lists read this table alone.
    sa.Column("env", sa.Text, nullable=False),
    sa.Column("task_id", sa.Text, nullable=False),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("split", sa.Text, nullable=False),
    sa.Column("collection", sa.Text),
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("step_count", sa.Integer, nullable=False),
    sa.Column("total_reward", sa.Double),
    sa.Column("assisted", sa.Boolean, nullable=False),
    sa.Index("ix_episodes_caller", "owner", "channel", "env", "number"),
    _index_where_given("run_id"),
    _index_where_given("parent_id"),
)

# Steps that follow each other, from the one at `start`, as a packed JSON list.
step_blocks = sa.Table(
    "step_blocks",
    metadata,
    _belongs_to("episode", "episodes", primary_key=True),
    sa.Column("start", sa.Integer, primary_key=True),
    sa.Column("steps", sa.LargeBinary, nullable=False),
)

# These three follow from an ended episode's log. They are narrow, because Runs scans them.
results = sa.Table(
    "results",
    metadata,
    _belongs_to("episode", "episodes", primary_key=True),
    sa.Column("env", sa.Text, nullable=False),
    sa.Column("task_id", sa.Text, nullable=False),
    sa.Column("split", sa.Text, nullable=False),
    sa.Column("collection", sa.Text),
    sa.Column("player", sa.Text, nullable=False),
    sa.Column("run_id", sa.Text),
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("failures", sa.Text, nullable=False),
    sa.Column("started_at", UtcTime, nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("total_reward", sa.Double),
    sa.Column("step_count", sa.Integer, nullable=False),
    sa.Column("tokens", sa.BigInteger),
    sa.Column("is_ranked", sa.Boolean, nullable=False),
    sa.Column("scenario_key", sa.BigInteger, nullable=False),
    sa.Column("rules_key", sa.BigInteger, nullable=False),
    sa.Column("training_step", sa.BigInteger),
    # Whether its components are known, if only to be none.
    sa.Column("is_rewarded", sa.Boolean, nullable=False),
    # Tells a running dashboard that what it has counted is out of date.
    sa.Column("reindexed_at", UtcTime),
)

# All of an episode's tallies in one value, laid out as `episodes.tallies` says.
tally_lists = sa.Table(
    "tally_lists",
    metadata,
    _belongs_to("episode", "episodes", primary_key=True),
    sa.Column("tallies", sa.LargeBinary, nullable=False),
)

extracts = sa.Table(
    "extracts",
    metadata,
    _belongs_to("episode", "episodes", primary_key=True),
    sa.Column("is_sparse", sa.Boolean, nullable=False),
    sa.Column("yardstick", _Json),
    sa.Column("packed_findings", sa.LargeBinary, nullable=False),
    sa.Column("packed_text", sa.LargeBinary, nullable=False),
)

# Never deleted from, since writers remember which are there.
tally_names = sa.Table(
    "tally_names",
    metadata,
    sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
)

# By id, so that they outlast a later copy of an episode being imported over it.
tags = sa.Table(
    "tags",
    metadata,
    sa.Column("episode_id", sa.Text, primary_key=True),
    sa.Column("tag", sa.Text, primary_key=True),
)

notes = sa.Table(
    "notes",
    metadata,
    sa.Column("episode_id", sa.Text, primary_key=True),
    sa.Column("note", sa.Text, nullable=False),
)

saved_rules = sa.Table(
    "saved_rules",
    metadata,
    sa.Column("env", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("body", _Json, nullable=False),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("plan", _Json, nullable=False),
    sa.Column("started_at", UtcTime, nullable=False),
)

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("env", sa.Text, nullable=False),
    sa.Column("options", _Json, nullable=False),
    sa.Column("episode_id", sa.Text),
    sa.Column("opened_at", UtcTime, nullable=False),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("used_at", UtcTime, index=True),
)

collections = sa.Table(
    "collections",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("env", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("updated_at", UtcTime, nullable=False),
    sa.UniqueConstraint("env", "name", name="uq_collections_name"),
)

label_sets = sa.Table(
    "label_sets",
    metadata,
    _belongs_to("collection", "collections", primary_key=True),
    sa.Column("body", _Json, nullable=False),
)

items = sa.Table(
    "items",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column(
        "collection", sa.ForeignKey("collections.number", ondelete="CASCADE"), nullable=False
    ),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("split", sa.Text, nullable=False),
    sa.Column("gold", _Json),
    sa.Column("content", _Json, nullable=False),
    sa.UniqueConstraint("collection", "key", name="uq_items_key"),
    sa.Index("ix_items_split", "collection", "split", "number"),
    sa.Index("ix_items_order", "collection", "number"),
)

projects = sa.Table(
    "projects",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("env", sa.Text, nullable=False),
    sa.Column("collection", sa.ForeignKey("collections.number", ondelete="CASCADE"), unique=True),
    sa.Column("settings", _Json, nullable=False),
    sa.Column("updated_at", UtcTime, nullable=False),
    # How many entries its log had when a model last put its queue in order.
    sa.Column("ranked_on", sa.Integer),
    sa.UniqueConstraint("name", "kind", name="uq_projects_name"),
)

# A project's items. `is_full`, `state` and `dispute` follow from the claims and the labels.
project_items = sa.Table(
    "cases",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    _belongs_to("project", "projects"),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("is_full", sa.Boolean, nullable=False, default=False),
    sa.Column("state", sa.Text, nullable=False, default="open"),
    sa.Column("dispute", sa.Double, nullable=False, default=0.0),
    sa.Column("episode_id", sa.Text, index=True),
    sa.Column("subject", _Json),
    sa.Column("known", _Json),
    sa.Column("suggestion", _Json),
    # Its place in the queue. It starts as its number, and a project's items only swap places.
    sa.Column("position", sa.Integer),
    sa.UniqueConstraint("project", "key", name="uq_cases_key"),
    sa.Index("ix_cases_queue", "project", "is_full", "position"),
    sa.Index("ix_cases_state", "project", "state", "dispute"),
)

annotators = sa.Table(
    "annotators",
    metadata,
    _belongs_to("project", "projects", primary_key=True),
    sa.Column("folded", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    # No case up to this position is free for them, so a claim never scans what they have done.
    sa.Column("passed", sa.Integer, nullable=False, default=0),
    sa.Column("dealt", sa.Integer, nullable=False, default=0),
)

claims = sa.Table(
    "claims",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    _belongs_to("project", "projects"),
    _belongs_to("item", "cases"),
    sa.Column("annotator", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("expires_at", UtcTime),
    sa.UniqueConstraint("item", "annotator", name="uq_claims_annotator"),
    sa.Index("ix_claims_state", "project", "state", "annotator", "number"),
)

# Only ever appended to.
labels = sa.Table(
    "labels",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    _belongs_to("project", "projects"),
    _belongs_to("item", "cases"),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("annotator", sa.Text, nullable=False),
    sa.Column("given_by", sa.Text, nullable=False),
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("late", sa.Boolean, nullable=False),
    sa.Column("ambiguous", sa.Boolean, nullable=False),
    sa.Column("seconds", sa.Double),
    sa.Column("episode_id", sa.Text, index=True),
    sa.Column("answers", _Json, nullable=False),
    sa.Column("suggestion", _Json),
    sa.Column("note", sa.Text, nullable=False),
    sa.Index("ix_labels_item", "item"),
    sa.Index("ix_labels_project", "project", "number"),
)

gold_versions = sa.Table(
    "gold_versions",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    _belongs_to("project", "projects"),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("published_by", sa.Text, nullable=False),
    sa.Column("published_at", UtcTime, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("changed", sa.Integer, nullable=False),
    sa.UniqueConstraint("project", "version", name="uq_gold_versions_version"),
)

# Each version is whole, not a difference from the last.
gold = sa.Table(
    "gold",
    metadata,
    _belongs_to("version", "gold_versions", primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("answers", _Json, nullable=False),
    sa.Column("provenance", _Json, nullable=False),
)

policies = sa.Table(
    "policies",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("trained_at", UtcTime, nullable=False),
    sa.Column("body", _Json, nullable=False),
    sa.Column("collection", sa.Text),
    # The names of its fields, or nothing for the built-in ones.
    sa.Column("fields", sa.Text, nullable=False),
)

servers = sa.Table(
    "servers",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("about", _Json, nullable=False),
)

users = sa.Table(
    "users",
    metadata,
    sa.Column("folded", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("token_hash", sa.String(64), nullable=False, unique=True),
)

signing_keys = sa.Table(
    "signing_keys",
    metadata,
    sa.Column("purpose", sa.Text, primary_key=True),
    sa.Column("secret", sa.Text, nullable=False),
)
