"""Fitting a policy, and measuring whether more labels would help it."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from statistics import fmean, stdev
from typing import Any

from envcore.core.errors import PlaythroughError, needs_extra
from envcore.inbox.models import LABELS
from envcore.learning.examples import Example
from envcore.learning.features import features
from envcore.learning.policy import NO_TOOL, TOOL, Head, Policy

_MOST_WORDS = 10_000
_FOLDS = 5
_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_MOST_IN_A_CURVE = 5000


@dataclass(frozen=True)
class Point:
    """Accuracy on emails that were held out: the mean over the fields, and over the folds."""

    examples: int
    accuracy: float
    by_fold: list[float]
    by_field: dict[str, float]


@dataclass(frozen=True)
class Curve:
    points: list[Point]
    commonest: float
    """The accuracy of always giving each field's commonest label."""

    @property
    def last_gain(self) -> float:
        return self.points[-1].accuracy - self.points[-2].accuracy

    @property
    def still_rising(self) -> bool:
        """Whether the last doubling gained more than twice its standard error, and a point."""
        before, after = self.points[-2:]
        gains = [new - old for old, new in zip(before.by_fold, after.by_fold, strict=True)]
        return self.last_gain > max(2 * stdev(gains) / len(gains) ** 0.5, 0.01)

    def verdict(self) -> str:
        gain = f"The last doubling of the labels gained {self.last_gain * 100:.1f} points"
        if self.still_rising:
            return f"{gain}, so more labels should still help."
        return f"{gain}, which is within the noise: more labels show no sign of helping."


def fit(examples: Sequence[Example], trained_on: str) -> Policy:
    if not find_spec("sklearn"):
        raise PlaythroughError(needs_extra("Training", "learn"))
    from sklearn.feature_extraction.text import TfidfVectorizer

    # An email is also seen without its record, as it is before a look-up and in tasks 1 to 3.
    rows = [
        (e.email, result) for e in examples for result in (None, e.result)[: 1 + bool(e.result)]
    ]
    words = TfidfVectorizer(analyzer=lambda row: features(*row) or [""], max_features=_MOST_WORDS)
    matrix, heads = words.fit_transform(rows), {}
    answers = {field: [email[field] for email, _ in rows] for field in LABELS}
    answers[TOOL] = [None if result else email[TOOL] or NO_TOOL for email, result in rows]
    for name, values in answers.items():
        if given := [number for number, value in enumerate(values) if value]:
            heads[name] = _head(matrix[given], [values[number] for number in given])
    whole = {tuple(e.email[field] for field in LABELS) for e in examples}
    return Policy(
        trained_on=trained_on,
        vocabulary=list(words.get_feature_names_out()),
        idf=words.idf_.round(4).tolist(),
        heads=heads,
        combinations=[dict(zip(LABELS, c, strict=True)) for c in sorted(whole)]
        if all(map(all, whole))
        else [],
    )


def learning_curve(examples: Sequence[Example]) -> Curve:
    """By cross-validation, so it needs no validation split."""
    chance = random.Random(0)
    examples = chance.sample(list(examples), min(len(examples), _MOST_IN_A_CURVE))
    folds = {group: n % _FOLDS for n, group in enumerate(dict.fromkeys(e.group for e in examples))}
    points = []
    for share in _SHARES:
        sizes, results = [], []
        for fold in range(_FOLDS):
            rest = [example for example in examples if folds[example.group] != fold]
            sizes.append(max(round(len(rest) * share), 1))
            held_out = [example for example in examples if folds[example.group] == fold]
            results.append(_accuracies(fit(rest[: sizes[-1]], ""), held_out))
        by_fold = [fmean(result.values()) for result in results]
        fields = [field for field in LABELS if any(field in result for result in results)]
        by_field = {f: fmean(result[f] for result in results if f in result) for f in fields}
        points.append(Point(round(fmean(sizes)), fmean(by_fold), by_fold, by_field))
    counts = (Counter(e.email[field] for e in examples if e.email[field]) for field in LABELS)
    return Curve(points, fmean(max(count.values()) / count.total() for count in counts if count))


def _accuracies(policy: Policy, held_out: Sequence[Example]) -> dict[str, float]:
    answered = [(e.email, policy.labels(e.email, e.result)) for e in held_out]
    return {
        field: fmean(marks)
        for field in LABELS
        if (marks := [gold[field] == given[field] for gold, given in answered if gold[field]])
    }


def _head(matrix: Any, values: list[str]) -> Head:
    from sklearn.svm import LinearSVC

    if len(set(values)) == 1:
        return Head(values=values[:1], weights=[[0.0] * matrix.shape[1]], biases=[0.0])
    model = LinearSVC(random_state=0).fit(matrix, values)
    weights, biases = model.coef_.round(4).tolist(), model.intercept_.tolist()
    if len(model.classes_) == 2:
        # Of two values, scikit-learn keeps only the second's weights.
        weights, biases = [[-weight for weight in weights[0]], *weights], [-biases[0], *biases]
    return Head(values=list(model.classes_), weights=weights, biases=biases)
