"""Statements that are compiled once and run on the driver's own cursor.

They store every step, where SQLAlchemy's work for each call would cost more than the database's.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy.engine.interfaces import DBAPICursor

from envcore.core.data import Json


class Prepared:
    def __init__(
        self,
        statement: sa.Insert | sa.Update | sa.Delete | sa.Select[*tuple[Any, ...]],
        dialect: sa.Dialect,
        columns: Iterable[str] | None = None,
    ) -> None:
        """`columns` are those that it sets, if not all."""
        keys = None if columns is None else list(columns)
        compiled = statement.compile(dialect=dialect, column_keys=keys)
        self._sql, names = compiled.string, compiled.positiontup
        self._in_order = names and _getter(names)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self._constants = {name: bind.value for name, bind in binds.items() if not bind.required}
        self._encoders = [
            (name, encode)
            for name, bind in binds.items()
            if (encode := _encoder(bind.type, dialect))
        ]

    def run(self, cursor: DBAPICursor, row: Json) -> None:
        values = self._constants | row
        for name, encode in self._encoders:
            if (value := values[name]) is not None:
                values[name] = encode(value)
        cursor.execute(self._sql, self._in_order(values) if self._in_order else values)


def json_text(value: object) -> str:
    """Several times quicker than the standard library, and it takes our models as they are."""
    return to_json(value).decode()


def _getter(names: Sequence[str]) -> Callable[[Json], Sequence[Any]]:
    return itemgetter(*names) if len(names) > 1 else lambda values: [values[names[0]]]


def _encoder(kind: sa.types.TypeEngine[Any], dialect: sa.Dialect) -> Any:
    if isinstance(kind, sa.JSON):
        return json_text
    if isinstance(kind, sa.Boolean | sa.Float | sa.LargeBinary):
        # Both drivers take these as they are.
        return None
    return kind.dialect_impl(dialect).bind_processor(dialect)
