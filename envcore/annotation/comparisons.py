"""Annotators' labels of mail beside each other, and beside the gold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from envcore.annotation.settling import unanimous, values_by_field
from envcore.store.annotation.items import PAGE_SIZE, ProjectItem
from envcore.store.collections import StoredCollection


def disagreements(
    items: Iterable[ProjectItem], field: str
) -> dict[tuple[str, str], list[ProjectItem]]:
    """For each two values, the items that were given both. Known-answer items are left out."""
    found: dict[tuple[str, str], list[ProjectItem]] = {}
    for item in (item for item in items if item.known is None):
        given = values_by_field(list(item.labels.values())).get(field, ())
        for pair in combinations(sorted(set(map(str, given))), 2):
            found.setdefault(pair, []).append(item)
    return found


def against_gold(
    collection: StoredCollection, items: Sequence[ProjectItem], field: str
) -> Counter[tuple[str, str]]:
    """The gold is the lead's decision, the imported label, or else what several agree on."""
    pairs = Counter[tuple[str, str]]()
    for start in range(0, len(items), PAGE_SIZE):
        page = items[start : start + PAGE_SIZE]
        imported = collection.some([item.key for item in page])
        for item in page:
            labels = [label for label in item.labels.values() if field in label.answers]
            gold = (unanimous(labels) if labels[1:] else {}) | (imported[item.key].gold or {})
            if right := (item.decision.answers if item.decision else gold).get(field):
                pairs.update((right, label.answers[field]) for label in labels)
    return pairs
