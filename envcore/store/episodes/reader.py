"""Turning rows back into an episode."""

import sqlalchemy as sa
from pydantic_core import from_json
from zstandard import ZstdError

from envcore.core.data import quoted, validated
from envcore.core.episode import Episode, Header
from envcore.core.errors import NotFoundError, StoreError
from envcore.store.episodes.blocks import steps_in
from envcore.store.packing import unpacked
from envcore.store.tables import documents, episodes, step_blocks

_EPISODE = episodes.select().where(episodes.c.id == sa.bindparam("episode_id"))
_DOCUMENTS = documents.select().where(documents.c.hash.in_(sa.bindparam("hashes")))
_BLOCKS = (
    sa.select(step_blocks.c.steps)
    .where(step_blocks.c.episode == sa.bindparam("number"))
    .order_by(step_blocks.c.start)
)


class DamagedEpisodeError(StoreError):
    """The stored rows do not make an episode."""


def read_episode(connection: sa.Connection, episode_id: str) -> Episode:
    row = connection.execute(_EPISODE, {"episode_id": episode_id}).first()
    if row is None:
        raise NotFoundError(f"There is no episode {quoted(episode_id)}.")
    stored = connection.execute(_DOCUMENTS, {"hashes": [row.scenario_hash, row.rules_hash]}).all()
    blocks = connection.scalars(_BLOCKS, {"number": row.number}).all()
    try:
        bodies = {key: from_json(unpacked(body)) for key, body in stored}
        episode = {
            "header": {field: getattr(row, field) for field in Header.model_fields},
            "engine_version": row.engine_version,
            "scenario": bodies.get(row.scenario_hash),
            "rules": bodies.get(row.rules_hash),
            "first_observation": from_json(unpacked(row.packed_first_observation)),
            "first_metadata": row.first_metadata,
            # A step stored since the first query belongs to a later reading.
            "steps": steps_in(blocks)[: row.step_count],
            "status": row.status,
            "end_reason": row.end_reason,
            "refused_at_end": row.refused_at_end,
            "result": {"score": row.score, "success": row.success},
        }
        return validated(Episode, episode)
    except (ValueError, ZstdError) as error:
        raise DamagedEpisodeError(f"Episode {episode_id} is damaged. {error}") from error
