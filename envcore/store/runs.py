"""Batch runs: the plan of each, and how its episodes stand."""

from dataclasses import dataclass, fields

import sqlalchemy as sa

from envcore.core.data import Json, quoted
from envcore.core.episode import now
from envcore.core.errors import NotFoundError
from envcore.store.database import Database
from envcore.store.tables import episodes, runs


@dataclass(frozen=True)
class RunEpisode:
    id: str
    task_id: str
    seed: int
    status: str
    score: float | None
    success: bool | None
    end_reason: str | None


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run_id: str, plan: Json) -> None:
        with self._database.writing() as connection:
            connection.execute(runs.insert(), {"id": run_id, "plan": plan, "started_at": now()})

    def plan(self, run_id: str) -> Json:
        with self._database.reading() as connection:
            plan: Json | None = connection.scalar(sa.select(runs.c.plan).filter_by(id=run_id))
        if plan is None:
            raise NotFoundError(f"There is no run {quoted(run_id)}.")
        return plan

    def plans(self) -> dict[str, Json]:
        """The newest first."""
        query = sa.select(runs.c.id, runs.c.plan).order_by(runs.c.started_at.desc())
        with self._database.reading() as connection:
            return {row.id: row.plan for row in connection.execute(query)}

    def episode_ids(self, run_id: str) -> list[str]:
        found = [episode.id for episode in self.episodes(run_id)]
        if not found:
            self.plan(run_id)
        return found

    def episodes(self, run_id: str) -> list[RunEpisode]:
        query = sa.select(*(episodes.c[field.name] for field in fields(RunEpisode)))
        with self._database.reading() as connection:
            rows = connection.execute(query.filter_by(run_id=run_id).order_by(episodes.c.number))
            return [RunEpisode(*row) for row in rows]
