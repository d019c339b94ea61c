"""How far a project's annotators agree, field by field."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from envcore.annotation.projects import choices, label_set_of, noun
from envcore.annotation.statistics import Ratings, Scale, cohens_kappa
from envcore.store.annotation.items import ProjectItem
from envcore.store.annotation.projects import Project


@dataclass(frozen=True)
class PairAgreement:
    annotators: tuple[str, str]
    items: int
    kappa: float | None
    weighted_kappa: float | None
    """With linear weights, for an ordinal field."""
    why_undefined: str | None


@dataclass(frozen=True)
class FieldAgreement:
    items: int
    """Those that two or more annotators labelled."""
    scale: Scale
    alpha: float | None
    interval: tuple[float, float] | None
    raw_agreement: float | None
    fleiss_kappa: float | None
    """None too where items have different numbers of labels."""
    why_undefined: str | None
    pairs: list[PairAgreement]
    values: tuple[str, ...]
    confusion: list[list[int]]


def agreement(project: Project, items: Iterable[ProjectItem]) -> dict[str, FieldAgreement]:
    """Known-answer items are left out: everyone labels those, and they measure accuracy."""
    labelled = [item.labels for item in items if item.known is None]
    found, fields = {}, label_set_of(project).fields if project.kind == "mail" else ()
    ordered = {field.name for field in fields if field.ordered}
    for field, values in choices(project).items():
        by_item = [
            {name: label.answers[field] for name, label in labels.items() if field in label.answers}
            for labels in labelled
        ]
        scale: Scale = "ordinal" if field in ordered else "nominal"
        found[field] = _of_field(field, values, scale, by_item, noun(project))
    return found


def _of_field(
    field: str, values: tuple[str, ...], scale: Scale, by_item: list[dict[str, str]], item: str
) -> FieldAgreement:
    ratings = Ratings((list(given.values()) for given in by_item), values)
    alpha, why_undefined = ratings.alpha(scale), None
    if not ratings.items:
        why_undefined = f"No {item} has {_article(field)} {field} label from two annotators."
    elif alpha is None:
        why_undefined = f"Only one {field} was ever given, so chance cannot be told from agreement."
    return FieldAgreement(
        items=ratings.items,
        scale=scale,
        alpha=alpha,
        interval=ratings.alpha_interval(scale),
        raw_agreement=ratings.raw_agreement(),
        fleiss_kappa=ratings.fleiss_kappa(),
        why_undefined=why_undefined,
        pairs=_pairs(by_item, values if scale == "ordinal" else None),
        values=values,
        confusion=ratings.confusion(),
    )


def _article(word: str) -> str:
    return "an" if word[0].lower() in "aeiou" else "a"


def _pairs(
    by_item: Iterable[Mapping[str, str]], order: tuple[str, ...] | None
) -> list[PairAgreement]:
    shared: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for given in by_item:
        for first, second in combinations(sorted(given), 2):
            shared.setdefault((first, second), []).append((given[first], given[second]))
    pairs = []
    for names, values in sorted(shared.items()):
        kappa = cohens_kappa(values)
        why_undefined = "Both always gave the same one label." if kappa is None else None
        weighted = cohens_kappa(values, order) if order else None
        pairs.append(PairAgreement(names, len(values), kappa, weighted, why_undefined))
    return pairs
