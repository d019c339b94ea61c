"""95% intervals for a mean score."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, stdev

_Z = NormalDist().inv_cdf(0.975)
# Student's t for few degrees of freedom, where the series below is not yet close.
_EXACT_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


def mean_interval(scores: Sequence[float]) -> tuple[float, float] | None:
    """Student's, or Wilson's for scores that are all 0 or 1, where that can have no width."""
    count = len(scores)
    if count < 2:
        return None
    mean = fmean(scores)
    if set(scores) <= {0, 1}:
        shrink = 1 + _Z**2 / count
        centre = (mean + _Z**2 / (2 * count)) / shrink
        reach = _Z * sqrt(mean * (1 - mean) / count + _Z**2 / (4 * count**2)) / shrink
    else:
        centre, reach = mean, _student(count - 1) * stdev(scores) / sqrt(count)
    return max(min(centre - reach, mean), 0.0), min(max(centre + reach, mean), 1.0)


def _student(freedom: int) -> float:
    """The Cornish-Fisher expansion, to three terms."""
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    series = _Z + sum(term / freedom**power for power, term in enumerate(terms, start=1))
    return _EXACT_T.get(freedom, series)
