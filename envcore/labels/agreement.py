"""How far a mail collection's annotators agree, field by field."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from envcore.inbox.models import LABELS
from envcore.labels.statistics import Ratings, Scale, cohens_kappa
from envcore.store.labels import Standing


@dataclass(frozen=True)
class PairAgreement:
    annotators: tuple[str, str]
    items: int
    kappa: float | None
    why_undefined: str | None


@dataclass(frozen=True)
class FieldAgreement:
    items: int
    """Those that two or more annotators labelled."""
    scale: Scale
    alpha: float | None
    interval: tuple[float, float] | None
    raw_agreement: float | None
    why_undefined: str | None
    pairs: list[PairAgreement]
    values: tuple[str, ...]
    confusion: list[list[int]]


def agreement(standing: Standing) -> dict[str, FieldAgreement]:
    return {field: _of_field(field, standing) for field in LABELS}


def _of_field(field: str, standing: Standing) -> FieldAgreement:
    by_item: dict[str, dict[str, str]] = {}
    for (item, annotator), answers in standing.items():
        if field in answers:
            by_item.setdefault(item, {})[annotator] = answers[field]
    ratings = Ratings((list(given.values()) for given in by_item.values()), LABELS[field])
    scale: Scale = "ordinal" if field == "priority" else "nominal"
    alpha, why_undefined = ratings.alpha(scale), None
    if not ratings.items:
        why_undefined = f"No email has a {field} label from two annotators."
    elif alpha is None:
        why_undefined = f"Only one {field} was ever given, so chance cannot be told from agreement."
    return FieldAgreement(
        items=ratings.items,
        scale=scale,
        alpha=alpha,
        interval=ratings.alpha_interval(scale),
        raw_agreement=ratings.raw_agreement(),
        why_undefined=why_undefined,
        pairs=_pairs(by_item),
        values=LABELS[field],
        confusion=ratings.confusion(),
    )


def _pairs(by_item: Mapping[str, Mapping[str, str]]) -> list[PairAgreement]:
    shared: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for given in by_item.values():
        for first, second in combinations(sorted(given), 2):
            shared.setdefault((first, second), []).append((given[first], given[second]))
    pairs = []
    for names, values in sorted(shared.items()):
        kappa = cohens_kappa(values)
        why_undefined = "Both always gave the same one label." if kappa is None else None
        pairs.append(PairAgreement(names, len(values), kappa, why_undefined))
    return pairs
