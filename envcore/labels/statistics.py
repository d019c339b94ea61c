"""Agreement between annotators. Each statistic is None where it is undefined."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Scale = Literal["nominal", "ordinal", "interval", "ratio"]
Floats = NDArray[np.float64]

_RESAMPLES = 1000


class Ratings:
    """The values given to each item, whoever gave them. Items with one value say nothing."""

    def __init__(self, items: Iterable[Sequence[Hashable]], values: Sequence[Hashable]) -> None:
        """`values` are all that are possible, in order: numbers, for interval and ratio scales."""
        self._values = values
        # Items with the same tally are interchangeable, so more of them cost no more work.
        tallies = Counter(tuple(map(given.count, values)) for given in items if len(given) > 1)
        self.items = tallies.total()
        self._weights = np.array([tallies[tally] for tally in sorted(tallies)], dtype=float)
        counts = np.array(sorted(tallies), dtype=float).reshape(-1, len(values))
        pairs = counts[:, :, None] * counts[:, None, :] - counts[:, :, None] * np.eye(len(values))
        self._counts, self._pairs = counts, pairs
        self._coincidences = pairs / (counts.sum(axis=1) - 1)[:, None, None]

    def raw_agreement(self) -> float | None:
        """The share of an item's pairs of annotators that agree, averaged over items."""
        if not self.items:
            return None
        shares = np.trace(self._pairs, axis1=1, axis2=2) / self._pairs.sum(axis=(1, 2))
        return float(np.average(shares, weights=self._weights))

    def fleiss_kappa(self) -> float | None:
        """Defined only where every item has the same number of values."""
        observed, totals = self.raw_agreement(), self._weights @ self._counts
        if observed is None or np.ptp(self._counts.sum(axis=1)) or np.count_nonzero(totals) < 2:
            return None
        by_chance = ((totals / totals.sum()) ** 2).sum()
        return float((observed - by_chance) / (1 - by_chance))

    def confusion(self) -> list[list[int]]:
        """For each two values, how many pairs of annotators gave them to one item."""
        ordered = np.tensordot(self._weights, self._pairs, 1)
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

    def _alpha(self, weights: Floats, scale: Scale) -> float | None:
        coincidences = np.tensordot(weights, self._coincidences, 1)
        totals = coincidences.sum(axis=1)
        if np.count_nonzero(totals) < 2:
            return None
        distances = self._distances(totals, scale)
        expected = (np.outer(totals, totals) * distances).sum() / (totals.sum() - 1)
        return float(1 - (coincidences * distances).sum() / expected)

    def _distances(self, totals: Floats, scale: Scale) -> Floats:
        if scale == "nominal":
            return 1 - np.eye(len(totals))
        ranks = totals.cumsum() - totals / 2
        places = ranks if scale == "ordinal" else np.array(self._values, dtype=float)
        gaps: Floats = np.subtract.outer(places, places)
        if scale == "ratio":
            gaps = np.divide(gaps, np.add.outer(places, places), out=gaps, where=gaps != 0)
        return gaps**2


def cohens_kappa(
    pairs: Sequence[tuple[Hashable, Hashable]], order: Sequence[Hashable] | None = None
) -> float | None:
    """Of two annotators' values for the same items. With `order`, it has linear weights."""

    def distance(one: Hashable, other: Hashable) -> int:
        return abs(order.index(one) - order.index(other)) if order else int(one != other)

    first, second = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    by_chance = sum(first[a] * second[b] * distance(a, b) for a in first for b in second)
    observed = sum(count * distance(*pair) for pair, count in Counter(pairs).items())
    return 1 - observed * len(pairs) / by_chance if by_chance else None
