"""Writing and reading whole episodes."""

from collections.abc import Sequence

import sqlalchemy as sa

from envcore.core.episode import Episode
from envcore.store.database import Database
from envcore.store.episodes.documents import ScenarioDocument
from envcore.store.episodes.index_writer import INDEX_TABLES
from envcore.store.episodes.reader import read_episode
from envcore.store.episodes.writer import EpisodeWriter
from envcore.store.progress import Progress
from envcore.store.tables import documents, episodes, labels, notes, project_items, tags

_BY_ID = episodes.c.id == sa.bindparam("episode_id")
_PROGRESS = sa.select(episodes.c.step_count, episodes.c.status).where(_BY_ID)
_DELETED_AT_ONCE = 200
IS_LABELLED = sa.or_(
    *(sa.exists().where(table.c.episode_id == episodes.c.id) for table in (project_items, labels))
)


class Episodes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._writer = EpisodeWriter(database)

    def add(
        self,
        episode: Episode,
        *,
        replace: bool = False,
        tags: Sequence[str] = (),
        document: ScenarioDocument | None = None,
    ) -> None:
        self._writer.add(episode, replace=replace, tagged=tags, document=document)

    def advance(self, episode: Episode, known_steps: int) -> None:
        self._writer.advance(episode, known_steps)

    def reopen(self, episode_id: str) -> None:
        """Let an errored episode go on from its last step."""
        errored = episodes.update().filter_by(id=episode_id, status="errored")
        reopened = errored.values(status="open", end_reason=None).returning(episodes.c.number)
        with self._database.writing() as connection:
            number = connection.scalar(reopened)
            for table in INDEX_TABLES:
                connection.execute(table.delete().filter_by(episode=number))

    def delete(self, episode_ids: Sequence[str]) -> int:
        """Returns how many went. Those that a labelling project refers to are kept."""
        unused = [
            ~sa.exists().where(column == documents.c.hash)
            for column in (episodes.c.scenario_hash, episodes.c.rules_hash)
        ]
        deleted, progress = 0, Progress("Deleting episodes", len(episode_ids))
        for start in range(0, len(episode_ids), _DELETED_AT_ONCE):
            some = episode_ids[start : start + _DELETED_AT_ONCE]
            delete = episodes.delete().where(episodes.c.id.in_(some), ~IS_LABELLED)
            with self._database.writing() as connection:
                gone = connection.execute(delete.returning(episodes.c.id, episodes.c.scenario_hash))
                hashes = {row.id: row.scenario_hash for row in gone}
                for table in (tags, notes):
                    connection.execute(table.delete().where(table.c.episode_id.in_(hashes)))
                # A scenario may hold someone's mail.
                theirs = documents.c.hash.in_(hashes.values())
                connection.execute(documents.delete().where(theirs, *unused))
            deleted += len(hashes)
            progress.advance(len(some))
        return deleted

    def is_current(self, episode: Episode) -> bool:
        with self._database.reading() as connection:
            row = connection.execute(_PROGRESS, {"episode_id": episode.id}).first()
        return row is not None and tuple(row) == (len(episode.steps), episode.status)

    def get(self, episode_id: str) -> Episode:
        with self._database.reading() as connection:
            return read_episode(connection, episode_id)
