"""The OpenEnv servers that the operator has added. Episodes name them, and hold no address."""

import sqlalchemy as sa

from envcore.core.data import Json, quoted
from envcore.core.errors import NotFoundError
from envcore.store.database import Database
from envcore.store.tables import servers


class Servers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, name: str, about: Json) -> None:
        insert = self._database.insert_or_update(servers, ["name"], ["about"])
        with self._database.writing() as connection:
            connection.execute(insert, {"name": name, "about": about})

    def all(self) -> dict[str, Json]:
        with self._database.reading() as connection:
            return {
                row.name: row.about
                for row in connection.execute(sa.select(servers).order_by("name"))
            }

    def get(self, name: str) -> Json:
        if name not in (known := self.all()):
            raise NotFoundError(
                f"There is no server {quoted(name)}. Add it in the Library, or with: "
                "playthrough server add NAME URL"
            )
        return known[name]

    def remove(self, name: str) -> None:
        self.get(name)
        with self._database.writing() as connection:
            connection.execute(servers.delete().filter_by(name=name))
