"""Steps, scenarios and the index are packed, to a third of their size.

The formats are spelled out here, so that this gives the same result whatever the code becomes.
"""

import hashlib
import json
import struct
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op
from zstandard import ZstdCompressor

from envcore.store.progress import Progress

revision = "0012"
down_revision = "0011"

_AT_ONCE = 100
_STEPS_A_BLOCK = 64
_TALLY = struct.Struct("<qiid")
# A step's fields. Those that are JSON already are copied as text, without being parsed.
_JSON = (
    *("action", "observation", "findings", "components"),
    *("changes", "snapshot", "traffic", "metadata"),
)
_JSON_OF_ITS_PLAYER = ("proposed_action", "refused", "usage", "calls")
_PLAIN_OF_ITS_PLAYER = ("actor", "proposed_by", "reasoning", "latency_ms")


def upgrade() -> None:
    codec = ZstdCompressor(level=1, write_checksum=True)
    _pack_steps(codec)
    _pack_columns(codec, "episodes", "number", ["first_observation"], "first observations")
    _pack_columns(codec, "documents", "hash", ["body"], "scenarios")
    _pack_columns(codec, "extracts", "episode", ["findings", "text"], "the search index")
    op.add_column(
        "results", sa.Column("is_rewarded", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE results SET is_rewarded = "
        "(score IS NOT NULL AND (total_reward IS NOT NULL OR step_count = 0)) OR EXISTS "
        "(SELECT 1 FROM tallies WHERE tallies.episode = results.episode AND kind = 'component')"
    )
    op.add_column("results", sa.Column("reindexed_at", sa.DateTime))
    _pack_tallies()
    for column in ("run_id", "parent_id"):
        name, given = f"ix_episodes_{column}", sa.text(f"{column} IS NOT NULL")
        op.drop_index(name, "episodes")
        op.create_index(name, "episodes", [column], sqlite_where=given, postgresql_where=given)


def _pack_steps(codec: ZstdCompressor) -> None:
    blocks = op.create_table(
        "step_blocks",
        _of_episode(),
        sa.Column("start", sa.Integer, primary_key=True),
        sa.Column("steps", sa.LargeBinary, nullable=False),
    )
    query: Any = sa.select(
        *map(sa.column, ("episode", "index", "reward", "digest", *_PLAIN_OF_ITS_PLAYER)),
        sa.column("done", sa.Boolean),
        sa.column("at", sa.DateTime),
        *map(_as_text, (*_JSON, *_JSON_OF_ITS_PLAYER)),
    ).select_from(sa.table("steps"))
    for numbers in _keys("episodes", "number", "steps of episodes"):
        some = query.where(sa.column("episode").between(numbers[0], numbers[-1]))
        some = some.order_by(sa.column("episode"), sa.column("index"))
        steps = op.get_bind().execute(some.execution_options(yield_per=_AT_ONCE)).mappings()
        rows = []
        for (episode, block), its in groupby(
            steps, lambda step: (step["episode"], step["index"] // _STEPS_A_BLOCK)
        ):
            packed = codec.compress(f"[{','.join(map(_step_text, its))}]".encode())
            rows.append({"episode": episode, "start": block * _STEPS_A_BLOCK, "steps": packed})
        _insert(blocks, rows)
    op.drop_table("steps")


def _step_text(step: sa.RowMapping) -> str:
    at: datetime = step["at"]
    by = _object({name: step[name] for name in _PLAIN_OF_ITS_PLAYER}, step, _JSON_OF_ITS_PLAYER)
    plain = {name: step[name] for name in ("index", "reward", "done", "digest")}
    return _object({**plain, "at": f"{at.isoformat()}Z"}, {**step, "by": by}, (*_JSON, "by"))


def _object(plain: dict[str, Any], texts: Any, names: Sequence[str]) -> str:
    given = "".join(f',"{name}":{texts[name]}' for name in names if texts[name] is not None)
    return f"{json.dumps(plain, ensure_ascii=False, separators=(',', ':'))[:-1]}{given}}}"


def _pack_columns(codec: ZstdCompressor, name: str, key: str, old: list[str], what: str) -> None:
    new = [f"packed_{column}" for column in old]
    for column in new:
        op.add_column(name, sa.Column(column, sa.LargeBinary, nullable=False, server_default=""))
    table = sa.table(name, sa.column(key), *(sa.column(column, sa.LargeBinary) for column in new))
    query = sa.select(table.c[key], *map(_as_text, old))
    update = table.update().where(table.c[key] == sa.bindparam("which"))
    for keys in _keys(name, key, what):
        rows = [
            {"which": which}
            | {c: codec.compress(text.encode()) for c, text in zip(new, texts, strict=True)}
            for which, *texts in op.get_bind().execute(query.where(table.c[key].in_(keys)))
        ]
        op.get_bind().execute(update, rows)
    for column in old:
        op.execute(f'ALTER TABLE {name} DROP COLUMN "{column}"')


def _pack_tallies() -> None:
    lists = op.create_table(
        "tally_lists", _of_episode(), sa.Column("tallies", sa.LargeBinary, nullable=False)
    )
    names = op.create_table(
        "tally_names",
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
    )
    old = sa.table(
        "tallies", *map(sa.column, ("episode", "kind", "name", "step", "times", "total"))
    )
    keys: dict[tuple[str, str], int] = {}
    for numbers in _keys("results", "episode", "tallies"):
        found = dict.fromkeys(numbers, b"")
        for episode, kind, name, *figures in op.get_bind().execute(
            old.select().where(old.c.episode.in_(numbers))
        ):
            if (kind, name) not in keys:
                digest = hashlib.sha256(f"{kind}\0{name}".encode()).digest()
                keys[kind, name] = int.from_bytes(digest[:8], "little", signed=True)
            found[episode] += _TALLY.pack(keys[kind, name], *figures)
        _insert(lists, [{"episode": number, "tallies": its} for number, its in found.items()])
    _insert(names, [{"key": key, "kind": kind, "name": name} for (kind, name), key in keys.items()])
    op.drop_table("tallies")


def _keys(table: str, key: str, what: str) -> Iterator[Sequence[Any]]:
    query: Any = sa.select(sa.column(key)).select_from(sa.table(table)).order_by(sa.column(key))
    keys = op.get_bind().scalars(query).all()
    progress = Progress(f"Upgrading the store, {what}", len(keys))
    for start in range(0, len(keys), _AT_ONCE):
        yield (some := keys[start : start + _AT_ONCE])
        progress.advance(len(some))


def _insert(table: sa.Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(table.insert(), rows)


def _as_text(column: str) -> sa.Label[str]:
    return sa.cast(sa.column(column), sa.Text).label(column)


def _of_episode() -> sa.Column[int]:
    episode = sa.ForeignKey("episodes.number", ondelete="CASCADE")
    return sa.Column("episode", sa.Integer, episode, primary_key=True)
