"""The expected values are those in the samples' SOURCES.md."""

import csv
import random

import pytest

from envcore.annotation.statistics import Ratings, cohens_kappa
from tests.support import SAMPLES, needs_samples


def rows(name):
    with (SAMPLES / "agreement" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


@needs_samples
def test_krippendorffs_own_example():
    units = [[int(cell) for cell in row[1:] if cell] for row in rows("krippendorff_2011.csv")]
    alphas = map(Ratings(units, range(1, 6)).alpha, ("nominal", "ordinal", "interval", "ratio"))
    assert list(alphas) == pytest.approx([0.743421, 0.815388, 0.849107, 0.797403], abs=1e-6)


@needs_samples
def test_fleiss_own_example():
    ratings = Ratings([row[1:] for row in rows("fleiss_1971_diagnoses.csv")], "12345")
    assert ratings.fleiss_kappa() == pytest.approx(0.430245, abs=1e-6)


@needs_samples
def test_the_anaesthetists():
    patients = {}
    for retrying, observer, repeat, rating in rows("dawid_skene_1979_anaesthesia.csv"):
        if repeat == "1":
            patients.setdefault(retrying, {})[observer] = rating
    ratings = Ratings([list(given.values()) for given in patients.values()], "1234")
    kappa = cohens_kappa([(given["1"], given["2"]) for given in patients.values()])
    found = [ratings.alpha("nominal"), ratings.alpha("ordinal"), ratings.fleiss_kappa(), kappa]
    assert found == pytest.approx([0.584291, 0.811892, 0.582435, 0.540481], abs=1e-6)


@needs_samples
def test_the_sas_example():
    pairs = [tuple(row[1:]) for row in rows("cohen_sas_pairs.csv")]
    found = [cohens_kappa(pairs), cohens_kappa(pairs, "123")]
    assert found == pytest.approx([0.484163, 0.470120], abs=1e-6)


def test_raw_agreement_and_confusion_count_pairs():
    ratings = Ratings(["aab", "bb", "a"], "ab")
    assert (ratings.items, ratings.confusion()) == (2, [[1, 2], [2, 1]])
    assert ratings.raw_agreement() == pytest.approx((1 / 3 + 1) / 2)


def test_the_interval_usually_holds_the_true_alpha():
    """Each annotator is right about two values nine times in ten, so alpha is 0.8 squared."""
    chance, held = random.Random(1), 0
    for _ in range(40):
        truths = [chance.random() < 0.5 for _ in range(150)]
        items = [[truth == (chance.random() < 0.9) for _ in range(2)] for truth in truths]
        low, high = Ratings(items, [False, True]).alpha_interval("nominal")
        assert high - low < 0.35
        held += low <= 0.64 <= high
    assert held >= 35
