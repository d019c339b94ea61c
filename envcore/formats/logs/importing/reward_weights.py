"""Which of a log's figures make up its reward, where it gives no weights."""

from collections.abc import Sequence

import numpy as np

from envcore.core.data import Json

_EXACT = 1e-4

Row = tuple[float, dict[str, float]]
"""A reward, and the figures beside it."""


def weights_of(rows: Sequence[Row]) -> dict[str, float] | None:
    """Only if they give every reward exactly, and no other weights would."""
    names = list(dict.fromkeys(name for _, figures in rows for name in figures))
    for some in ([name for name in names if "reward" in name.lower()], names):
        if some and (found := _solved(rows, some)) is not None:
            return found
    return None


def weighted(figures: dict[str, float], weights: dict[str, float] | None) -> list[Json]:
    if weights is None:
        reason = "As logged. Its weight is not known."
        return [
            {"name": n, "value": v, "reason": reason}
            for n, v in figures.items()
            if "reward" in n.lower()
        ]
    return [
        {
            "name": name,
            "value": round(figures[name] * weight, 9),
            "reason": _reason(figures[name], weight),
        }
        for name, weight in weights.items()
        if name in figures
    ]


def _reason(value: float, weight: float) -> str:
    times = f"{value:g} times a weight of {weight:g}, worked out from the file's rewards."
    return "As logged." if weight == 1 else times


def _solved(rows: Sequence[Row], names: list[str]) -> dict[str, float] | None:
    table = np.unique([[*(row.get(n, 0.0) for n in names), reward] for reward, row in rows], axis=0)
    figures, rewards = table[:, :-1], table[:, -1]
    if np.abs(figures.sum(axis=1) - rewards).max() < _EXACT:
        return dict.fromkeys(names, 1.0)
    weights, _, rank, _ = np.linalg.lstsq(figures, rewards)
    used = np.abs(weights) > _EXACT
    rank_of_unused = 0 if used.all() else np.linalg.matrix_rank(figures[:, ~used])
    # With no more rows than unknowns, any rewards could be fitted.
    is_certain = len(table) > rank == rank_of_unused + used.sum()
    if not (is_certain and np.abs(figures @ weights - rewards).max() < _EXACT):
        return None
    return {
        name: round(float(w), 6)
        for name, w, is_used in zip(names, weights, used, strict=True)
        if is_used
    }
