"""Values set aside on disk, so that a large import does not hold them in memory."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from envcore.formats.inputs.sources import MEGABYTE


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, value: object) -> int:
        """Returns its place."""
        place = self._file.seek(0, io.SEEK_END)
        pickle.dump(value, self._file)
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)


@contextmanager
def new_spool() -> Iterator[Spool]:
    with SpooledTemporaryFile(8 * MEGABYTE) as file:
        yield Spool(file)
