"""95% intervals for a mean score or return."""

from collections.abc import Sequence
from math import fsum, sqrt
from statistics import NormalDist, fmean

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
        centre, reach = mean, _student_reach(scores)
    return max(min(centre - reach, mean), 0.0), min(max(centre + reach, mean), 1.0)


def return_interval(returns: Sequence[float]) -> tuple[float, float] | None:
    """Returns have no bounds, so it is cut off only where they are all 0 or 1."""
    if len(returns) < 2 or set(returns) <= {0, 1}:
        return mean_interval(returns)
    mean, reach = fmean(returns), _student_reach(returns)
    return mean - reach, mean + reach


def difference_interval(
    differences: Sequence[float], largest: float = 1.0
) -> tuple[float, float] | None:
    """Of paired scores. Where each is a win, a loss or a tie, it is Bonett and Price's."""
    count = len(differences)
    if count < 2:
        return None
    if set(differences) <= {-1, 0, 1}:
        won, lost = ((differences.count(side) + 1) / (count + 2) for side in (1, -1))
        centre, reach = won - lost, _Z * sqrt((won + lost - (won - lost) ** 2) / (count + 2))
    else:
        centre, reach = fmean(differences), _student_reach(differences)
    return max(centre - reach, -largest), min(centre + reach, largest)


def _student_reach(values: Sequence[float]) -> float:
    count, mean = len(values), fmean(values)
    variance = fsum((value - mean) ** 2 for value in values) / (count - 1)
    return _student(count - 1) * sqrt(variance / count)


def _student(freedom: int) -> float:
    """The Cornish-Fisher expansion, to three terms."""
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    series = _Z + sum(term / freedom**power for power, term in enumerate(terms, start=1))
    return _EXACT_T.get(freedom, series)
