"""People and agents who may sign in. Only the hash of each one's token is kept."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from envcore.core.data import quoted
from envcore.core.errors import NotFoundError
from envcore.store.database import Database
from envcore.store.prepared import Prepared
from envcore.store.tables import users

Role = Literal["admin", "annotator", "viewer"]

_USERS = sa.select(users.c.name, users.c.role)
_BY_TOKEN = _USERS.where(users.c.token_hash == sa.bindparam("hash"))


@dataclass(frozen=True)
class User:
    name: str
    role: Role


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._by_token = Prepared(_BY_TOKEN, database.engine.dialect)

    def add(self, name: str, role: Role) -> str:
        """Returns the token. For a name that exists, it replaces the old token and role."""
        token = secrets.token_hex(24)
        row = {"folded": name.casefold(), "name": name, "role": role, "token_hash": _hashed(token)}
        insert = self._database.insert_or_update(users, ["folded"], ["role", "token_hash"])
        with self._database.writing() as connection:
            connection.execute(insert, row)
        return token

    def revoke(self, name: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute(users.delete().filter_by(folded=name.casefold())).rowcount:
                raise NotFoundError(f"There is no user {quoted(name)}.")

    def all(self) -> list[User]:
        with self._database.reading() as connection:
            return [User(*row) for row in connection.execute(_USERS.order_by(users.c.folded))]

    def with_token(self, token: str) -> User | None:
        row = self._database.first_row(self._by_token, {"hash": _hashed(token)})
        return User(*row) if row else None


def _hashed(token: str) -> str:
    """A token is 192 random bits, so a quick hash is as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
