"""Agreement between annotators. Each statistic is None where it is undefined."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Scale = Literal["nominal", "ordinal"]
Floats = NDArray[np.float64]

_RESAMPLES = 1000


class Ratings:
    """The values given to each item, whoever gave them. Items with one value say nothing."""

    def __init__(self, items: Iterable[Sequence[Hashable]], values: Sequence[Hashable]) -> None:
        """`values` are all that are possible, in order."""
        # Items with the same tally are interchangeable, so more of them cost no more work.
        tallies = Counter(tuple(map(given.count, values)) for given in items if len(given) > 1)
        self.items = tallies.total()
        self._weights = np.array([tallies[tally] for tally in sorted(tallies)], dtype=float)
        counts = np.array(sorted(tallies), dtype=float).reshape(-1, len(values))
        pairs = counts[:, :, None] * counts[:, None, :] - counts[:, :, None] * np.eye(len(values))
        self._pairs = pairs
        self._coincidences = pairs / (counts.sum(axis=1) - 1)[:, None, None]

    def raw_agreement(self) -> float | None:
        """The share of an item's pairs of annotators that agree, averaged over items."""
        if not self.items:
            return None
        shares = np.trace(self._pairs, axis1=1, axis2=2) / self._pairs.sum(axis=(1, 2))
        return float(np.average(shares, weights=self._weights))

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
        distances = 1 - np.eye(len(totals))
        if scale == "ordinal":
            ranks = totals.cumsum() - totals / 2
            distances = np.subtract.outer(ranks, ranks) ** 2
        expected = (np.outer(totals, totals) * distances).sum() / (totals.sum() - 1)
        return float(1 - (coincidences * distances).sum() / expected)


def cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Of two annotators' values for the items that both labelled."""
    first, second = (Counter(pair[side] for pair in pairs) for side in (0, 1))
    by_chance, possible = sum(first[value] * second[value] for value in first), len(pairs) ** 2
    if by_chance == possible:
        return None
    agreed = sum(one == other for one, other in pairs)
    return (agreed * len(pairs) - by_chance) / (possible - by_chance)
