"""Protocol sessions: which episode each is playing. Stored, so that they outlive the server."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.core.episode import now
from envcore.store.database import Database
from envcore.store.tables import sessions
from envcore.store.waiting import Moment, WouldWaitError

IDLE_LIMIT = timedelta(days=1)
# Noting every use would add a write to every call.
_NOTED_EVERY = timedelta(minutes=10)
_BY_ID = sa.select(*sessions.c["env", "owner", "options", "episode_id", "used_at"]).where(
    sessions.c.id == sa.bindparam("session_id")
)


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
        """Opening one that exists changes nothing. A new one clears the expired ones away."""
        if self.find(session_id):
            return
        row = {"id": session_id, "env": env, "owner": owner, "options": options}
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(sessions.c.used_at <= now() - IDLE_LIMIT))
            insert = self._database.insert_if_new(sessions)
            connection.execute(insert, {**row, "opened_at": now(), "used_at": now()})

    def find(self, session_id: str) -> StoredSession | None:
        """Finding a session counts as using it. One that has been idle too long is not found."""
        with self._database.reading() as connection:
            row = connection.execute(_BY_ID, {"session_id": session_id}).first()
        if row is None or now() - row.used_at >= IDLE_LIMIT:
            return None
        if now() - row.used_at >= _NOTED_EVERY:
            # A read never waits for writers. The next use tries again.
            with suppress(WouldWaitError), Moment(), self._database.writing() as connection:
                connection.execute(sessions.update().filter_by(id=session_id).values(used_at=now()))
        return StoredSession(*row[:-1])

    def attach(self, session_id: str, episode_id: str, *, if_none: bool = False) -> None:
        update = sessions.update().filter_by(id=session_id).values(episode_id=episode_id)
        with self._database.writing() as connection:
            connection.execute(update.filter_by(episode_id=None) if if_none else update)

    def close(self, session_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(sessions.delete().filter_by(id=session_id))
