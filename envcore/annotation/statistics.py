"""Agreement between annotators. Each statistic is None where it is undefined."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Scale = Literal["nominal", "ordinal", "interval", "ratio"]
Floats = NDArray[np.float64]

_RESAMPLES = 1000


class Ratings:
    """The values given to each item, whoever gave them. Items with one value say nothing.

    Only the pairs of values that occur are kept, so a thousand values cost no more than five.
    """

    def __init__(self, items: Iterable[Sequence[Hashable]], values: Sequence[Hashable]) -> None:
        """`values` are all that are possible, in order: numbers, for interval and ratio scales."""
        self._values, places = values, {value: n for n, value in enumerate(values)}
        # Items with the same tally are interchangeable, so more of them cost no more work.
        tallies = Counter(
            tuple(sorted(Counter(places[value] for value in given).items()))
            for given in items
            if len(given) > 1
        )
        ordered = sorted(tallies, key=lambda tally: [(-place, count) for place, count in tally])
        self.items = tallies.total()
        self._weights = np.array([tallies[tally] for tally in ordered], dtype=float)
        self._sizes = np.array([sum(count for _, count in tally) for tally in ordered])
        pairs = [
            (number, one, other, count * (others - (one == other)))
            for number, tally in enumerate(ordered)
            for (one, count), (other, others) in product(tally, repeat=2)
        ]
        self._tally, self._one, self._other, self._pairs = np.array(pairs, int).reshape(-1, 4).T

    def raw_agreement(self) -> float | None:
        """The share of an item's pairs of annotators that agree, averaged over items."""
        if not self.items:
            return None
        shares = self._coincidences(self._weights) / self._sizes[self._tally]
        return float(shares[self._one == self._other].sum() / self.items)

    def fleiss_kappa(self) -> float | None:
        """Defined only where every item has the same number of values."""
        observed, totals = self.raw_agreement(), self._totals(self._weights)
        if observed is None or np.ptp(self._sizes) or np.count_nonzero(totals) < 2:
            return None
        by_chance = ((totals / totals.sum()) ** 2).sum()
        return float((observed - by_chance) / (1 - by_chance))

    def confusion(self) -> list[list[int]]:
        """For each two values, how many pairs of annotators gave them to one item."""
        ordered = np.zeros((len(self._values),) * 2)
        np.add.at(ordered, (self._one, self._other), self._weights[self._tally] * self._pairs)
        matrix: list[list[int]] = (ordered - np.diag(ordered.diagonal()) / 2).astype(int).tolist()
        return matrix

    def alpha(self, scale: Scale) -> float | None:
        """Krippendorff's."""
        return self._alpha(self._weights, scale)

    def alpha_interval(self, scale: Scale) -> tuple[float, float] | None:
        """95%, by drawing the items again with replacement. The draws are always the same."""
        if self.items < 2 or self.alpha(scale) is None:
            return None
        draws = np.random.default_rng(0).multinomial(
            self.items, self._weights / self.items, _RESAMPLES
        )
        alphas = [self._alpha(draw.astype(float), scale) for draw in draws]
        low, high = np.percentile([alpha for alpha in alphas if alpha is not None], (2.5, 97.5))
        return float(low), float(high)

    def _coincidences(self, weights: Floats) -> Floats:
        coincidences: Floats = (weights / (self._sizes - 1))[self._tally] * self._pairs
        return coincidences

    def _totals(self, weights: Floats) -> Floats:
        """How often each value was given."""
        return np.rint(np.bincount(self._one, self._coincidences(weights), len(self._values)))

    def _alpha(self, weights: Floats, scale: Scale) -> float | None:
        totals = self._totals(weights)
        if np.count_nonzero(totals) < 2:
            return None
        distances, expected = self._distances(totals, scale)
        return float(1 - self._coincidences(weights) @ distances * (totals.sum() - 1) / expected)

    def _distances(self, totals: Floats, scale: Scale) -> tuple[Floats, float]:
        """Of each pair that occurs, and summed over every two values that were given."""
        count = totals.sum()
        if scale == "nominal":
            return (self._one != self._other).astype(float), count**2 - totals @ totals
        ranks = totals.cumsum() - totals / 2
        places = ranks if scale == "ordinal" else np.array(self._values, dtype=float)
        if scale == "ratio":
            gaps = np.subtract.outer(places, places)
            squares = np.divide(gaps, np.add.outer(places, places), out=gaps, where=gaps != 0) ** 2
            return squares[self._one, self._other], totals @ squares @ totals
        spread = totals @ (places - totals @ places / count) ** 2
        return (places[self._one] - places[self._other]) ** 2, 2 * count * spread


def cohens_kappa(
    pairs: Sequence[tuple[Hashable, Hashable]], order: Sequence[Hashable] | None = None
) -> float | None:
    """Of two annotators' values for the same items. With `order`, it has linear weights."""
    places = {value: place for place, value in enumerate(order or ())}

    def distance(one: Hashable, other: Hashable) -> int:
        return abs(places[one] - places[other]) if order else int(one != other)

    first, second = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    if order:
        by_chance = sum(first[a] * second[b] * distance(a, b) for a in first for b in second)
    else:
        by_chance = len(pairs) ** 2 - sum(first[value] * second[value] for value in first)
    observed = sum(count * distance(*pair) for pair, count in Counter(pairs).items())
    return 1 - observed * len(pairs) / by_chance if by_chance else None
