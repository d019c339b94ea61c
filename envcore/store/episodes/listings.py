"""Lists of episodes, read without their steps."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

import sqlalchemy as sa

from envcore.core.data import Json, quoted
from envcore.core.episode import CHALLENGE, LABELLING
from envcore.core.errors import NotFoundError
from envcore.store.database import Database
from envcore.store.packing import PackedJson
from envcore.store.tables import episodes

_LISTED = episodes.c.channel != LABELLING


@dataclass(frozen=True)
class Summary:
    id: str
    env: str
    task_id: str
    seed: int
    collection: str | None
    player: str
    status: str
    score: float | None
    step_count: int
    assisted: bool
    parent_id: str | None
    fork_step: int | None
    started_at: datetime
    origin: str
    channel: str
    total_reward: float | None
    metadata: Json | None
    opening: Json | None
    """The first observation of a foreign log, which has no seed to go by."""


@dataclass(frozen=True)
class Audience:
    """With an owner, a list has only theirs, and with `public` the ended ones on built-in data."""

    owner: str | None = None
    public: bool = False

    def condition(self) -> sa.ColumnElement[bool]:
        if self.owner is None:
            return _LISTED
        is_public = sa.and_(
            episodes.c.status != "open",
            episodes.c.origin == "simulated",
            episodes.c.collection.is_(None),
            episodes.c.channel != "import",
            ~sa.func.coalesce(episodes.c.run_id, "").startswith(CHALLENGE),
        )
        return _LISTED & (
            (episodes.c.owner == self.owner) | (is_public if self.public else sa.false())
        )


_EVERYONE = Audience()
_OPENING = sa.type_coerce(
    sa.case((episodes.c.origin == "foreign", episodes.c.packed_first_observation)), PackedJson
)
_SUMMARIES = sa.select(*(episodes.c.get(field.name, _OPENING) for field in fields(Summary)))


class Listings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def recent(
        self,
        limit: int,
        *,
        skip: int = 0,
        parent_id: str | None = None,
        audience: Audience = _EVERYONE,
    ) -> list[Summary]:
        query = _SUMMARIES.where(audience.condition())
        if parent_id:
            query = query.where(episodes.c.parent_id == parent_id)
        with self._database.reading() as connection:
            newest = query.order_by(episodes.c.number.desc()).offset(skip).limit(limit)
            return [Summary(*row) for row in connection.execute(newest)]

    def named(self, episode_ids: Sequence[str]) -> list[Summary]:
        """In the order given. Ids that are not stored are passed over."""
        with self._database.reading() as connection:
            rows = connection.execute(_SUMMARIES.where(episodes.c.id.in_(episode_ids)))
            found = {row.id: Summary(*row) for row in rows}
        return [found[episode_id] for episode_id in episode_ids if episode_id in found]

    def of_run(self, run_id: str) -> list[Summary]:
        """The oldest first."""
        query = _SUMMARIES.where(episodes.c.run_id == run_id).order_by(episodes.c.number)
        with self._database.reading() as connection:
            return [Summary(*row) for row in connection.execute(query)]

    def seeds_played(self, player: str, env: str, task_id: int | str) -> set[int]:
        query = sa.select(episodes.c.seed).filter_by(player=player, env=env, task_id=str(task_id))
        with self._database.reading() as connection:
            return set(connection.scalars(query.distinct()))

    def count(self, audience: Audience = _EVERYONE) -> int:
        query = sa.select(sa.func.count(episodes.c.number)).where(audience.condition())
        with self._database.reading() as connection:
            return connection.execute(query).scalar_one()

    def ids(self, named: Sequence[str] | None = None) -> list[str]:
        """The named episodes, which must all exist; with none named, every one, oldest first."""
        query = sa.select(episodes.c.id).order_by(episodes.c.number)
        with self._database.reading() as connection:
            for episode_id in named or ():
                if connection.scalar(query.filter_by(id=episode_id)) is None:
                    raise NotFoundError(f"There is no episode {quoted(episode_id)}.")
            return list(dict.fromkeys(named or connection.scalars(query)))

    def for_training(self, *, assisted: bool, successful: bool, include_test: bool) -> list[str]:
        """All that could give a row of training data, as far as can be told without their steps.

        One that was played as a label is judged by the label, and need not have succeeded.
        """
        wanted = [episodes.c.step_count > 0]
        wanted += [episodes.c.assisted] * assisted
        wanted += [episodes.c.success | ~_LISTED] * successful
        wanted += [episodes.c.split != "test"] * (not include_test)
        query = sa.select(episodes.c.id).where(*wanted).order_by(episodes.c.number)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def values(self, column: Literal["player", "run_id"], env: str) -> list[str]:
        query = sa.select(episodes.c[column]).filter_by(env=env).where(_LISTED).distinct()
        with self._database.reading() as connection:
            return sorted(filter(None, connection.scalars(query)))

    def played_by(self, player: str, env: str, run_id: str | None) -> list[str]:
        """The newest first."""
        query = sa.select(episodes.c.id).filter_by(player=player, env=env).where(_LISTED)
        query = query.filter_by(run_id=run_id) if run_id else query
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(episodes.c.number.desc())))

    def on_collection(self, env: str, collection: str, limit: int) -> list[str]:
        query = sa.select(episodes.c.id).filter_by(env=env, collection=collection).where(_LISTED)
        with self._database.reading() as connection:
            return list(connection.scalars(query.order_by(episodes.c.number.desc()).limit(limit)))

    def open_live(self) -> list[str]:
        query = sa.select(episodes.c.id).filter_by(origin="live", status="open")
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def latest_id(self, env: str, owner: str, channel: str) -> str | None:
        query = sa.select(episodes.c.id).filter_by(env=env, owner=owner, channel=channel)
        with self._database.reading() as connection:
            latest: str | None = connection.scalar(
                query.order_by(episodes.c.number.desc()).limit(1)
            )
        return latest
