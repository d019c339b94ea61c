"""Seeded chance that is quicker than the standard library's, of which a reset draws much."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


class Chance(Random):
    """Only `random()` is the same in every Python, so this also keeps a seed's scenario stable."""

    def choice(self, seq: Sequence[Item]) -> Item:  # type: ignore[override]
        return seq[int(self.random() * len(seq))]

    def between(self, low: int, high: int) -> int:
        """From `low`, and below `high`."""
        return low + int(self.random() * (high - low))

    def take(self, items: list[Item]) -> Item:
        """One at random, which is then gone."""
        return items.pop(int(self.random() * len(items)))

    def some(self, items: Sequence[Item], count: int | None = None) -> list[Item]:
        """Different ones, or all, in a random order."""
        left = list(items)
        return [self.take(left) for _ in range(len(left) if count is None else count)]
