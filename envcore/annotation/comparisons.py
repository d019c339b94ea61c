"""Annotators' labels of mail beside each other, and beside the gold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from envcore.annotation.settling import unanimous, values_by_field
from envcore.store.annotation.items import PAGE_SIZE, Case
from envcore.store.collections import StoredCollection


def disagreements(cases: Iterable[Case], field: str) -> dict[tuple[str, str], list[Case]]:
    """For each two values, the items that were given both. Known-answer items are left out."""
    found: dict[tuple[str, str], list[Case]] = {}
    for case in (case for case in cases if case.known is None):
        given = values_by_field(list(case.labels.values())).get(field, ())
        for pair in combinations(sorted(set(map(str, given))), 2):
            found.setdefault(pair, []).append(case)
    return found


def against_gold(
    collection: StoredCollection, cases: Sequence[Case], field: str
) -> Counter[tuple[str, str]]:
    """The gold is the lead's decision, the imported label, or else what several agree on."""
    pairs = Counter[tuple[str, str]]()
    for start in range(0, len(cases), PAGE_SIZE):
        page = cases[start : start + PAGE_SIZE]
        imported = collection.some([case.key for case in page])
        for case in page:
            labels = [label for label in case.labels.values() if field in label.answers]
            gold = (unanimous(labels) if labels[1:] else {}) | (imported[case.key].gold or {})
            if right := (case.decision.answers if case.decision else gold).get(field):
                pairs.update((right, label.answers[field]) for label in labels)
    return pairs
