"""Storing an ended episode's part of the index."""

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.store.database import insert_if_new
from envcore.store.episodes.indexing import Index
from envcore.store.episodes.tallies import Name, key_of
from envcore.store.prepared import Prepared
from envcore.store.tables import extracts, results, tally_lists, tally_names

INDEX_TABLES = (results, extracts, tally_lists)
_MOST_REMEMBERED = 50_000


class IndexWriter:
    def __init__(self, dialect: sa.Dialect) -> None:
        self._inserts = [Prepared(table.insert(), dialect) for table in INDEX_TABLES]
        self._add_name = Prepared(insert_if_new(tally_names, dialect), dialect)
        self._stored_names: set[Name] = set()

    def write(self, cursor: DBAPICursor, index: Index, number: int, scenario_hash: str) -> None:
        for insert, row in zip(self._inserts, index.rows(scenario_hash), strict=True):
            insert.run(cursor, {**row, "episode": number})
        # In one order, or two processes could each wait for a name that the other has added.
        for name in sorted(index.tally_names - self._stored_names):
            self._add_name.run(cursor, {"key": key_of(name), "kind": name[0], "name": name[1]})

    def note_commit(self, index: Index) -> None:
        """Its tallies' names need not be written again."""
        if len(self._stored_names) > _MOST_REMEMBERED:
            self._stored_names = set()
        self._stored_names |= index.tally_names
