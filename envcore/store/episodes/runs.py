"""Batch runs: the plan of each, and how its episodes stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from envcore.core.data import Json, quoted
from envcore.core.episode import Status, now
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.store.database import Database
from envcore.store.episodes.returns import has_only_a_return, return_in
from envcore.store.tables import episodes, results, runs

_CHOICES = ("task_id", "split", "collection", "rules")
_IN_USE = sa.select(episodes.c.run_id).where(episodes.c.run_id.is_not(None)).distinct()
_FROM_EPISODES = sa.select(
    episodes.c.run_id,
    sa.func.min(episodes.c.env),
    sa.case(
        (sa.func.count(episodes.c.player.distinct()) == 1, sa.func.min(episodes.c.player)),
        else_="several players",
    ),
    sa.func.count(),
    # Each only where all the episodes share it.
    *(
        sa.case((sa.func.count(episodes.c[name].distinct()) == 1, sa.func.min(episodes.c[name])))
        for name in _CHOICES
    ),
).group_by(episodes.c.run_id)
_PLAYED_OUT = episodes.c.status.in_(("finished", "stopped"))
_RUN_EPISODES: sa.Select[*tuple[Any, ...]] = sa.select(
    *episodes.c["id", "task_id", "seed", "status", "score", "success", "end_reason"],
    return_in(episodes, _PLAYED_OUT),
    has_only_a_return(episodes, _PLAYED_OUT),
)
_AT_ONCE = 500
_PLAYED = (
    sa.select(results.c.run_id, sa.func.count())
    .where(results.c.outcome != "errored")
    .group_by(results.c.run_id)
)


@dataclass(frozen=True)
class RunEpisode:
    id: str
    task_id: str
    seed: int
    status: str
    score: float | None
    success: bool | None
    end_reason: str | None
    earned: float | None = None
    """Its return."""
    has_only_a_return: bool = False


@dataclass(frozen=True)
class Outline:
    """What tells one run from another."""

    id: str
    env: str
    agent: str
    size: int
    task_id: int | str | None
    split: str | None
    collection: str | None
    rules: str | None
    played: int | None = None
    """How many of its episodes have a result. Known only of a run with a plan in this store."""

    @property
    def is_complete(self) -> bool:
        return self.played is None or self.played >= self.size

    @classmethod
    def of_plan(cls, run_id: str, plan: Json) -> "Outline":
        chosen = ((plan["options"] | plan).get(name) for name in _CHOICES)
        return cls(run_id, plan["env"], plan["agent"], plan["episodes"] * plan["repeats"], *chosen)


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run_id: str, plan: Json) -> None:
        with self._database.writing() as connection:
            connection.execute(runs.insert(), {"id": run_id, "plan": plan, "started_at": now()})

    def change_plan(self, run_id: str, plan: Json) -> None:
        with self._database.writing() as connection:
            connection.execute(runs.update().filter_by(id=run_id).values(plan=plan))

    def plan(self, run_id: str) -> Json:
        with self._database.reading() as connection:
            plan: Json | None = connection.scalar(sa.select(runs.c.plan).filter_by(id=run_id))
        if plan is None:
            raise NotFoundError(f"No run {quoted(run_id)} was started in this store.")
        return plan

    def require_joinable(self, run_id: str, owner: str | None = None) -> None:
        """For a run that a player names. With `owner`, it may hold only their episodes."""
        first = sa.select(episodes.c.owner).filter_by(run_id=run_id).order_by(episodes.c.number)
        with self._database.reading() as connection:
            is_planned = connection.scalar(sa.select(runs.c.id).filter_by(id=run_id))
            is_anothers = owner and connection.scalar(first.limit(1)) not in (None, owner)
        if is_planned or is_anothers:
            whose = "a planned run" if is_planned else "someone else's run"
            raise ConflictError(f"run_id {quoted(run_id)} is that of {whose}. Choose another.")

    def of_episodes(self, episode_ids: Sequence[str]) -> dict[str, str | None]:
        """The run of each of them that is stored."""
        found: dict[str, str | None] = {}
        with self._database.reading() as connection:
            for start in range(0, len(episode_ids), _AT_ONCE):
                named = episodes.c.id.in_(episode_ids[start : start + _AT_ONCE])
                rows = connection.execute(sa.select(*episodes.c["id", "run_id"]).where(named))
                found |= {row.id: row.run_id for row in rows}
        return found

    def outlines(self) -> dict[str, Outline]:
        """The newest first, then those with no plan: imported, recorded or named at a reset."""
        planned = sa.select(runs.c.id, runs.c.plan).order_by(runs.c.started_at.desc())
        with self._database.reading() as connection:
            played = {row[0]: row[1] for row in connection.execute(_PLAYED)}
            found = {
                row.id: replace(Outline.of_plan(*row), played=played.get(row.id, 0))
                for row in connection.execute(planned)
            }
            unplanned = set(connection.scalars(_IN_USE)) - found.keys()
            imported = _FROM_EPISODES.where(episodes.c.run_id.in_(unplanned))
            imported = imported.order_by(sa.func.max(episodes.c.number).desc())
            return found | {row[0]: Outline(*row) for row in connection.execute(imported)}

    def incomplete(self, env: str, outlines: Mapping[str, Outline]) -> list[Outline]:
        """The newest first. One whose episodes have all been deleted is left out."""
        with self._database.reading() as connection:
            in_use = set(connection.scalars(_IN_USE))
        own = (run for run in outlines.values() if run.env == env and run.id in in_use)
        return [run for run in own if not run.is_complete]

    def full_id(self, typed: str) -> str:
        """The dashboard shows only an id's start, which is enough if no other run shares it."""
        known, start = self.outlines(), typed.strip().lower()
        if typed in known:
            return typed
        matches = [run_id for run_id in known if start and run_id.lower().startswith(start)]
        if len(matches) > 1:
            raise InvalidInputError(f"{quoted(typed)} could be {' or '.join(matches[:5])}.")
        if not matches:
            raise NotFoundError(f"There is no run {quoted(typed)}.")
        return matches[0]

    def episode_ids(self, run_id: str) -> list[str]:
        return [episode.id for episode in self.episodes(self.full_id(run_id))]

    def episodes(
        self, run_id: str, *statuses: Status, limit: int | None = None
    ) -> list[RunEpisode]:
        """With `statuses`, only those that have one of them."""
        query = _RUN_EPISODES.where(episodes.c.status.in_(statuses)) if statuses else _RUN_EPISODES
        with self._database.reading() as connection:
            query = query.filter_by(run_id=run_id).order_by(episodes.c.number).limit(limit)
            rows = connection.execute(query)
            return [RunEpisode(*row) for row in rows]
