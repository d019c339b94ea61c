"""Imported collections: ordered items, each with a key, a split and perhaps gold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from envcore.core.contract.files import Item
from envcore.core.data import Json, quoted
from envcore.core.episode import now
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.core.labels.label_set import LabelSet
from envcore.core.scenario import Split
from envcore.store.annotation import label_sets
from envcore.store.annotation.projects import placing_new_items
from envcore.store.database import Database
from envcore.store.tables import (
    collections,
    gold,
    gold_versions,
    items,
    labels,
    project_items,
    projects,
)

Merge = Literal["added", "present", "labelled", "other_split", "other_content", "other_gold"]
"""What adding an item came to. With the last three, the stored item stays as it was."""

MAX_NAME_LENGTH = 100
_PAGE_SIZE = 500
_ITEM = sa.select(items.c.number, items.c.key, items.c.split, items.c.content, items.c.gold)

# Each reset runs these, and building one takes longer than running it.
_COLLECTION = sa.bindparam("collection", type_=sa.Integer)
_BELONGS = items.c.collection == _COLLECTION
_NUMBERS = sa.select(collections.c.name, collections.c.number).filter_by(env=sa.bindparam("env"))
_SIZES = sa.select(items.c.split, sa.func.count()).where(_BELONGS).group_by(items.c.split)
_LATEST_GOLD = (
    sa.select(projects.c.settings, gold_versions.c.number, gold_versions.c.version)
    .outerjoin_from(projects, gold_versions)
    .where(projects.c.collection == _COLLECTION)
    .order_by(gold_versions.c.version.desc())
    .limit(1)
)
_PUBLISHED = (gold.c.version == sa.bindparam("version")) & (gold.c.key == items.c.key)
_ITEMS = (
    _ITEM.add_columns(gold.c.answers)
    .outerjoin_from(items, gold, _PUBLISHED)
    .where(_BELONGS)
    .order_by(items.c.number)
)
_AT_POSITION = _ITEMS.where(
    items.c.number
    == sa.select(items.c.number)
    .where(_BELONGS, items.c.split == sa.bindparam("split"))
    .order_by(items.c.number)
    .offset(sa.bindparam("position", type_=sa.Integer))
    .limit(1)
    .scalar_subquery()
    .correlate(None)
)


@dataclass(frozen=True)
class CollectionSummary:
    name: str
    size: int
    with_gold: int
    gold_version: int | None
    is_out_for_labelling: bool
    label_set: LabelSet | None


def collection_name(typed: str, of: str = "collection") -> str:
    name = typed.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InvalidInputError(f"A {of} needs a name of 1 to {MAX_NAME_LENGTH} characters.")
    if name.lower() == "built-in":
        raise InvalidInputError("That name is taken by the built-in data. Choose another.")
    return name


class StoredCollection:
    """Gives each item as one object: its content, its gold and its split.

    Published gold lies over what was imported, and both come under today's names. Items that are
    out for labelling come without any.
    """

    def __init__(self, database: Database, number: int, *, withholding: bool = True) -> None:
        self._database = database
        self.number = number
        with database.reading() as connection:
            project = connection.execute(_LATEST_GOLD, {"collection": number}).first()
            self.label_set = label_sets.read(connection, number)
        self.gold_version: int | None = project.version if project else None
        self.withholds = bool(withholding and project and project.settings["is_open"])
        self._which = {"collection": number, "version": project.number if project else None}

    def with_all_gold(self) -> "StoredCollection":
        """For a lead's exports, never for play."""
        return StoredCollection(self._database, self.number, withholding=False)

    def sizes(self) -> dict[Split, int]:
        with self._database.reading() as connection:
            return {row[0]: row[1] for row in connection.execute(_SIZES, self._which)}

    def item(self, split: Split, position: int) -> Json:
        return self._read(_AT_POSITION, split=split, position=position)[0][1]

    def keys(self) -> set[str]:
        with self._database.reading() as connection:
            return set(connection.scalars(sa.select(items.c.key).where(_BELONGS), self._which))

    def some(self, keys: Sequence[str]) -> dict[str, Item]:
        """As they were imported."""
        with self._database.reading() as connection:
            return _imported(connection, self.number, self.label_set, keys)

    def clashes(self, batch: Sequence[Item]) -> set[str]:
        """The keys of those that `Collections.merge` would leave out."""
        stored = self.some([item.key for item in batch])
        outcomes = {item.key: _merged(stored.get(item.key), item)[0] for item in batch}
        return {key for key, how in outcomes.items() if how in ("other_content", "other_gold")}

    def find(self, key: str) -> Json | None:
        return next((item for _, item in self._read(_ITEMS.where(items.c.key == key))), None)

    def __iter__(self) -> Iterator[Json]:
        """In import order, a page at a time."""
        return self._pages(sa.true())

    def with_gold(self, split: Split) -> Iterator[Json]:
        has_any = items.c.gold.is_not(None) | gold.c.answers.is_not(None)
        return self._pages((items.c.split == split) & has_any)

    def _pages(self, condition: sa.ColumnElement[bool]) -> Iterator[Json]:
        last = 0
        while page := self._read(_ITEMS.where(condition, items.c.number > last).limit(_PAGE_SIZE)):
            last = page[-1][0]
            yield from (item for _, item in page)

    def _read(self, query: sa.Executable, **values: object) -> list[tuple[int, Json]]:
        with self._database.reading() as connection:
            return [
                (row.number, {**row.content, **self._gold(row), "split": row.split})
                for row in connection.execute(query, self._which | values)
            ]

    def _gold(self, row: sa.Row[*tuple[Any, ...]]) -> Json:
        if self.withholds and row.answers is None:
            return {}
        merged = {**(row.gold or {}), **(row.answers or {})}
        given = {field: value for field, value in merged.items() if value is not None}
        return self.label_set.current(given) if self.label_set else given


