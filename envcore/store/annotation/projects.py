"""Labelling projects: what is labelled, and under which settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa
from pydantic import Field

from envcore.core.data import Frozen, Json, quoted
from envcore.core.episode import new_id, now
from envcore.core.errors import ConflictError, NotFoundError
from envcore.core.labels.label_set import MAX_GUIDELINES_LENGTH, LabelSet
from envcore.core.scenario import Name
from envcore.store.annotation import label_sets
from envcore.store.database import Database
from envcore.store.tables import items, labels, project_items, projects

Kind = Literal["mail", "scenarios", "steps"]
Order = Literal["imported", "shuffled", "least_sure"]
MAX_OVERLAP = 20


class Settings(Frozen):
    overlap: int = Field(default=2, ge=1, le=MAX_OVERLAP)
    """How many people label each item."""
    fields: tuple[str, ...] = ()
    """For mail: which labels are asked for."""
    added_fields: tuple[str, ...] = ()
    """Those of them that came after the project began. Earlier labels come back for these."""
    guidelines: str = Field(default="", max_length=MAX_GUIDELINES_LENGTH)
    suggest: Name | None = None
    """The agent whose suggestion is shown."""
    lease_minutes: int = Field(default=15, ge=1, le=24 * 60)
    is_open: bool = True
    order: Order = "imported"
    """For mail: in which the emails are handed out."""
    embeddings: bool = False
    """Whether the models that learn from it use sentence embeddings."""


@dataclass(frozen=True)
class Project:
    number: int
    id: str
    name: str
    kind: Kind
    env: str
    collection: int | None
    settings: Settings
    label_set: LabelSet | None
    """Its collection's own."""


@dataclass(frozen=True)
class NewItem:
    key: str
    subject: Json
    episode_id: str | None = None


def placing_new_items(project: int) -> sa.Update:
    """At the end of the queue."""
    new = project_items.update().filter_by(project=project, is_full=False, position=None)
    return new.values(position=project_items.c.number)


class Projects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_for_collection(
        self, name: str, env: str, collection: int, settings: Settings, known: dict[str, Json]
    ) -> Project:
        """Of the whole collection. Items in `known` test annotators, and are not queued."""
        with self._database.writing() as connection:
            project = self._add(connection, name, "mail", env, collection, settings)
            keys = sa.select(sa.literal(project.number), items.c.key).order_by(items.c.number)
            queued = keys.where(items.c.collection == collection)
            connection.execute(project_items.insert().from_select(["project", "key"], queued))
            connection.execute(placing_new_items(project.number))
            for key, answers in known.items():
                item = project_items.update().filter_by(project=project.number, key=key)
                connection.execute(item.values(known=answers, state="known", is_full=True))
        return project

    def add(
        self, name: str, kind: Kind, env: str, settings: Settings, new: Sequence[NewItem]
    ) -> Project:
        with self._database.writing() as connection:
            project = self._add(connection, name, kind, env, None, settings)
            self._add_items(connection, project, new)
        return project

    def add_items(self, project: Project, new: Sequence[NewItem]) -> None:
        """Those that it has already stay as they are."""
        with self._database.writing() as connection:
            self._add_items(connection, project, new)

    def all(self) -> list[Project]:
        """The newest first."""
        return self._where(sa.true())

    def get(self, project_id: str) -> Project:
        if not (found := self._where(projects.c.id == project_id)):
            raise NotFoundError("There is no such labelling project. It may have been deleted.")
        return found[0]

    def of_collection(self, collection: int) -> Project | None:
        return next(iter(self._where(projects.c.collection == collection)), None)

    def delete(self, project: Project) -> None:
        worked_on = sa.exists().where(labels.c.project == project.number)
        with self._database.writing() as connection:
            if not connection.execute(
                projects.delete().where(projects.c.number == project.number, ~worked_on)
            ).rowcount:
                raise ConflictError(f"{quoted(project.name)} has annotators' work, so it is kept.")

    def _where(self, condition: sa.ColumnElement[bool]) -> list[Project]:
        query = projects.select().where(condition).order_by(projects.c.number.desc())
        with self._database.reading() as connection:
            return [
                Project(
                    *(row.number, row.id, row.name, row.kind, row.env, row.collection),
                    Settings(**row.settings),
                    label_sets.read(connection, row.collection),
                )
                for row in connection.execute(query).all()
            ]

    def _add_items(
        self, connection: sa.Connection, project: Project, new: Sequence[NewItem]
    ) -> None:
        rows = [{**vars(item), "project": project.number} for item in new]
        connection.execute(self._database.insert_if_new(project_items), rows)
        connection.execute(placing_new_items(project.number))

    def _add(
        self,
        connection: sa.Connection,
        name: str,
        kind: Kind,
        env: str,
        collection: int | None,
        settings: Settings,
    ) -> Project:
        project_id = new_id()[:12]
        row = {"id": project_id, "name": name, "kind": kind, "env": env, "collection": collection}
        number = connection.scalar(
            self._database.insert_if_new(projects).returning(projects.c.number),
            {**row, "settings": settings, "updated_at": now()},
        )
        if number is None:
            raise ConflictError(f"There is already a labelling project named {quoted(name)}.")
        label_set = label_sets.read(connection, collection)
        return Project(number, project_id, name, kind, env, collection, settings, label_set)
