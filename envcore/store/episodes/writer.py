"""Turning an episode, and each step that it takes, into rows."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.core.data import Json, content_hash, quoted
from envcore.core.episode import Episode, Step
from envcore.core.errors import ConflictError
from envcore.store.database import Database
from envcore.store.episodes.indexing import Index, index_of
from envcore.store.episodes.rules_documents import documented
from envcore.store.prepared import Prepared
from envcore.store.tables import documents, episodes, extracts, results, steps, tags, tallies

_BY_ID = episodes.c.id == sa.bindparam("episode_id")
_PROGRESS = (
    *("status", "end_reason", "refused_at_end", "score", "success"),
    *("step_count", "total_reward", "assisted"),
)


class EpisodeWriter:
    def __init__(self, database: Database) -> None:
        self._database, dialect = database, database.engine.dialect
        self._delete = Prepared(episodes.delete().where(_BY_ID), dialect)
        self._add_documents = Prepared(database.insert_if_new(documents), dialect)
        self._add_episode = Prepared(
            database.insert_if_new(episodes).returning(episodes.c.number),
            dialect,
            set(episodes.c.keys()) - {"number"},
        )
        # Matches nothing if another writer has stepped or ended the episode in the meantime.
        unmoved = episodes.c.status == "open", episodes.c.step_count == sa.bindparam("known")
        advance = episodes.update().where(_BY_ID, *unmoved)
        self._advance = Prepared(
            advance.returning(episodes.c.number, episodes.c.scenario_hash), dialect, _PROGRESS
        )
        self._add_steps = Prepared(steps.insert(), dialect)
        self._add_tags = Prepared(database.insert_if_new(tags), dialect)
        self._add_index = [Prepared(t.insert(), dialect) for t in (results, extracts, tallies)]

    def add(self, episode: Episode, *, replace: bool = False, tagged: Sequence[str] = ()) -> None:
        scenario, rules = episode.scenario, documented(episode.rules)
        # The large parts are JSON already, and copying them is a tenth of a reset.
        large = {"world": scenario.world, "hidden": scenario.hidden}
        body = scenario.model_dump(mode="json", exclude=set(large)) | large
        row: Json = {
            **vars(episode.header),
            **_progress_row(episode),
            "engine_version": episode.engine_version,
            "scenario_hash": content_hash(body),
            "rules_hash": rules.hash,
            "first_observation": episode.first_observation,
            "first_metadata": episode.first_metadata,
            "env": scenario.env,
            "task_id": str(scenario.task_id),
            "seed": scenario.seed,
            "split": scenario.split,
            "collection": scenario.collection,
            "rules": episode.rules.name,
        }
        stored = [
            {"hash": row["scenario_hash"], "body": body},
            {"hash": rules.hash, "body": rules.body},
        ]
        index = index_of(episode)
        with self._database.cursor() as cursor:
            if replace:
                self._delete.run(cursor, {"episode_id": episode.id})
            self._add_documents.run_for_each(cursor, stored)
            self._add_episode.run(cursor, row)
            if not (added := cursor.fetchall()):
                raise ConflictError(f"episode_id {quoted(episode.id)} is taken. Choose another.")
            self._write(cursor, episode.steps, index, added[0][0], row["scenario_hash"])
            self._add_tags.run_for_each(
                cursor, ({"episode_id": episode.id, "tag": t} for t in tagged)
            )

    def advance(self, episode: Episode, known_steps: int) -> None:
        """Store the episode's status and the steps after the first `known_steps`."""
        values = {"episode_id": episode.id, "known": known_steps, **_progress_row(episode)}
        index = index_of(episode)
        with self._database.cursor() as cursor:
            self._advance.run(cursor, values)
            if not (advanced := cursor.fetchall()):
                raise ConflictError("Someone else moved this episode on. Read its state and retry.")
            self._write(cursor, episode.steps[known_steps:], index, *advanced[0])

    def add_index(self, episode: Episode, number: int, scenario_hash: str) -> None:
        with self._database.cursor() as cursor:
            self._write(cursor, (), index_of(episode), number, scenario_hash)

    def _write(
        self,
        cursor: DBAPICursor,
        new: tuple[Step, ...],
        index: Index | None,
        number: int,
        scenario_hash: str,
    ) -> None:
        rows = ({**vars(step), **vars(step.by), "episode": number} for step in new)
        self._add_steps.run_for_each(cursor, rows)
        if index:
            for insert, part in zip(self._add_index, index.rows(scenario_hash), strict=True):
                insert.run_for_each(cursor, ({**row, "episode": number} for row in part))


def _progress_row(episode: Episode) -> Json:
    return {
        "status": episode.status,
        "end_reason": episode.end_reason,
        "refused_at_end": episode.refused_at_end,
        "score": episode.result.score,
        "success": episode.result.success,
        "step_count": len(episode.steps),
        "total_reward": None if episode.defers_feedback else episode.total_reward,
        "assisted": episode.assisted,
    }