class Collections:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, env: str, name: str) -> StoredCollection | None:
        number = self._numbers(env).get(name)
        return None if number is None else StoredCollection(self._database, number)

    def get(self, env: str, name: str) -> StoredCollection:
        if name not in (numbers := self._numbers(env)):
            known = f"Choose from {', '.join(numbers)}." if numbers else "None has been imported."
            raise NotFoundError(f"There is no collection {quoted(name)}. {known}")
        return StoredCollection(self._database, numbers[name])

    def summaries(self, env: str) -> list[CollectionSummary]:
        of_project = gold_versions.c.project == projects.c.number
        latest = (
            sa.select(sa.func.max(gold_versions.c.number)).where(of_project).correlate(projects)
        )
        listed = (
            sa.select(collections.c.number, collections.c.name, projects.c.settings)
            .add_columns(gold_versions.c.number.label("published"), gold_versions.c.version)
            .outerjoin_from(collections, projects)
            .outerjoin(gold_versions, gold_versions.c.number == latest.scalar_subquery())
            .where(collections.c.env == env)
            .order_by(collections.c.name)
        )
        found = []
        with self._database.reading() as connection:
            for row in connection.execute(listed).all():
                published = (gold.c.version == row.published) & (gold.c.key == items.c.key)
                has_gold = items.c.gold.is_not(None) | gold.c.key.is_not(None)
                counts = sa.select(sa.func.count(), sa.func.count().filter(has_gold))
                size, with_gold = connection.execute(
                    counts.outerjoin_from(items, gold, published).where(
                        items.c.collection == row.number
                    )
                ).one()
                is_out = bool(row.settings and row.settings["is_open"])
                own = label_sets.read(connection, row.number)
                found.append(CollectionSummary(row.name, size, with_gold, row.version, is_out, own))
        return found

    def merge(self, env: str, name: str, batch: Sequence[Item]) -> list[Merge]:
        """Add new items and fill in missing gold, in one transaction. Nothing is overwritten."""
        with self._database.writing() as connection:
            number = self.lock(connection, env, name)
            belongs, keys = items.c.collection == number, [item.key for item in batch]
            known = _imported(connection, number, label_sets.read(connection, number), keys)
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
                if project := connection.scalar(_project_of(number)):
                    queued = [{"project": project, "key": key} for key in added]
                    connection.execute(project_items.insert(), queued)
                    connection.execute(placing_new_items(project))
        return results

    def delete(self, env: str, name: str) -> None:
        """Episodes that were played on it keep their own copies of its items."""
        project = _project_of(self.get(env, name).number).scalar_subquery()
        labelled = sa.exists().where(labels.c.project == project)
        with self._database.writing() as connection:
            if connection.scalar(sa.select(labelled)):
                raise ConflictError(f"{quoted(name)} has annotators' labels, so it is kept.")
            connection.execute(collections.delete().filter_by(env=env, name=name))

    def _numbers(self, env: str) -> dict[str, int]:
        with self._database.reading() as connection:
            return {row.name: row.number for row in connection.execute(_NUMBERS, {"env": env})}

    def lock(self, connection: sa.Connection, env: str, name: str) -> int:
        """Make the collection if need be. Writing its row makes other importers wait."""
        row = {"env": env, "name": name, "updated_at": now()}
        connection.execute(self._database.insert_if_new(collections), row)
        touch = collections.update().filter_by(env=env, name=name).values(updated_at=now())
        number: int = connection.execute(touch.returning(collections.c.number)).scalar_one()
        return number


def _imported(
    connection: sa.Connection, collection: int, label_set: LabelSet | None, keys: Sequence[str]
) -> dict[str, Item]:
    rows = connection.execute(_ITEM.where(items.c.collection == collection, items.c.key.in_(keys)))
    current = label_set.current if label_set else dict
    return {r.key: Item(r.key, r.split, r.content, r.gold and current(r.gold)) for r in rows}


def _project_of(collection: int) -> sa.Select[int]:
    return sa.select(projects.c.number).where(projects.c.collection == collection)


def _merged(stored: Item | None, new: Item) -> tuple[Merge, Item]:
    if stored is None:
        return "added", new
    if any(stored.content.get(field) != value for field, value in new.content.items()):
        return "other_content", stored
    old_gold, new_gold = stored.gold or {}, new.gold or {}
    if any(old_gold.get(field, value) != value for field, value in new_gold.items()):
        return "other_gold", stored
    if new_gold.keys() <= old_gold.keys():
        return ("present" if new.split == stored.split else "other_split"), stored
    return "labelled", Item(stored.key, stored.split, stored.content, old_gold | new_gold)
