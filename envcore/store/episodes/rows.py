"""Episodes and steps as flat rows. They hold nothing that an episode's player was not told."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.store.episodes.blocks import steps_in
from envcore.store.episodes.tallies import first_step
from envcore.store.store import Store
from envcore.store.tables import episodes, results, step_blocks, tally_lists

_PAGE_SIZE = 200
ABOUT = ("env", "task_id", "seed", "split", "player", "run_id")
OF_AN_EPISODE = (
    *("collection", "rules", "origin", "parent_id", "fork_step", "assisted", "status"),
    *("score", "success", "total_reward", "step_count", "started_at"),
)
_OF_A_STEP = ("action", "reward", "done", "findings", "components")
_OF_ITS_PLAYER = ("reasoning", "latency_ms", "usage")
_KEY = (episodes.c.id.label("episode_id"), *(episodes.c[name] for name in ABOUT))
# The writer leaves the total out while feedback is deferred.
_IS_DEFERRED = (episodes.c.status == "open") & episodes.c.total_reward.is_(None)
_UNPAID: Json = {"reward": None, "findings": [], "components": []}


def episode_rows(store: Store, episode_ids: Sequence[str]) -> Iterator[Json]:
    query = sa.select(*_KEY, *(episodes.c[name] for name in OF_AN_EPISODE), results.c.tokens)
    query = query.add_columns(episodes.c.metadata, results.c.failures, tally_lists.c.tallies)
    query = query.select_from(episodes.outerjoin(results).outerjoin(tally_lists))
    for page in _pages(episode_ids):
        notes, named = store.notes.on(page), query.where(episodes.c.id.in_(page))
        with store.database.reading() as connection:
            rows = connection.execute(named.order_by(episodes.c.number)).mappings().all()
        for row in map(dict, rows):
            names, tallies = (row.pop("failures") or "").splitlines(), row.pop("tallies")
            failures = sorted((first_step(tallies, ("failure", name)), name) for name in names)
            row["failure_kinds"] = [name for _, name in failures]
            yield row | vars(notes[row["episode_id"]])


def step_rows(store: Store, episode_ids: Sequence[str]) -> Iterator[Json]:
    query = (
        sa.select(*_KEY, episodes.c.step_count, episodes.c.refused_at_end)
        .add_columns(_IS_DEFERRED.label("is_deferred"), step_blocks.c.steps)
        .join_from(episodes, step_blocks)
        .order_by(episodes.c.number, step_blocks.c.start)
    )
    for page in _pages(episode_ids):
        with store.database.reading() as connection:
            rows = connection.execute(query.where(episodes.c.id.in_(page))).mappings().all()
        for row in map(dict, rows):
            for step in steps_in([row.pop("steps")]):
                flat = row | _flat(step, row["player"])
                yield flat | _UNPAID if row["is_deferred"] else flat


def _flat(step: Json, player: str) -> Json:
    by = step["by"]
    return {
        "step": step["index"] + 1,
        "actor": by.get("actor") or player,
        "at": datetime.fromisoformat(step["at"]).astimezone(UTC),
        "refused": by.get("refused", []),
        **{name: step[name] for name in _OF_A_STEP},
        **{name: by.get(name) for name in _OF_ITS_PLAYER},
    }


def count_spent_without_a_step(store: Store, episode_ids: Sequence[str]) -> int:
    """The episodes whose tokens no row of steps can hold."""
    query = sa.select(sa.func.count()).select_from(episodes.join(results))
    query = query.where(episodes.c.step_count == 0, results.c.tokens > 0)
    with store.database.reading() as connection:
        return sum(
            connection.execute(query.where(episodes.c.id.in_(page))).scalar_one()
            for page in _pages(episode_ids)
        )


def _pages(episode_ids: Sequence[str]) -> Iterator[Sequence[str]]:
    return (episode_ids[n : n + _PAGE_SIZE] for n in range(0, len(episode_ids), _PAGE_SIZE))
