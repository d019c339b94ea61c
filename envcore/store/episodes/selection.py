"""Which ended episodes a question is about."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from envcore.store.episodes import tallies
from envcore.store.tables import episodes, results, tags

OUTCOMES = ("success", "failure", "ungraded", "errored")
COLUMNS = (
    *("env", "task_id", "split", "collection", "player", "run_id", "rules", "outcome"),
    "training_step",
)


@dataclass(frozen=True)
class Selection:
    """Each part that is given narrows it."""

    env: str | None = None
    task_id: str | None = None
    split: str | None = None
    player: str | None = None
    run_id: str | None = None
    rules: str | None = None
    outcome: str | None = None
    tag: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    step_labels: tuple[tuple[str, str], ...] = ()
    """The kind and name of tallies that they have, such as ("failure", "gave up")."""
    among: tuple[int, ...] | None = None
    """The numbers of the episodes that a search found."""
    scenario_of: str | None = None
    """An episode whose scenario they share."""
    last_number: int | None = None
    only_built_in: bool = False
    collection: str | None = None
    training_step: int | None = None

    def up_to(self, number: int) -> "Selection":
        return replace(self, last_number=number)

    def columns(self) -> dict[str, Any]:
        """The parts that ask for one value of a column."""
        return {name: value for name in COLUMNS if (value := getattr(self, name)) is not None}

    def conditions(self) -> list[sa.ColumnElement[bool]]:
        found = [results.c[name] == value for name, value in self.columns().items()]
        if self.only_built_in:
            found.append(results.c.collection.is_(None))
        if self.since:
            found.append(results.c.started_at >= self.since)
        if self.before:
            found.append(results.c.started_at < self.before)
        if self.among is not None:
            found.append(results.c.episode.in_(self.among))
        if self.last_number is not None:
            found.append(results.c.episode <= self.last_number)
        if self.scenario_of is not None:
            model, its = episodes.alias(), results.alias()
            key = sa.select(its.c.scenario_key).join_from(its, model)
            key = key.where(model.c.id == self.scenario_of)
            found.append(results.c.scenario_key == key.scalar_subquery())
        if self.tag is not None:
            tagged = episodes.alias()
            numbers = sa.select(tagged.c.number).join(tags, tags.c.episode_id == tagged.c.id)
            found.append(results.c.episode.in_(numbers.where(tags.c.tag == self.tag)))
        return found + [tallies.has(results.c.episode, name) for name in self.step_labels]
