"""Writing and reading whole episodes."""

from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa

from envcore.core.data import Json, quoted, validated
from envcore.core.episode import Attribution, Episode, Header, Step
from envcore.core.errors import InvalidInputError, NotFoundError, StoreError
from envcore.store.database import Database
from envcore.store.episodes.writer import EpisodeWriter
from envcore.store.tables import (
    documents,
    episodes,
    extracts,
    labels,
    notes,
    project_items,
    results,
    steps,
    tags,
    tallies,
)

_BY_ID = episodes.c.id == sa.bindparam("episode_id")
_PROGRESS = sa.select(episodes.c.step_count, episodes.c.status).where(_BY_ID)
_DELETED_AT_ONCE = 200


class DamagedEpisodeError(StoreError):
    """The stored rows do not make an episode."""


class Episodes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._writer = EpisodeWriter(database)

    def add(self, episode: Episode, *, replace: bool = False, tags: Sequence[str] = ()) -> None:
        self._writer.add(episode, replace=replace, tagged=tags)

    def advance(self, episode: Episode, known_steps: int) -> None:
        self._writer.advance(episode, known_steps)

    def reopen(self, episode_id: str) -> None:
        """Let an errored episode go on from its last step."""
        errored = episodes.update().filter_by(id=episode_id, status="errored")
        reopened = errored.values(status="open", end_reason=None).returning(episodes.c.number)
        with self._database.writing() as connection:
            number = connection.scalar(reopened)
            for table in (results, extracts, tallies):
                connection.execute(table.delete().filter_by(episode=number))

    def index_all(self) -> None:
        """For episodes that ended under a schema without the index."""
        query = sa.select(episodes.c.id, episodes.c.number, episodes.c.scenario_hash)
        query = query.where(episodes.c.number.not_in(sa.select(results.c.episode)))
        with self._database.reading() as connection:
            missing = connection.execute(query.where(episodes.c.status != "open")).all()
        for episode_id, number, scenario_hash in missing:
            with suppress(DamagedEpisodeError):
                self._writer.add_index(self.get(episode_id), number, scenario_hash)

    def delete(self, episode_ids: Sequence[str]) -> int:
        """Returns how many went. Those that a labelling project refers to are kept."""
        unlabelled = [
            ~sa.exists().where(table.c.episode_id == episodes.c.id)
            for table in (project_items, labels)
        ]
        unused = [
            ~sa.exists().where(column == documents.c.hash)
            for column in (episodes.c.scenario_hash, episodes.c.rules_hash)
        ]
        deleted = 0
        for start in range(0, len(episode_ids), _DELETED_AT_ONCE):
            named = episodes.c.id.in_(episode_ids[start : start + _DELETED_AT_ONCE])
            delete = episodes.delete().where(named, *unlabelled)
            with self._database.writing() as connection:
                gone = connection.execute(delete.returning(episodes.c.id, episodes.c.scenario_hash))
                hashes = {row.id: row.scenario_hash for row in gone}
                for table in (tags, notes):
                    connection.execute(table.delete().where(table.c.episode_id.in_(hashes)))
                # A scenario may hold someone's mail.
                theirs = documents.c.hash.in_(hashes.values())
                connection.execute(documents.delete().where(theirs, *unused))
            deleted += len(hashes)
        return deleted

    def is_current(self, episode: Episode) -> bool:
        with self._database.reading() as connection:
            row = connection.execute(_PROGRESS, {"episode_id": episode.id}).first()
        return row is not None and tuple(row) == (len(episode.steps), episode.status)

    def get(self, episode_id: str) -> Episode:
        with self._database.reading() as connection:
            row = connection.execute(episodes.select().where(episodes.c.id == episode_id)).first()
            if row is None:
                raise NotFoundError(f"There is no episode {quoted(episode_id)}.")
            wanted = documents.c.hash.in_([row.scenario_hash, row.rules_hash])
            bodies = {d.hash: d.body for d in connection.execute(documents.select().where(wanted))}
            # A step stored since the first query belongs to a later reading.
            logged = steps.select().where(
                steps.c.episode == row.number, steps.c["index"] < row.step_count
            )
            step_rows = connection.execute(logged.order_by(steps.c["index"])).mappings().all()
        episode = {
            "header": {field: getattr(row, field) for field in Header.model_fields},
            "engine_version": row.engine_version,
            "scenario": bodies.get(row.scenario_hash),
            "rules": bodies.get(row.rules_hash),
            "first_observation": row.first_observation,
            "first_metadata": row.first_metadata,
            "steps": [_step_fields(step_row) for step_row in step_rows],
            "status": row.status,
            "end_reason": row.end_reason,
            "refused_at_end": row.refused_at_end,
            "result": {"score": row.score, "success": row.success},
        }
        try:
            return validated(Episode, episode)
        except InvalidInputError as error:
            raise DamagedEpisodeError(f"Episode {episode_id} is damaged. {error}") from error


def _step_fields(row: sa.RowMapping) -> Json:
    fields = {name: row[name] for name in Step.model_fields if name != "by"}
    by = {name: row[name] for name in Attribution.model_fields if row[name] is not None}
    return {**fields, "by": by}
