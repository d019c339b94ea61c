"""Whether more labels would help: accuracy on held-out emails, after learning from ever more."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from envcore.core.labels.label_set import LabelSet
from envcore.envs.email.learning.examples import Example, TrainingSet
from envcore.envs.email.learning.fitting import fit

_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
# Once this many emails have been held out, further folds would add time and little else.
_ENOUGH_HELD_OUT = 2000
FEWEST_FOR_ADVICE = 200
# A doubling of the labels that surely gains less than this is not worth making.
_SMALL_GAIN = 0.02

_Marks = dict[str, bool]
"""Of one held-out email, whether each field that has gold was answered rightly."""


@dataclass(frozen=True)
class Point:
    """Accuracy on emails that were held out, weighted over the fields."""

    examples: int
    accuracy: float
    by_fold: list[float]
    by_field: dict[str, float]


@dataclass(frozen=True)
class Curve:
    points: list[Point]
    commonest: float
    """The accuracy of always giving each field's commonest label."""
    gains: list[float]
    """What the last doubling gained on each held-out email."""

    @property
    def margin(self) -> float:
        """Twice the standard error of the mean gain."""
        return float(2 * stdev(self.gains) / len(self.gains) ** 0.5)

    @property
    def still_rising(self) -> bool | None:
        """None where the sample cannot tell."""
        gain = fmean(self.gains)
        if len(self.gains) < FEWEST_FOR_ADVICE:
            return None
        if gain + self.margin < _SMALL_GAIN:
            return False
        return True if gain > self.margin else None

    def verdict(self) -> str:
        if (count := len(self.gains)) < FEWEST_FOR_ADVICE:
            return (
                f"These figures are rough: {count} emails are too few to tell whether more labels "
                f"would help. That takes {FEWEST_FOR_ADVICE}."
            )
        meaning = {
            True: "more labels should still help",
            False: "more labels of the same kind would add little",
            None: "this sample cannot tell whether more labels would help",
        }
        return (
            f"The last doubling of the labels gained {fmean(self.gains) * 100:z.1f} points, give "
            f"or take {self.margin * 100:.1f}, so {meaning[self.still_rising]}."
        )


def learning_curve(data: TrainingSet, progress: Callable[[float], None] | None = None) -> Curve:
    """By cross-validation, so it needs no validation split."""
    shuffled = data.only(random.Random(0).sample(data.examples, len(data.examples)))
    folds: list[tuple[list[Example], list[Example]]] = []
    for fold in shuffled.folds():
        if sum(len(held_out) for _, held_out in folds) < _ENOUGH_HELD_OUT:
            folds.append(fold)
    points, accuracies = [], []
    for share in _SHARES:
        parts = [(rest[: max(round(len(rest) * share), 1)], held_out) for rest, held_out in folds]
        marks = [_marks(data.only(some), held_out) for some, held_out in parts]
        points.append(_point(round(fmean(len(some) for some, _ in parts)), marks, data.label_set))
        accuracies.append([_accuracy(one, data.label_set) for fold in marks for one in fold])
        if progress:
            progress(sum(_SHARES[: len(points)]) / sum(_SHARES))
    counts = {name: counts for name in data.label_set.names if (counts := data.counts(name))}
    commonest = {name: max(found.values()) / found.total() for name, found in counts.items()}
    gains = [after - before for before, after in zip(*accuracies[-2:], strict=True)]
    return Curve(points, _accuracy(commonest, data.label_set), gains)


def _marks(data: TrainingSet, held_out: Sequence[Example]) -> list[_Marks]:
    policy, marks = fit(data), []
    for example in held_out:
        gold = example.email
        given = policy.labels(policy.scores(gold, example.result, example.vector), data.label_set)
        marks.append({name: gold[name] == given[name] for name in given if gold.get(name)})
    return marks


def _point(size: int, folds: Sequence[Sequence[_Marks]], label_set: LabelSet) -> Point:
    by_fold = [fmean(_accuracy(marks, label_set) for marks in fold) for fold in folds]
    by_field = {
        name: fmean(found)
        for name in label_set.names
        if (found := [marks[name] for fold in folds for marks in fold if name in marks])
    }
    return Point(size, fmean(by_fold, list(map(len, folds))), by_fold, by_field)


def _accuracy(by_field: Mapping[str, float], label_set: LabelSet) -> float:
    return fmean(list(by_field.values()), [label_set.shares[name] for name in by_field])
