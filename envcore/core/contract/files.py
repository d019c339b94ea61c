"""What reading a file into a collection gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from envcore.core.data import Json
from envcore.core.scenario import Split


@dataclass(frozen=True)
class Item:
    key: str
    split: Split
    content: Json
    gold: Json | None = None


@dataclass(frozen=True)
class Problem:
    where: str
    reason: str
    detail: str = ""
    failure: bool = False
    """True if good data was left out, so that the import as a whole did not succeed."""


@dataclass(frozen=True)
class ReadItem:
    where: str
    item: Item
    warnings: Iterable[Problem] = ()


class FileFormat(Protocol):
    """A text format that an environment's collections are read from and written to."""

    suffix: str
    noun: str
    """What one item is called."""

    def read(self, text: str) -> Iterator[ReadItem | Problem]:
        """Raises InvalidInputError if the text is not in this format at all."""

    def write(self, items: Iterable[Json]) -> str: ...

    def summary(self, item: Json) -> dict[str, str]:
        """An item as a row of a preview."""
