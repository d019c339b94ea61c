"""Rows as JSONL, CSV or Parquet."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, get_args

from envcore.core.data import Json, storable

TableFormat = Literal["jsonl", "csv", "parquet"]
TABLE_FORMATS: tuple[TableFormat, ...] = get_args(TableFormat)
_BATCH_SIZE = 5000


@dataclass(frozen=True)
class Table:
    """In CSV and Parquet, a list or an object is JSON text, so that a column has one type."""

    columns: Sequence[str]
    rows: Iterable[Json]

    def cells(self) -> Iterator[list[object]]:
        return ([row.get(name) for name in self.columns] for row in self.rows)

    def as_file(self, file_format: TableFormat) -> bytes:
        return b"".join(self.chunks(file_format))

    def chunks(self, file_format: TableFormat) -> Iterator[bytes]:
        return {"jsonl": self._jsonl, "csv": self._csv, "parquet": self._parquet}[file_format]()

    def _jsonl(self) -> Iterator[bytes]:
        for cells in self.cells():
            line = json.dumps(dict(zip(self.columns, cells, strict=True)), ensure_ascii=False)
            yield storable(line).encode() + b"\n"

    def _csv(self) -> Iterator[bytes]:
        # Without the mark, Excel reads the file in the machine's code page.
        yield _csv_text([self.columns]).encode("utf-8-sig")
        for batch in self._batches():
            yield _csv_text(map(_inert, cells) for cells in batch).encode()

    def _parquet(self) -> Iterator[bytes]:
        import pyarrow as pa
        from pyarrow import parquet

        parts = [pa.table({name: [] for name in self.columns})] + [
            pa.table(list(zip(*batch, strict=True)), list(self.columns))
            for batch in self._batches()
        ]
        file = io.BytesIO()
        parquet.write_table(pa.concat_tables(parts, promote_options="permissive"), file)
        yield file.getvalue()

    def _batches(self) -> Iterator[list[list[object]]]:
        rows = (list(map(_flat, cells)) for cells in self.cells())
        while batch := list(islice(rows, _BATCH_SIZE)):
            yield batch


def _csv_text(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _flat(value: object) -> object:
    if isinstance(value, dict | list | tuple):
        value = json.dumps(value, ensure_ascii=False)
    return storable(value) if isinstance(value, str) else value


def _inert(value: object) -> object:
    """A spreadsheet would run such text as a formula. Numbers stay numbers."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
