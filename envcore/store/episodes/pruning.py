"""Choosing old runs and episodes, and deleting them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from envcore.core.episode import LABELLING
from envcore.store.episodes.logs import IS_LABELLED
from envcore.store.store import Store
from envcore.store.tables import episodes, notes, runs

_IS_KEPT = sa.or_(
    IS_LABELLED,
    episodes.c.channel == LABELLING,
    sa.exists().where(notes.c.episode_id == episodes.c.id),
    # It says what `playthrough clean` has to remove from the server.
    (episodes.c.origin == "live") & (episodes.c.status == "open"),
)
_IS_EMPTY = ~sa.exists().where(episodes.c.run_id == runs.c.id)


@dataclass
class Pruned:
    """Of one run."""

    episode_ids: list[str] = field(default_factory=list)
    kept: int = 0


def choose(
    store: Store, run_ids: Sequence[str], before: datetime | None
) -> dict[str | None, Pruned]:
    """By run, with None for episodes in no run. A run is old only if all its episodes are."""
    query = sa.select(episodes.c.id, episodes.c.run_id, _IS_KEPT).order_by(episodes.c.number)
    planned = sa.select(runs.c.id).where(_IS_EMPTY)
    if run_ids:
        query = query.where(episodes.c.run_id.in_(run_ids))
        planned = planned.where(runs.c.id.in_(run_ids))
    if before:
        others = episodes.alias()
        recent = sa.select(others.c.run_id)
        recent = recent.where(others.c.started_at >= before, others.c.run_id.is_not(None))
        in_no_recent_run = episodes.c.run_id.is_(None) | episodes.c.run_id.not_in(recent)
        query = query.where(episodes.c.started_at < before, in_no_recent_run)
        planned = planned.where(runs.c.started_at < before)
    with store.database.reading() as connection:
        chosen = defaultdict[str | None, Pruned](Pruned)
        chosen |= {run_id: Pruned() for run_id in connection.scalars(planned)}
        for episode_id, run_id, is_kept in connection.execute(query):
            if is_kept:
                chosen[run_id].kept += 1
            else:
                chosen[run_id].episode_ids.append(episode_id)
    return dict(chosen)


def delete(store: Store, chosen: dict[str | None, Pruned]) -> int:
    """A run's plan goes with its last episode. Returns how many episodes went."""
    deleted = store.episodes.delete([one for run in chosen.values() for one in run.episode_ids])
    for run_id in filter(None, chosen):
        with store.database.writing() as connection:
            connection.execute(runs.delete().where(runs.c.id == run_id, _IS_EMPTY))
    return deleted
