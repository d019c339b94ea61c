"""Rows as JSONL, CSV or Parquet."""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from envcore.core.data import Json, storable

TableFormat = Literal["jsonl", "csv", "parquet"]
TABLE_FORMATS: tuple[TableFormat, ...] = get_args(TableFormat)


@dataclass(frozen=True)
class Table:
    """In CSV and Parquet, a list or an object is JSON text, so that a column has one type."""

    columns: Sequence[str]
    rows: Sequence[Json]

    def as_file(self, file_format: TableFormat) -> bytes:
        return {"jsonl": self._jsonl, "csv": self._csv, "parquet": self._parquet}[file_format]()

    def _jsonl(self) -> bytes:
        objects = ({name: row.get(name) for name in self.columns} for row in self.rows)
        lines = (json.dumps(fields, ensure_ascii=False) + "\n" for fields in objects)
        return storable("".join(lines)).encode()

    def _csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(self.columns)
        writer.writerows([_inert(_flat(row.get(c))) for c in self.columns] for row in self.rows)
        # Without the mark, Excel reads the file in the machine's code page.
        return text.getvalue().encode("utf-8-sig")

    def _parquet(self) -> bytes:
        import pyarrow as pa
        from pyarrow import parquet

        columns = {name: [_flat(row.get(name)) for row in self.rows] for name in self.columns}
        file = io.BytesIO()
        parquet.write_table(pa.table(columns), file)
        return file.getvalue()


def _flat(value: object) -> object:
    if isinstance(value, dict | list | tuple):
        value = json.dumps(value, ensure_ascii=False)
    return storable(value) if isinstance(value, str) else value


def _inert(value: object) -> object:
    """A spreadsheet would run such text as a formula. Numbers stay numbers."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
