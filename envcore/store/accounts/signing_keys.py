"""Keys that the server signs with. Stored, so that every process and every start has the same."""

import secrets

import sqlalchemy as sa

from envcore.store.database import Database
from envcore.store.tables import signing_keys


class SigningKeys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, purpose: str) -> str:
        """Made on first use. Of two processes at once, both get the one that was stored first."""
        row = {"purpose": purpose, "secret": secrets.token_hex(32)}
        query = sa.select(signing_keys.c.secret).filter_by(purpose=purpose)
        with self._database.reading() as connection:
            if stored := connection.execute(query).scalar():
                return str(stored)
        with self._database.writing() as connection:
            connection.execute(self._database.insert_if_new(signing_keys), row)
            secret: str = connection.execute(query).scalar_one()
        return secret
