"""Collections' own label sets, and the labels that are stored under them."""

from collections import Counter

import sqlalchemy as sa

from envcore.core.labels.label_set import LabelSet
from envcore.store.database import Database
from envcore.store.tables import items, label_sets, labels, projects

_BODY = sa.select(label_sets.c.body).filter_by(collection=sa.bindparam("collection"))


def read(connection: sa.Connection, collection: int | None) -> LabelSet | None:
    body = connection.scalar(_BODY, {"collection": collection})
    return LabelSet.of(body) if body else None


def save(
    database: Database, connection: sa.Connection, collection: int, label_set: LabelSet
) -> None:
    row = {"collection": collection, "body": label_set.model_dump(exclude_defaults=True)}
    connection.execute(database.insert_or_update(label_sets, ["collection"], ["body"]), row)


def in_use(connection: sa.Connection, collection: int) -> Counter[tuple[str, str]]:
    """Each field and value, as it was stored, of the imported gold and of all that people gave."""
    imported = sa.select(items.c.gold).filter_by(collection=collection)
    given = sa.select(labels.c.answers).join_from(labels, projects)
    return Counter(
        (field, value)
        for query in (imported, given.where(projects.c.collection == collection))
        for answers in connection.scalars(query)
        for field, value in (answers or {}).items()
        if field not in ("tool", "rationale")
    )
