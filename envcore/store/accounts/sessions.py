"""Protocol sessions: which episode each is playing. Stored, so that they outlive the server."""

from dataclasses import dataclass

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.store.database import Database
from envcore.store.tables import sessions

_BY_ID = sa.select(
    sessions.c.env, sessions.c.owner, sessions.c.options, sessions.c.episode_id
).where(sessions.c.id == sa.bindparam("session_id"))


@dataclass(frozen=True)
class StoredSession:
    env: str
    owner: str
    options: Json
    """The reset options of an episode that starts on first use."""
    episode_id: str | None


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def open(self, session_id: str, env: str, owner: str, options: Json) -> None:
        """Opening one that exists changes nothing."""
        row = {"id": session_id, "env": env, "owner": owner, "options": options, "opened_at": now()}
        with self._database.writing() as connection:
            connection.execute(self._database.insert_if_new(sessions), row)

    def find(self, session_id: str) -> StoredSession | None:
        with self._database.reading() as connection:
            row = connection.execute(_BY_ID, {"session_id": session_id}).first()
        return StoredSession(*row) if row else None

    def attach(self, session_id: str, episode_id: str, *, if_none: bool = False) -> None:
        update = sessions.update().filter_by(id=session_id).values(episode_id=episode_id)
        with self._database.writing() as connection:
            connection.execute(update.filter_by(episode_id=None) if if_none else update)

    def close(self, session_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(sessions.delete().filter_by(id=session_id))
