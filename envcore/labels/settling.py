"""What a case's labels come to: agreement, a dispute, or a lead's decision."""

from collections.abc import Sequence
from itertools import combinations

from envcore.core.data import Json
from envcore.store.cases import Case, CaseState, Entry


def standing(case: Case, overlap: int) -> tuple[CaseState, float]:
    """The case's state, and how disputed it is."""
    labels = list(case.labels.values())
    if case.known is not None:
        return "known", 0.0
    if decision := case.decision:
        return ("decided" if decision.answers else "left_out"), 0.0
    if len(labels) < overlap:
        return "open", 0.0
    heat = dispute(labels)
    return ("disputed" if heat else "agreed"), heat


def dispute(labels: Sequence[Entry]) -> float:
    """The share of pairs that differ, summed over the fields, and half the share of flags."""
    heat = sum(label.ambiguous for label in labels) / len(labels) / 2
    for values in values_by_field(labels).values():
        if pairs := list(combinations(values, 2)):
            heat += sum(one != other for one, other in pairs) / len(pairs)
    return heat


def values_by_field(labels: Sequence[Entry]) -> dict[str, list[object]]:
    values: dict[str, list[object]] = {}
    for label in labels:
        for field, value in label.answers.items():
            values.setdefault(field, []).append(value)
    return values


def unanimous(labels: Sequence[Entry]) -> Json:
    """The fields on which all who answered agree."""
    return {
        field: values[0]
        for field, values in values_by_field(labels).items()
        if all(value == values[0] for value in values)
    }
