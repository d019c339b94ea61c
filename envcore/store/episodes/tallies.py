"""An episode's tallies as one value, so that storing them is one row and adding them up is quick.

Each takes 24 bytes: the key of its kind and name, its first step, how often it came up, and the
sum of its values. The table `tally_names` says what a key stands for.
"""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import starmap
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import GenericFunction

from envcore.store.tables import tally_lists

_LAYOUT = struct.Struct("<qiid")
_FIELDS = [("key", "<i8"), ("step", "<i4"), ("times", "<i4"), ("total", "<f8")]

Name = tuple[str, str]
"""A kind, and a name of that kind."""


@lru_cache(maxsize=16_384)
def key_of(name: Name) -> int:
    digest = hashlib.sha256("\0".join(name).encode()).digest()
    return int.from_bytes(digest[:8], "little", signed=True)


def tally_list(labels: Iterable[tuple[str, str, int, float]]) -> tuple[bytes, set[Name]]:
    """Of step labels, with the names that it uses."""
    sums: dict[Name, tuple[int, int, int, float]] = {}
    for kind, name, step, value in labels:
        if so_far := sums.get(named := (kind, name)):
            key, first, times, total = so_far
            sums[named] = key, first, times + 1, total + value
        else:
            sums[named] = key_of(named), step, 1, value
    return b"".join(starmap(_LAYOUT.pack, sums.values())), set(sums)


def first_step(tallies: bytes, name: Name) -> int:
    wanted = key_of(name)
    return next((step for key, step, _, _ in _LAYOUT.iter_unpack(tallies) if key == wanted), 0)


def summed(lists: bytes) -> bytes:
    """Lists that were joined, with each key once. In place of a step is how many lists have it."""
    return _by_key(lists, are_sums=False)


def added_up(sums: list[bytes]) -> Iterator[tuple[int, int, int, float]]:
    """Each key, with how many lists have it, how often it came up, and its total."""
    return _LAYOUT.iter_unpack(_by_key(b"".join(sums), are_sums=True) if sums[1:] else sums[0])


def _by_key(joined: bytes, *, are_sums: bool) -> bytes:
    # Imported late, so that a server which only stores episodes does not load it.
    import numpy as np

    every = np.frombuffer(joined, _FIELDS)
    keys, lists = np.unique(every["key"], return_counts=True)
    places, sums = np.searchsorted(keys, every["key"]), np.empty(len(keys), _FIELDS)
    sums["key"], sums["step"] = keys, lists
    for field in ("times", "total", *["step"] * are_sums):
        sums[field] = np.bincount(places, every[field], len(keys))
    return sums.tobytes()


def has(episode: sa.ColumnElement[int], name: Name) -> sa.ColumnElement[bool]:
    """Eight bytes of a hash are never met by chance, wherever they stand."""
    its = tally_lists.alias()
    key = sa.literal(key_of(name).to_bytes(8, "little", signed=True), sa.LargeBinary)
    return sa.exists().where(its.c.episode == episode, _Place(its.c.tallies, key) > 0)


class _Place(GenericFunction[int]):
    """Where some bytes first stand in others, counted from 1."""

    type = sa.Integer()
    name = "instr"
    inherit_cache = True


@compiles(_Place, "postgresql")
def _place_in_postgresql(place: _Place, compiler: SQLCompiler, **options: Any) -> str:
    return f"pg_catalog.position({compiler.process(place.clauses, **options)})"


class Joined(GenericFunction[bytes]):
    """A group's lists as one value, which takes far less time to fetch than a row for each."""

    type = sa.LargeBinary()
    inherit_cache = True


@compiles(Joined, "sqlite")
def _joined_in_sqlite(joined: Joined, compiler: SQLCompiler, **options: Any) -> str:
    return f"CAST(group_concat({compiler.process(joined.clauses, **options)}, '') AS BLOB)"


@compiles(Joined, "postgresql")
def _joined_in_postgresql(joined: Joined, compiler: SQLCompiler, **options: Any) -> str:
    return f"string_agg({compiler.process(joined.clauses, **options)}, ''::bytea)"
