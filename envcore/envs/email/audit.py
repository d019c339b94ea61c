"""Flaws of a labelled mail collection: lopsided labels, leaks between splits, and shortcuts."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from envcore.core.data import Json
from envcore.core.labels.label_set import LabelSet
from envcore.envs.email.models import BUILT_IN_LABELS

NEAR = 0.5
"""The share of their runs of three words that two near-duplicates have in common."""
TELLING = 0.1
"""A clue that gains this much accuracy over the commonest label is a shortcut."""
# A run of words in more emails than this is boilerplate, and comparing on it would be quadratic.
_BOILERPLATE = 50

CLUES: dict[str, Callable[[Json], Hashable]] = {
    "sender": lambda email: email.get("sender", "").lower(),
    "domain": lambda email: email.get("sender", "").lower().rpartition("@")[2],
    # Each band is 41% longer than the last.
    "length": lambda email: (len(email.get("email_text", "")) ** 2).bit_length(),
}


@dataclass(frozen=True)
class Duplicate:
    email_ids: tuple[str, str]
    splits: tuple[str, str]
    similarity: float


@dataclass(frozen=True)
class FieldAudit:
    balance: dict[str, int]
    commonest: float
    predicted_by: dict[str, float]

    @property
    def shortcuts(self) -> list[str]:
        return [c for c, share in self.predicted_by.items() if share >= self.commonest + TELLING]


def audit_fields(
    emails: Sequence[Json], own_labels: LabelSet | None = None
) -> dict[str, FieldAudit]:
    found = {}
    for field, values in (own_labels or BUILT_IN_LABELS).choices.items():
        if labelled := [email for email in emails if email.get(field)]:
            counts = Counter(email[field] for email in labelled)
            found[field] = FieldAudit(
                {value: counts[value] for value in values},
                max(counts.values()) / len(labelled),
                {name: accuracy_from(labelled, clue, field) for name, clue in CLUES.items()},
            )
    return found


def accuracy_from(emails: Sequence[Json], clue: Callable[[Json], Hashable], field: str) -> float:
    """Guess each email's label from the others that share its clue."""
    overall, groups = Counter(email[field] for email in emails), dict[Hashable, Counter[str]]()
    for email in emails:
        groups.setdefault(clue(email), Counter())[email[field]] += 1

    def guess(alike: Counter[str], own: str) -> str:
        return str(max(overall, key=lambda label: (alike[label] - (label == own), overall[label])))

    return sum(
        count
        for alike in groups.values()
        for own, count in alike.items()
        if guess(alike, own) == own
    ) / len(emails)


def duplicates_across_splits(emails: Sequence[Json]) -> Iterator[Duplicate]:
    """Each email beside its nearest earlier one in another split, where they are near."""
    runs = [_runs_of_words(email.get("email_text", "")) for email in emails]
    holders: dict[Hashable, dict[str, list[int]]] = {}
    for number, (email, own) in enumerate(zip(emails, runs, strict=True)):
        shared: Counter[int] = Counter()
        for key in (*own, own):
            by_split = holders.setdefault(key, {})
            shared.update(
                n for split, held in by_split.items() if split != email["split"] for n in held
            )
            if len(held := by_split.setdefault(email["split"], [])) < _BOILERPLATE:
                held.append(number)
        likeness = {n: len(own & runs[n]) / len(own | runs[n]) for n, _ in shared.most_common(3)}
        if likeness and (best := max(likeness.values())) >= NEAR:
            other = emails[max(likeness, key=likeness.__getitem__)]
            ids, splits = (other["email_id"], email["email_id"]), (other["split"], email["split"])
            yield Duplicate(ids, splits, best)


def _runs_of_words(text: str) -> frozenset[int]:
    words = re.findall(r"\w+", text.casefold())
    return frozenset(hash(tuple(words[n : n + 3])) for n in range(max(len(words) - 2, 1)))
