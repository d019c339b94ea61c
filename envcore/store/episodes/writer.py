"""Turning an episode, and each step that it takes, into rows."""

from collections.abc import Sequence

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.core.data import Json, quoted
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError
from envcore.store.database import Database
from envcore.store.episodes.blocks import STEPS_A_BLOCK, block_for_now, block_of
from envcore.store.episodes.documents import ScenarioDocument, rules_document
from envcore.store.episodes.index_writer import IndexWriter
from envcore.store.episodes.indexing import index_of
from envcore.store.packing import packed
from envcore.store.prepared import Prepared
from envcore.store.tables import documents, episodes, step_blocks, tags

_BY_ID = episodes.c.id == sa.bindparam("episode_id")
_MOVED_ON = "Someone else moved this episode on. Read its state and retry."
_SO_FAR = ("step_count", "total_reward", "assisted", "refused_at_end")
_ENDING = ("status", "end_reason", "score", "success")


class EpisodeWriter:
    def __init__(self, database: Database) -> None:
        self._database, dialect = database, database.engine.dialect
        self._delete = Prepared(episodes.delete().where(_BY_ID), dialect)
        self._add_document = Prepared(database.insert_if_new(documents), dialect)
        self._add_episode = Prepared(
            database.insert_if_new(episodes).returning(episodes.c.number),
            dialect,
            set(episodes.c.keys()) - {"number"},
        )
        # Matches nothing if another writer has stepped or ended the episode in the meantime.
        unmoved = episodes.c.status == "open", episodes.c.step_count == sa.bindparam("known")
        advance = episodes.update().where(_BY_ID, *unmoved)
        self._advance = Prepared(advance, dialect, _SO_FAR)
        ending = advance.returning(episodes.c.number, episodes.c.scenario_hash)
        self._end = Prepared(ending, dialect, (*_SO_FAR, *_ENDING))
        number = sa.select(episodes.c.number).where(_BY_ID).scalar_subquery()
        block = step_blocks.insert().values(episode=number).inline()
        self._add_block = Prepared(block, dialect, ("start", "steps"))
        latest = step_blocks.delete().where(
            step_blocks.c.episode == number, step_blocks.c.start >= sa.bindparam("since")
        )
        self._drop_blocks = Prepared(latest, dialect)
        self._add_tag = Prepared(database.insert_if_new(tags), dialect)
        self._index = IndexWriter(dialect)

    def add(
        self,
        episode: Episode,
        *,
        replace: bool = False,
        tagged: Sequence[str] = (),
        document: ScenarioDocument | None = None,
    ) -> None:
        """`document` is that of its scenario, if it is at hand."""
        scenario, rules = episode.scenario, rules_document(episode.rules)
        document = document or ScenarioDocument(scenario)
        row: Json = {
            **vars(episode.header),
            **_so_far(episode),
            **_ending(episode),
            "engine_version": episode.engine_version,
            "scenario_hash": document.hash,
            "rules_hash": rules.hash,
            "packed_first_observation": packed(to_json(episode.first_observation)),
            "first_metadata": episode.first_metadata,
            "env": scenario.env,
            "task_id": str(scenario.task_id),
            "seed": scenario.seed,
            "split": scenario.split,
            "collection": scenario.collection,
            "rules": episode.rules.name,
        }
        stored = [{"hash": one.hash, "packed_body": one.packed_body} for one in (document, rules)]
        blocks = [
            {"start": start, "steps": block_of(episode.steps[start : start + STEPS_A_BLOCK])}
            for start in range(0, len(episode.steps), STEPS_A_BLOCK)
        ]
        index = index_of(episode)

        def statements(cursor: DBAPICursor) -> None:
            if replace:
                self._delete.run(cursor, {"episode_id": episode.id})
            for one in stored:
                self._add_document.run(cursor, one)
            self._add_episode.run(cursor, row)
            if not (added := cursor.fetchall()):
                raise ConflictError(f"episode_id {quoted(episode.id)} is taken. Choose another.")
            for block in blocks:
                self._add_block.run(cursor, {**block, "episode_id": episode.id})
            for tag in tagged:
                self._add_tag.run(cursor, {"episode_id": episode.id, "tag": tag})
            if index:
                self._index.write(cursor, index, added[0][0], row["scenario_hash"])

        self._database.write(statements)
        if index:
            self._index.note_commit(index)

    def advance(self, episode: Episode, known_steps: int) -> None:
        """Store the episode's status and the steps after the first `known_steps`."""
        named: Json = {"episode_id": episode.id}
        row = {**named, "known": known_steps, **_so_far(episode)}
        start, as_block = known_steps, block_for_now
        if not episode.is_open or row["step_count"] // STEPS_A_BLOCK > start // STEPS_A_BLOCK:
            start, as_block = start - start % STEPS_A_BLOCK, block_of
        # All that takes time is done first, since other writers wait for the statements.
        steps, index = episode.steps[start:], index_of(episode)
        block = {**named, "start": start, "steps": as_block(steps)} if steps else None

        def statements(cursor: DBAPICursor) -> None:
            if episode.is_open:
                self._advance.run(cursor, row)
                if not cursor.rowcount:
                    raise ConflictError(_MOVED_ON)
            else:
                self._end.run(cursor, row | _ending(episode))
                if not (ended := cursor.fetchall()):
                    raise ConflictError(_MOVED_ON)
                if index:
                    self._index.write(cursor, index, *ended[0])
            if start < known_steps:
                self._drop_blocks.run(cursor, {**named, "since": start})
            if block:
                self._add_block.run(cursor, block)

        self._database.write(statements)
        if index:
            self._index.note_commit(index)


def _so_far(episode: Episode) -> Json:
    return {
        "step_count": len(episode.steps),
        "total_reward": None if episode.defers_feedback else episode.total_reward,
        "assisted": episode.assisted,
        "refused_at_end": episode.refused_at_end,
    }


def _ending(episode: Episode) -> Json:
    return {"status": episode.status, "end_reason": episode.end_reason, **vars(episode.result)}
