"""The changing state of an episode: named tables of JSON records."""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import xor
from typing import Protocol, TypeVar, cast

from envcore.core.data import Json, content_hash

Tables = dict[str, dict[str, Json]]
# The new record under each key that changed, or None where one was removed.
Changes = dict[str, dict[str, Json | None]]


class TableIndex(Protocol):
    """A quicker way into one table. It is no part of the world's state."""

    def update(self, key: str, record: Json | None) -> None: ...


Index = TypeVar("Index", bound=TableIndex)


class World:
    """Tables that know what changed since the last commit.

    Records are shared with the log, so they are replaced with `put` and never edited in place.
    The order of a table's keys means nothing.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = {name: dict(records) for name, records in tables.items()}
        self._before: dict[tuple[str, str], Json | None] = {}
        self._hashes: dict[tuple[str, str], int] = {}
        self._digest: int | None = None
        self._indexes: dict[str, dict[object, TableIndex]] = {}

    def __getitem__(self, table: str) -> Mapping[str, Json]:
        return self._tables.get(table, {})

    @property
    def digest(self) -> str:
        """The XOR of the records' hashes, so that a step costs only what it changes."""
        if self._digest is None:
            self._hashes = {
                (name, key): _record_hash(name, key, record)
                for name, records in self._tables.items()
                for key, record in records.items()
            }
            self._digest = reduce(xor, self._hashes.values(), 0)
        return f"{self._digest:032x}"

    def index(self, table: str, build: Callable[[Mapping[str, Json]], Index]) -> Index:
        """Built on first use, and from then on told of every change, a rollback's too."""
        built = self._indexes.setdefault(table, {})
        if build not in built:
            built[build] = build(self[table])
        return cast(Index, built[build])

    def put(self, table: str, key: str, record: Json | None) -> None:
        """Set a record, or remove it with None."""
        self._before.setdefault((table, key), self[table].get(key))
        self._set(table, key, record)

    def changes(self) -> Changes:
        changes: Changes = {}
        for (table, key), before in self._before.items():
            if (record := self[table].get(key)) != before:
                changes.setdefault(table, {})[key] = record
        return changes

    def former(self) -> Changes:
        """What the changed records were at the last commit."""
        return {
            table: {key: self._before[table, key] for key in records}
            for table, records in self.changes().items()
        }

    def commit(self) -> None:
        self._before.clear()

    def rollback(self) -> None:
        for (table, key), record in self._before.items():
            self._set(table, key, record)
        self._before.clear()

    def snapshot(self) -> Tables:
        return {name: dict(records) for name, records in self._tables.items() if records}

    def _set(self, table: str, key: str, record: Json | None) -> None:
        records = self._tables.setdefault(table, {})
        if self._digest is not None:
            hashed = _record_hash(table, key, record)
            self._digest ^= self._hashes.get((table, key), 0) ^ hashed
            self._hashes[table, key] = hashed
        if record is None:
            records.pop(key, None)
        else:
            records[key] = record
        if table in self._indexes:
            for index in self._indexes[table].values():
                index.update(key, record)


def apply_changes(tables: Tables, changes: Changes) -> None:
    for name, records in changes.items():
        table = tables.setdefault(name, {})
        for key, record in records.items():
            if record is None:
                table.pop(key, None)
            else:
                table[key] = record


def _record_hash(table: str, key: str, record: Json | None) -> int:
    return 0 if record is None else int(content_hash([table, key, record])[:32], 16)
