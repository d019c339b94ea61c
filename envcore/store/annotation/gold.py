"""Published versions of a project's gold. None is ever changed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.core.errors import ConflictError
from envcore.store.database import Database
from envcore.store.tables import gold, gold_versions, project_items


@dataclass(frozen=True)
class GoldItem:
    key: str
    answers: Json
    provenance: Json


@dataclass(frozen=True)
class Version:
    number: int
    version: int
    published_by: str
    published_at: datetime
    size: int
    changed: int
    """Items that were added, altered or taken out since the version before."""


class Gold:
    def __init__(self, database: Database) -> None:
        self._database = database

    def versions(self, project: int) -> list[Version]:
        """The newest first."""
        query = sa.select(*(gold_versions.c[field.name] for field in fields(Version)))
        newest = query.filter_by(project=project).order_by(gold_versions.c.version.desc())
        with self._database.reading() as connection:
            return [Version(*row) for row in connection.execute(newest)]

    def items(self, project: int, version: Version) -> list[GoldItem]:
        query = (
            sa.select(gold.c.key, gold.c.answers, gold.c.provenance)
            .join(
                project_items,
                (project_items.c.project == project) & (project_items.c.key == gold.c.key),
            )
            .where(gold.c.version == version.number)
        )
        with self._database.reading() as connection:
            return [
                GoldItem(*row) for row in connection.execute(query.order_by(project_items.c.number))
            ]

    def add(
        self, project: int, version: int, by: str, items: Sequence[GoldItem], changed: int
    ) -> Version:
        facts = {"version": version, "published_by": by, "size": len(items), "changed": changed}
        insert = self._database.insert_if_new(gold_versions).returning(gold_versions.c.number)
        at = now()
        with self._database.writing() as connection:
            number = connection.scalar(insert, {**facts, "project": project, "published_at": at})
            if number is None:
                raise ConflictError(f"Someone else has just published version {version}.")
            connection.execute(gold.insert(), [{**vars(i), "version": number} for i in items])
        return Version(number, version, by, at, len(items), changed)
