"""Imported collections: ordered items, each with a key, a split and perhaps gold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from envcore.core.data import Json, quoted
from envcore.core.episode import now
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.core.files import Item
from envcore.core.scenario import Split
from envcore.store.database import Database
from envcore.store.tables import collections, items, labels

Merge = Literal["added", "present", "labelled", "other_content", "other_gold"]
"""What adding an item came to. With the last two, the stored item stays as it was."""

MAX_NAME_LENGTH = 100
_PAGE_SIZE = 500
_ITEM = sa.select(items.c.number, items.c.key, items.c.split, items.c.content, items.c.gold)


@dataclass(frozen=True)
class CollectionSummary:
    name: str
    size: int
    with_gold: int


def collection_name(typed: str) -> str:
    name = typed.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InvalidInputError(f"A collection needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    if name.lower() == "built-in":
        raise InvalidInputError("That name is taken by the built-in data. Choose another.")
    return name


class StoredCollection:
    """Gives each item as one object: its content, its gold and its split."""

    def __init__(self, database: Database, number: int) -> None:
        self._database = database
        self.number = number
        self._belongs = items.c.collection == number

    def sizes(self) -> dict[Split, int]:
        query = sa.select(items.c.split, sa.func.count()).where(self._belongs)
        with self._database.reading() as connection:
            return {row[0]: row[1] for row in connection.execute(query.group_by(items.c.split))}

    def item(self, split: Split, position: int) -> Json:
        numbers = sa.select(items.c.number).where(self._belongs, items.c.split == split)
        number = numbers.order_by(items.c.number).offset(position).limit(1).scalar_subquery()
        return self._read(items.c.number == number.correlate(None), 1)[0][1]

    def keys(self) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(sa.select(items.c.key).where(self._belongs)))

    def find(self, key: str) -> Json | None:
        return next((item for _, item in self._read(items.c.key == key, 1)), None)

    def __iter__(self) -> Iterator[Json]:
        """In import order, a page at a time."""
        last = 0
        while page := self._read(items.c.number > last, _PAGE_SIZE):
            last = page[-1][0]
            yield from (item for _, item in page)

    def _read(self, condition: sa.ColumnElement[bool], limit: int) -> list[tuple[int, Json]]:
        query = _ITEM.where(self._belongs, condition).order_by(items.c.number).limit(limit)
        with self._database.reading() as connection:
            return [
                (row.number, {**row.content, **(row.gold or {}), "split": row.split})
                for row in connection.execute(query)
            ]


class Collections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, env: str, name: str) -> StoredCollection:
        query = sa.select(collections.c.name, collections.c.number).filter_by(env=env)
        with self._database.reading() as connection:
            numbers = {row.name: row.number for row in connection.execute(query)}
        if name not in numbers:
            known = f"Choose from {', '.join(numbers)}." if numbers else "None has been imported."
            raise NotFoundError(f"There is no collection {quoted(name)}. {known}")
        return StoredCollection(self._database, numbers[name])

    def summaries(self, env: str) -> list[CollectionSummary]:
        query = (
            sa.select(collections.c.name, sa.func.count(), sa.func.count(items.c.gold))
            .join_from(collections, items)
            .where(collections.c.env == env)
            .group_by(collections.c.name)
            .order_by(collections.c.name)
        )
        with self._database.reading() as connection:
            return [CollectionSummary(*row) for row in connection.execute(query)]

    def merge(self, env: str, name: str, batch: Sequence[Item]) -> list[Merge]:
        """Add new items and fill in missing gold, in one transaction. Nothing is overwritten."""
        with self._database.writing() as connection:
            number = self._lock(connection, env, name)
            belongs = items.c.collection == number
            stored = _ITEM.where(belongs, items.c.key.in_([item.key for item in batch]))
            known = {row.key: Item(*row[1:]) for row in connection.execute(stored)}
            added: dict[str, Item] = {}
            results: list[Merge] = []
            for item in batch:
                result, merged = _merged(known.get(item.key), item)
                known[item.key] = merged
                if result == "added" or item.key in added:
                    added[item.key] = merged
                elif result == "labelled":
                    update = items.update().where(belongs, items.c.key == item.key)
                    connection.execute(update.values(gold=merged.gold))
                results.append(result)
            if added:
                rows = [{**vars(item), "collection": number} for item in added.values()]
                connection.execute(items.insert(), rows)
        return results

    def delete(self, env: str, name: str) -> None:
        """Episodes that were played on it keep their own copies of its items."""
        labelled = sa.exists().where(labels.c.collection == self.get(env, name).number)
        with self._database.writing() as connection:
            if connection.scalar(sa.select(labelled)):
                raise ConflictError(f"{quoted(name)} has annotators' labels, so it is kept.")
            connection.execute(collections.delete().filter_by(env=env, name=name))

    def _lock(self, connection: sa.Connection, env: str, name: str) -> int:
        """Make the collection if need be. Writing its row makes other importers wait."""
        row = {"env": env, "name": name, "updated_at": now()}
        connection.execute(self._database.insert_if_new(collections), row)
        touch = collections.update().filter_by(env=env, name=name).values(updated_at=now())
        number: int = connection.execute(touch.returning(collections.c.number)).scalar_one()
        return number


def _merged(stored: Item | None, new: Item) -> tuple[Merge, Item]:
    if stored is None:
        return "added", new
    if any(stored.content.get(field) != value for field, value in new.content.items()):
        return "other_content", stored
    old_gold, new_gold = stored.gold or {}, new.gold or {}
    if any(old_gold.get(field, value) != value for field, value in new_gold.items()):
        return "other_gold", stored
    if new_gold.keys() <= old_gold.keys():
        return "present", stored
    return "labelled", Item(stored.key, stored.split, stored.content, old_gold | new_gold)
