"""Learned policies."""

from collections.abc import Sequence

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.store.database import Database
from envcore.store.tables import policies


class Policies:
    """`own_fields` are those of a collection's own labels, and empty for the built-in ones."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, body: Json, collection: str | None, own_fields: Sequence[str]) -> None:
        row = {"body": body, "collection": collection, "fields": _joined(own_fields)}
        with self._database.writing() as connection:
            connection.execute(policies.insert(), {**row, "trained_at": now()})

    def latest_for(self, collection: str | None, own_fields: Sequence[str]) -> int | None:
        """The latest with those fields. With own labels, that collection's comes first."""
        query = sa.select(policies.c.number).filter_by(fields=_joined(own_fields))
        if own_fields:
            query = query.order_by((policies.c.collection == collection).desc())
        with self._database.reading() as connection:
            number: int | None = connection.scalar(
                query.order_by(policies.c.number.desc()).limit(1)
            )
        return number

    def body(self, number: int) -> Json:
        with self._database.reading() as connection:
            query = sa.select(policies.c.body).filter_by(number=number)
            body: Json = connection.execute(query).scalar_one()
        return body


def _joined(fields: Sequence[str]) -> str:
    return " ".join(sorted(fields))
