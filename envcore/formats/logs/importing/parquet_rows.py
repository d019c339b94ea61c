"""The rows of a Parquet table."""

from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
from pyarrow import compute, parquet

from envcore.core.contract.files import Problem
from envcore.core.data import nearest_json, plain
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.formats.inputs.archive_limits import UnpackLimit
from envcore.formats.inputs.json_limits import ItemSize
from envcore.formats.inputs.report import Record
from envcore.formats.inputs.sources import Source

_ROWS_AT_ONCE = 200
_ROWS_MEASURED_AT_ONCE = 2000
_BYTES = {"INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 4, "INT64": 8, "DOUBLE": 8, "INT96": 12}


def parquet_rows(source: Source, stream: IO[bytes]) -> Iterator[Record | Problem]:
    try:
        file = parquet.ParquetFile(stream)
        _require_within_limit(source, stream, file.metadata)
        batches = file.iter_batches(_ROWS_AT_ONCE, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        for number, row in enumerate(rows, start=1):
            try:
                ItemSize().add(fields := plain(row, convert=nearest_json))
            except TooLargeError as error:
                yield Problem(f"row {number}", str(error))
            else:
                yield Record(f"row {number}", fields)
    except (pa.ArrowException, OSError) as error:
        raise InvalidInputError(
            f"It is damaged or cut off, and no Parquet table: {error}"
        ) from None


def _require_within_limit(source: Source, stream: IO[bytes], metadata: Any) -> None:
    """A value that is repeated is stored once, and so is not in the declared size."""
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    UnpackLimit(source).spend(sum(group.total_byte_size for group in groups))
    chunks = (group.column(n) for group in groups for n in range(group.num_columns))
    # A run of one number is stored as its length, and one row may be such a run.
    UnpackLimit(source).spend(sum(c.num_values * _BYTES.get(c.physical_type, 1) for c in chunks))
    limit = UnpackLimit(source)
    for number, group in enumerate(groups):
        columns = map(group.column, range(group.num_columns))
        repeating = [
            column.path_in_schema
            for column in columns
            if column.has_dictionary_page and not any("DELTA" in way for way in column.encodings)
        ]
        file = parquet.ParquetFile(stream, metadata=metadata, read_dictionary=repeating)
        for batch in file.iter_batches(_ROWS_MEASURED_AT_ONCE, [number], use_threads=False):
            limit.spend(sum(map(_written_out, batch.columns)))


def _written_out(array: Any) -> int:
    """Its size in bytes, with each repeated text counted every time."""
    if isinstance(array, pa.DictionaryArray) and array.type.value_type in (pa.utf8(), pa.binary()):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(array.indices.nbytes + (compute.sum(lengths).as_py() or 0))
    if isinstance(array, pa.StructArray):
        return sum(map(_written_out, array.flatten()))
    if isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return _written_out(array.values)
    return int(array.nbytes)
