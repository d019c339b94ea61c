"""Annotators' labels. They are only ever appended: a revision is a new row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.store.database import Database
from envcore.store.tables import collections, labels

Giver = Literal["person", "model"]
Standing = dict[tuple[str, str], Json]
"""By item and annotator, the latest answer to each field."""


@dataclass(frozen=True)
class Label:
    item: str
    annotator: str
    given_by: Giver
    answers: Json


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, collection: int, new: Sequence[Label]) -> tuple[int, int]:
        """Store those that say something new. Returns how many were first labels, and revisions."""
        with self._database.writing() as connection:
            # Writing the collection's row makes other writers wait.
            connection.execute(
                collections.update().filter_by(number=collection).values(updated_at=now())
            )
            standing = _standing(connection, collection)
            news = [
                label
                for label in new
                if not label.answers.items()
                <= standing.get((label.item, label.annotator), {}).items()
            ]
            if news:
                rows = [{**vars(label), "collection": collection, "at": now()} for label in news]
                connection.execute(labels.insert(), rows)
        revisions = sum((label.item, label.annotator) in standing for label in news)
        return len(news) - revisions, revisions

    def standing(self, collection: int) -> Standing:
        with self._database.reading() as connection:
            return _standing(connection, collection)


def _standing(connection: sa.Connection, collection: int) -> Standing:
    query = sa.select(labels.c["item"], labels.c.annotator, labels.c.answers)
    standing: Standing = {}
    for item, annotator, answers in connection.execute(
        query.filter_by(collection=collection).order_by(labels.c.number)
    ):
        standing.setdefault((item, annotator), {}).update(answers)
    return standing
