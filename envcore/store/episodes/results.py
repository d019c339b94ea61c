"""Questions about many ended episodes, answered from what `indexing` wrote."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, cast

import sqlalchemy as sa

from envcore.store.database import Database
from envcore.store.episodes.cells import KeptCells, cells_of
from envcore.store.episodes.counting import Breakdown, Tallies
from envcore.store.episodes.groups import (
    FIGURES,
    FINGERPRINT,
    ONLY_RETURN,
    PLAYED_OUT,
    RETURN,
    Column,
    Group,
)
from envcore.store.episodes.search_text import STEP_BREAK, folded
from envcore.store.episodes.selection import Selection
from envcore.store.episodes.tallies import first_step
from envcore.store.packing import PackedText, unpacked
from envcore.store.tables import episodes, extracts, results, tally_lists

MAX_FOUND = 5000
_AT_ONCE = 1000
_FINDINGS = sa.type_coerce(extracts.c.packed_findings, PackedText).label("findings")

Try = tuple[str, int, float | None, float | None, float]
"""A player, a key for a scenario with its rules, the score, 1 or 0 for success, and the return."""


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cells = KeptCells()

    def groups(self, selection: Selection, *by: Column) -> list[Group]:
        """With no columns, one group of all."""
        keys = [results.c[name] for name in by]
        query = sa.select(*keys, *FIGURES).group_by(*keys).order_by(*keys)
        return [Group(row[: len(by)], *row[len(by) :]) for row in self._rows(query, selection)]

    def edition(self) -> tuple[int, int]:
        """The last episode's number, and how many there are."""
        query = sa.select(sa.func.max(results.c.episode), sa.func.count(results.c.episode))
        ((last, count),) = self._rows(query, Selection())
        return last or 0, count

    def fingerprint(self) -> tuple[Any, ...]:
        """For caches."""
        return tuple(self._rows(sa.select(*FINGERPRINT), Selection())[0])

    def count_without_tokens(self, selection: Selection) -> int:
        query = sa.select(sa.func.count(results.c.episode))
        return int(self._rows(query.where(PLAYED_OUT, results.c.tokens.is_(None)), selection)[0][0])

    def combinations(self, *columns: Column) -> list[tuple[Any, ...]]:
        query = sa.select(*(results.c[name] for name in columns)).distinct()
        return [tuple(row) for row in self._rows(query, Selection())]

    def tallies(self, selection: Selection) -> Tallies:
        with self._database.reading() as connection:
            return Tallies.of(connection, cells_of(connection, *selection.conditions()))

    def breakdown(self, selection: Selection) -> Breakdown:
        """For one who will ask again: the first call reads every episode, and later ones few."""
        with self._database.reading() as connection:
            cells = self._cells.of(connection, selection)
            return Breakdown(cells, Tallies.of(connection, cells))

    def newest(self, selection: Selection, limit: int | None, skip: int = 0) -> dict[str, int]:
        """Ids, each with the first step that shows the selection's last mark."""
        query = sa.select(episodes.c.id).join_from(results, episodes)
        query = query.order_by(results.c.episode.desc()).limit(limit).offset(skip)
        if not selection.step_labels:
            return {episode_id: 0 for (episode_id,) in self._rows(query, selection)}
        query = query.add_columns(tally_lists.c.tallies).join(tally_lists, _beside(tally_lists))
        mark = selection.step_labels[-1]
        return {key: first_step(its, mark) for key, its in self._rows(query, selection)}

    def search(self, selection: Selection, text: str) -> tuple[int, ...]:
        """The numbers of the newest episodes whose steps hold the text, in any case."""
        query = sa.select(results.c.episode, extracts.c.packed_text)
        query = query.join_from(results, extracts, _beside(extracts)).where(*selection.conditions())
        query = query.order_by(results.c.episode.desc()).execution_options(yield_per=_AT_ONCE)
        wanted = folded(text).encode()
        with self._database.reading() as connection, connection.execute(query) as rows:
            found = (number for number, its in rows if wanted in unpacked(its))
            return tuple(islice(found, MAX_FOUND))

    def first_mentions(self, episode_ids: Sequence[str], text: str) -> dict[str, int]:
        query = sa.select(episodes.c.id, extracts.c.packed_text).join_from(episodes, extracts)
        wanted = folded(text).encode()
        with self._database.reading() as connection:
            return {
                episode_id: unpacked(steps).partition(wanted)[0].count(STEP_BREAK)
                for episode_id, steps in connection.execute(
                    query.where(episodes.c.id.in_(episode_ids))
                )
            }

    def tries(self, selection: Selection) -> list[Try]:
        """The episodes that may be ranked."""
        ground = results.c.scenario_key + results.c.rules_key
        won = sa.case((results.c.outcome == "success", 1), (results.c.outcome == "failure", 0))
        earned = sa.func.coalesce(RETURN, results.c.score)
        query = sa.select(results.c.player, ground, results.c.score, won, earned)
        return cast(list[Try], self._rows(query.where(results.c.is_ranked), selection))

    def failures(self, selection: Selection) -> list[tuple[str, int]]:
        """How many episodes failed in each way, the commonest first."""
        query = sa.select(results.c.failures, sa.func.count()).group_by(results.c.failures)
        counts: Counter[str] = Counter()
        for names, count in self._rows(query, selection):
            counts.update(dict.fromkeys(names.splitlines(), count))
        return sorted(counts.items(), key=lambda kind: (-kind[1], kind[0]))

    def measured(self, selection: Selection) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        """Those with a score or a return, the oldest first."""
        wanted = results.c["env", "task_id", "scenario_key", "rules", "rules_key", "score"]
        query = sa.select(episodes.c.id, episodes.c.seed, *wanted).join_from(results, episodes)
        query = query.add_columns(RETURN.label("earned"), ONLY_RETURN.label("has_only_a_return"))
        query = query.where(results.c.score.is_not(None) | ONLY_RETURN)
        return self._rows(query.order_by(results.c.episode), selection)

    def to_price(self, selection: Selection) -> Iterator[sa.Row[*tuple[Any, ...]]]:
        """Episodes that were played to an end, with all that pricing them again needs."""
        facts = ("player", "task_id", "collection", "score", "total_reward")
        query = (
            sa.select(episodes.c.id, *(results.c[name] for name in facts))
            .add_columns(extracts.c.is_sparse, extracts.c.yardstick, _FINDINGS)
            .join_from(results, episodes)
            .join(extracts, _beside(extracts))
            .where(
                PLAYED_OUT,
                extracts.c.yardstick.is_not(None),
                *selection.conditions(),
            )
        )
        with self._database.reading() as connection:
            yield from connection.execute(query.order_by(results.c.episode))

    def _rows(
        self, query: sa.Select[*tuple[Any, ...]], selection: Selection
    ) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        with self._database.reading() as connection:
            return connection.execute(query.where(*selection.conditions())).all()


def _beside(table: sa.Table) -> sa.ColumnElement[bool]:
    return table.c.episode == results.c.episode
