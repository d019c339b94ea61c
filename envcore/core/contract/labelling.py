"""What it takes for people to label the items of an environment's collections, field by field."""

from typing import Protocol

from envcore.core.contract.files import Item
from envcore.core.data import Json
from envcore.core.labels.label_set import LabelSet


class ItemLabelling(Protocol):
    built_in_labels: LabelSet
    columns: tuple[str, ...]
    """Of an item in an export. The first is its key, and the reset option that plays it."""
    view: str
    """Names an `ItemView`, which the labelling pages import."""

    def practice_items(self) -> list[Item]: ...

    def labels_in(self, action: Json) -> dict[str, str]: ...
