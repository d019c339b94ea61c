"""Answers against gold, for fields of any length: what is confused, and how each value fares."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

Pairs = Mapping[tuple[str, str], int]
"""How often each gold value got each answer."""


@dataclass(frozen=True)
class ValueScore:
    value: str
    in_gold: int
    answered: int
    right: int

    @property
    def precision(self) -> float | None:
        return self.right / self.answered if self.answered else None

    @property
    def recall(self) -> float | None:
        return self.right / self.in_gold if self.in_gold else None


def commonest(pairs: Pairs) -> list[tuple[str, str]]:
    """The pairs that differ, the commonest first."""
    return sorted((pair for pair in pairs if pair[0] != pair[1]), key=lambda p: (-pairs[p], p))


def by_value(pairs: Pairs) -> list[ValueScore]:
    """Those that are in the most mistakes come first."""
    in_gold, answered = Counter[str](), Counter[str]()
    for (gold, answer), count in pairs.items():
        in_gold[gold] += count
        answered[answer] += count
    scores = (
        ValueScore(value, in_gold[value], answered[value], pairs.get((value, value), 0))
        for value in in_gold.keys() | answered.keys()
    )
    return sorted(scores, key=lambda s: (2 * s.right - s.in_gold - s.answered, s.value))
