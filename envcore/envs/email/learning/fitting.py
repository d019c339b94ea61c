"""Fitting a policy."""

import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from envcore.core.data import Json
from envcore.core.errors import NotSetUpError, needs_extra
from envcore.envs.email.learning.examples import Example, TrainingSet
from envcore.envs.email.learning.policy import NO_TOOL, TOOL, Head, Policy, Terms, bags_of, packed
from envcore.envs.email.models import LABELS

_MOST_TRIAGE_TERMS = 10_000
_MOST_TERMS = 20_000
# For each bag of terms. With many values there are fewer terms, so that a policy stays small.
_MOST_WEIGHTS = 6_000_000

# Few examples of many values are normal early in a project, and `train` says so in its own words.
warnings.filterwarnings("ignore", "The number of unique classes", module="sklearn")
warnings.filterwarnings("ignore", "Liblinear failed to converge", module="sklearn")


def require_installed() -> None:
    if not find_spec("sklearn"):
        raise NotSetUpError(needs_extra("Learning", "learn"))


def fit(data: TrainingSet) -> Policy:
    require_installed()
    from scipy import sparse

    # An email is also seen without its record, as it is before a look-up and in tasks 1 to 3.
    rows = [(e, result) for e in data.examples for result in (None, e.result)[: 1 + bool(e.result)]]
    bags = [_bag(terms, rows, data) for terms in bags_of(has_own_labels=bool(data.own_labels))]
    blocks = [matrix / len(bags) ** 0.5 for matrix, _, _ in bags]
    if data.embedding:
        blocks.append(sparse.csr_matrix(np.array([example.vector for example, _ in rows])))
    matrix, is_version_1 = sparse.hstack(blocks, "csr"), not (data.own_labels or data.embedding)

    answers = {name: [e.email.get(name) for e, _ in rows] for name in data.label_set.names}
    if not data.own_labels:
        answers[TOOL] = [None if result else e.email.get(TOOL) or NO_TOOL for e, result in rows]
    heads = {}
    for name, values in answers.items():
        if given := [number for number, value in enumerate(values) if value]:
            heads[name] = _head(matrix[given], list(filter(None, values)), packs=not is_version_1)
    return Policy(
        version=1 if is_version_1 else 2,
        trained_on=data.source,
        vocabulary=bags[0][1],
        idf=[weight for _, _, idf in bags for weight in idf],
        heads=heads,
        combinations=[] if data.own_labels else _combinations(data.examples),
        own_fields=list(data.own_labels.names) if data.own_labels else None,
        pieces=bags[1][1] if data.own_labels else None,
        embedding=data.embedding,
        embedding_size=blocks[-1].shape[1] if data.embedding else None,
    )


def _bag(
    terms: Terms, rows: Sequence[tuple[Example, Json | None]], data: TrainingSet
) -> tuple[Any, list[str], list[float]]:
    """The rows as TF-IDF, the terms that are its columns, and their weights."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    values = sum(map(len, data.label_set.choices.values()))
    most = min(_MOST_TERMS, _MOST_WEIGHTS // values) if data.own_labels else _MOST_TRIAGE_TERMS
    bag = TfidfVectorizer(analyzer=lambda r: terms(r[0].email, r[1]) or [""], max_features=most)
    return bag.fit_transform(rows), list(bag.get_feature_names_out()), bag.idf_.round(4).tolist()


def _head(matrix: Any, given: list[str], *, packs: bool) -> Head:
    from sklearn.svm import LinearSVC

    values = sorted(set(given))
    weights, biases = np.zeros((1, matrix.shape[1])), [0.0]
    if len(values) > 1:
        model = LinearSVC(random_state=0).fit(matrix, given)
        weights, biases = model.coef_, model.intercept_.tolist()
    if len(values) == 2:
        # Of two values, scikit-learn keeps only the second's weights.
        weights, biases = np.vstack([-weights, weights]), [-biases[0], *biases]
    stored = packed(weights) if packs else weights.round(4).tolist()
    return Head(values=values, weights=stored, biases=biases)


def _combinations(examples: Sequence[Example]) -> list[dict[str, str]]:
    whole = {tuple(example.email.get(field) for field in LABELS) for example in examples}
    if not all(map(all, whole)):
        return []
    return [dict(zip(LABELS, map(str, labels), strict=True)) for labels in sorted(whole)]
