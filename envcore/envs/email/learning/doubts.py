"""What a model is unsure of: unlabelled emails worth a label, and labels worth a second look."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from envcore.envs.email.learning.examples import FOLDS, Example, TrainingSet
from envcore.envs.email.learning.fitting import fit
from envcore.envs.email.learning.policy import Policy


@dataclass(frozen=True)
class Doubt:
    email_id: str
    field: str
    given: str
    suggested: str
    strength: float
    """By how much the model favours its value over the given one. Around 2 is certain."""


@dataclass(frozen=True)
class Doubts:
    found: list[Doubt]
    """The strongest first."""
    checked: int
    unchecked: int
    """Labels whose value no other email has, so that the model could not have learned it."""

    def summary(self) -> str:
        rare = f" {self.unchecked:,} more have a value too rare to check." * bool(self.unchecked)
        return (
            f"The model disputes {len(self.found):,} of {self.checked:,} labels.{rare} It is often "
            "the one that is wrong, above all far down the list."
        )


def least_sure_first(
    policy: Policy, candidates: Sequence[Example], fields: Sequence[str]
) -> list[Example]:
    """By the gap between the two values that it favours most, in the field where that is least."""

    def gap(example: Example) -> float:
        scores = policy.scores(example.email, None, example.vector)
        best = (heapq.nlargest(2, scores.get(field, {}).values()) for field in fields)
        return min((two[0] - two[1] for two in best if len(two) == 2), default=0.0)

    return sorted(candidates, key=gap)


def doubted_labels(data: TrainingSet, progress: Callable[[float], None] | None = None) -> Doubts:
    """Each label is judged by a model that learned from the others, and never saw its email."""
    found, checked, unchecked = [], 0, 0
    # Folds are filled in turn, so this spreads each value over them, whatever the file's order.
    by_label = sorted(
        data.examples, key=lambda e: [e.email.get(name) or "" for name in data.label_set.names]
    )
    for number, (rest, held_out) in enumerate(data.only(by_label).folds(), start=1):
        policy = fit(data.only(rest))
        for example in held_out:
            email = example.email
            scores = policy.scores(email, example.result, example.vector)
            for field in filter(email.get, data.label_set.names):
                given, favoured = email[field], scores.get(field, {})
                if given not in favoured:
                    unchecked += 1
                    continue
                checked += 1
                best = max(favoured, key=favoured.__getitem__)
                if strength := float(favoured[best] - favoured[given]):
                    found.append(Doubt(email["email_id"], field, given, best, strength))
        if progress:
            progress(number / FOLDS)
    return Doubts(sorted(found, key=lambda doubt: -doubt.strength), checked, unchecked)
