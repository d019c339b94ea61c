"""Ended episodes added up into cells, from which any chart of them follows.

A cell holds episodes that are alike in every column of `COLUMNS`, out of one block of numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa

from envcore.store.episodes.groups import FIGURES, FINGERPRINT, Group
from envcore.store.episodes.selection import COLUMNS, Selection
from envcore.store.episodes.tallies import Joined, summed
from envcore.store.tables import results, tally_lists

# SQLite sorts the tallies of this many in memory. Larger blocks are slower to read.
BLOCK = 500

_NUMBER, _KEYS = results.c.episode, results.c[COLUMNS]
_CELLS = (
    sa.select(*_KEYS, *FIGURES, Joined(tally_lists.c.tallies))
    .join_from(results, tally_lists, tally_lists.c.episode == _NUMBER)
    .group_by(*_KEYS)
)
_IN_BLOCK = _NUMBER.between(sa.bindparam("first"), sa.bindparam("last"))
_CELLS_OF_BLOCK = _CELLS.where(_IN_BLOCK)
_CELLS_OF_THESE = _CELLS.where(_NUMBER.in_(sa.bindparam("numbers", expanding=True)))
_FINGERPRINT_OF_BLOCK = sa.select(*FINGERPRINT).where(_IN_BLOCK)
_NEXT = sa.select(sa.func.min(_NUMBER)).where(sa.bindparam("last") < _NUMBER)


class Cell(NamedTuple):
    group: Group
    """Its key has a value for each of `COLUMNS`."""
    sums: bytes
    """Of its tallies, as `summed` gives them."""

    def values(self, *columns: str) -> tuple[Any, ...]:
        return tuple(self.group.key[COLUMNS.index(name)] for name in columns)


def cells_of(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Cell]:
    chosen = sa.select(_NUMBER).where(*conditions).order_by(_NUMBER)
    numbers = connection.scalars(chosen).all()
    blocks = (numbers[at : at + BLOCK] for at in range(0, len(numbers), BLOCK))
    return [_cell(row) for block in blocks for row in _rows_of(connection, block)]


def _rows_of(connection: sa.Connection, numbers: Sequence[int]) -> sa.Result[*tuple[Any, ...]]:
    # A range is quicker than a list.
    if numbers[-1] - numbers[0] < len(numbers):
        return connection.execute(_CELLS_OF_BLOCK, {"first": numbers[0], "last": numbers[-1]})
    return connection.execute(_CELLS_OF_THESE, {"numbers": numbers})


class KeptCells:
    """Those of the whole store. Every block is checked at each use, and read again if it differs,
    since any process may have changed it."""

    def __init__(self) -> None:
        self._by_fingerprint: dict[tuple[Any, ...], list[Cell]] = {}

    def of(self, connection: sa.Connection, selection: Selection) -> list[Cell]:
        wanted = selection.columns()
        values = tuple(wanted.values())
        blocks = {
            first: [cell for cell in cells if cell.values(*wanted) == values]
            for first, cells in self._all(connection).items()
        }
        if selection == Selection(**wanted):
            return list(chain(*blocks.values()))
        # A date, a tag or a search can cut through cells. Only the blocks where it does are read.
        conditions, first = (
            selection.conditions(),
            _NUMBER - _NUMBER % sa.literal_column(str(BLOCK)),
        )
        counts = sa.select(first, sa.func.count()).where(*conditions).group_by(first)
        found, cut = [], []
        for start, count in connection.execute(counts).all():
            if count == sum(cell.group.episodes for cell in blocks.get(start, ())):
                found += blocks[start]
            else:
                cut.append(start)
        return found + cells_of(connection, first.in_(cut), *conditions) if cut else found

    def _all(self, connection: sa.Connection) -> dict[int, list[Cell]]:
        """By the first number of their block."""
        earlier, kept, found = self._by_fingerprint, {}, {}
        for block in _blocks(connection):
            fingerprint = _fingerprint(connection, block)
            if (cells := earlier.get(fingerprint)) is None:
                cells = list(map(_cell, connection.execute(_CELLS_OF_BLOCK, block)))
            # One that changed while it was read is not kept.
            if fingerprint in earlier or fingerprint == _fingerprint(connection, block):
                kept[fingerprint] = cells
            found[block["first"]] = cells
        self._by_fingerprint = kept
        return found


def _blocks(connection: sa.Connection) -> Iterator[dict[str, int]]:
    """Those that have episodes."""
    block = {"last": -1}
    while (number := connection.scalar(_NEXT, {"last": block["last"]})) is not None:
        first = number - number % BLOCK
        yield (block := {"first": first, "last": first + BLOCK - 1})


def _fingerprint(connection: sa.Connection, block: dict[str, int]) -> tuple[Any, ...]:
    return tuple(connection.execute(_FINGERPRINT_OF_BLOCK, block).one())


def _cell(row: sa.Row[*tuple[Any, ...]]) -> Cell:
    return Cell(Group(row[: len(COLUMNS)], *row[len(COLUMNS) : -1]), summed(row[-1] or b""))
