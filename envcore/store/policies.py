"""Learned policies. The latest is the one that plays."""

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.store.database import Database
from envcore.store.tables import policies


class Policies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, body: Json) -> None:
        with self._database.writing() as connection:
            connection.execute(policies.insert(), {"body": body, "trained_at": now()})

    def latest(self) -> Json | None:
        query = sa.select(policies.c.body).order_by(policies.c.number.desc()).limit(1)
        with self._database.reading() as connection:
            body: Json | None = connection.scalar(query)
        return body

    def exist(self) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(policies.c.number).limit(1)) is not None
