"""Episodes and steps as flat rows. They hold nothing that an episode's player was not told."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from envcore.core.data import Json
from envcore.store.store import Store
from envcore.store.tables import episodes, results, steps, tallies

_PAGE_SIZE = 200
ABOUT = ("env", "task_id", "seed", "split", "player", "run_id")
OF_AN_EPISODE = (
    *("collection", "rules", "origin", "parent_id", "fork_step", "assisted", "status"),
    *("score", "success", "total_reward", "step_count", "started_at"),
)
_OF_A_STEP = ("action", "reward", "done", "reasoning", "latency_ms", "at")
_KEY = (episodes.c.id.label("episode_id"), *(episodes.c[name] for name in ABOUT))
# The writer leaves the total out while feedback is deferred.
_IS_DEFERRED = (episodes.c.status == "open") & episodes.c.total_reward.is_(None)
_UNPAID: Json = {"reward": None, "findings": [], "components": []}


def episode_rows(store: Store, episode_ids: Sequence[str]) -> Iterator[Json]:
    query = sa.select(*_KEY, *(episodes.c[name] for name in OF_AN_EPISODE), results.c.tokens)
    query = query.add_columns(episodes.c.metadata)
    failed = sa.select(episodes.c.id, tallies.c.name).join_from(episodes, tallies)
    failed = failed.where(tallies.c.kind == "failure").order_by(tallies.c.step, tallies.c.name)
    for page in _pages(episode_ids):
        notes, failures = store.notes.on(page), {key: list[str]() for key in page}
        with store.database.reading() as connection:
            for episode_id, name in connection.execute(failed.where(episodes.c.id.in_(page))):
                failures[episode_id].append(name)
            named = query.outerjoin_from(episodes, results).where(episodes.c.id.in_(page))
            rows = connection.execute(named.order_by(episodes.c.number)).mappings().all()
        for row in rows:
            key = row["episode_id"]
            yield {**row, "failure_kinds": failures[key], **vars(notes[key])}


def step_rows(store: Store, episode_ids: Sequence[str]) -> Iterator[Json]:
    actor = sa.func.coalesce(steps.c.actor, episodes.c.player).label("actor")
    query = (
        sa.select(*_KEY, (steps.c["index"] + 1).label("step"), actor)
        .add_columns(*(steps.c[name] for name in _OF_A_STEP))
        .add_columns(steps.c.usage, steps.c.findings, steps.c.components, steps.c.refused)
        .add_columns(episodes.c.step_count, episodes.c.refused_at_end)
        .add_columns(_IS_DEFERRED.label("is_deferred"))
        .join_from(episodes, steps)
        .order_by(episodes.c.number, steps.c["index"])
    )
    for page in _pages(episode_ids):
        with store.database.reading() as connection:
            rows = connection.execute(query.where(episodes.c.id.in_(page))).mappings().all()
        yield from ({**row, **_UNPAID} if row["is_deferred"] else dict(row) for row in rows)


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
