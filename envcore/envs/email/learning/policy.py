"""A linear model for each label. It is plain JSON, so loading one runs no code."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from envcore.core.data import Frozen, Json
from envcore.core.errors import ConflictError, InvalidInputError
from envcore.core.labels.label_set import LabelField, LabelSet
from envcore.envs.email.agents.routine import Routine, as_follow_up, first_email
from envcore.envs.email.learning.embedding import FOLDER_SETTING, Vectors, embedder
from envcore.envs.email.learning.features import text_of, triage_terms, word_pieces, words_and_pairs
from envcore.envs.email.look_ups import suggested_inputs
from envcore.envs.email.models import BUILT_IN_LABELS, LABELS, TOOLS

Terms = Callable[[Json, Json | None], list[str]]
Scores = dict[str, dict[str, float]]
"""For each head, how much it favours each value."""

TOOL, NO_TOOL = "tool", "none"
_BUILT_IN_CHOICES = {**LABELS, TOOL: (*TOOLS, NO_TOOL)}
_PACKED = "<f2"


def bags_of(*, has_own_labels: bool) -> tuple[Terms, ...]:
    return (words_and_pairs, word_pieces) if has_own_labels else (triage_terms,)


def packed(weights: NDArray[np.float64]) -> str:
    """Half-precision floats in base64. As a list, 77 values' weights would take 20 MB."""
    return b64encode(weights.astype(_PACKED).tobytes()).decode()


class Head(Frozen):
    """One row of weights, and one bias, for each value."""

    values: list[str]
    weights: list[list[float]] | str
    biases: list[float]

    @cached_property
    def by_column(self) -> NDArray[np.float64]:
        weights = self.weights
        numbers = (
            np.frombuffer(b64decode(weights), _PACKED) if isinstance(weights, str) else weights
        )
        return np.ascontiguousarray(np.reshape(numbers, (len(self.values), -1)).T)


class Policy(Frozen):
    """Its columns are the words, then any pieces, then any embedding."""

    format: Literal["playthrough policy"] = "playthrough policy"
    version: Literal[1, 2] = 1
    """1 is for the built-in labels with words alone, and has none of the last four parts."""
    trained_on: str
    vocabulary: list[str]
    idf: list[float]
    heads: dict[str, Head]
    combinations: list[dict[str, str]]
    """The sets of all four built-in labels that it has seen. Any answer is one of them."""
    own_fields: list[str] | None = None
    pieces: list[str] | None = None
    embedding: str | None = None
    """The fingerprint of the model whose vectors it reads."""
    embedding_size: int | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        terms = len(self.vocabulary) + len(self.pieces or ())
        for name, head in self.heads.items():
            is_known = self.own_fields or set(head.values) <= set(_BUILT_IN_CHOICES.get(name, ()))
            if not (head.values and is_known):
                raise ValueError(f"{name} has values that are not ours")
            if head.by_column.shape != (terms + (self.embedding_size or 0), len(head.biases)):
                raise ValueError(f"the weights of {name} do not fit its vocabulary")
        known = {name: head.values for name, head in self.heads.items()}
        if len(self.idf) != terms or not all(
            labels.keys() == LABELS.keys() and all(v in known.get(f, ()) for f, v in labels.items())
            for labels in self.combinations
        ):
            raise ValueError("its parts do not fit together")
        return self

    def as_json(self) -> Json:
        return self.model_dump(exclude_none=True)

    def require_fit(self, label_set: LabelSet | None) -> None:
        """Raises if it cannot answer under a collection's own labels, or the built-in ones."""
        if set(self.own_fields or ()) != set(label_set.names if label_set else ()):
            own = ", ".join(self.own_fields or ["the built-in labels"])
            asked = ", ".join(label_set.names if label_set else ["the built-in labels"])
            raise InvalidInputError(f"That policy learned {own}, and this mail asks for {asked}.")
        for field in label_set.fields if label_set else ():
            if field.name in self.heads and not any(map(field.find, self.heads[field.name].values)):
                raise InvalidInputError(
                    f"The policy from {self.trained_on} knows no value of this {field.name}. "
                    "Train one on this collection."
                )
        if self.embedding and self.embedding != embedder().fingerprint:
            raise ConflictError(
                f"That policy learned from another embedding model. Check {FOLDER_SETTING}, or "
                "train it again."
            )

    def scores(
        self, email: Json, result: Json | None = None, vector: Vectors | None = None
    ) -> Scores:
        columns, amounts = [], []
        for terms, known in self._bags:
            found = [known[term] for term in terms(email, result) if term in known]
            weights = np.array([self.idf[column] for column in found])
            columns += found
            amounts.append(weights / (np.linalg.norm(weights) or 1.0) / len(self._bags) ** 0.5)
        if self.embedding:
            amounts.append(embedder().vectors([text_of(email)])[0] if vector is None else vector)
            columns += range(len(self.idf), len(self.idf) + len(amounts[-1]))
        row = np.concatenate(amounts)
        return {
            name: dict(zip(head.values, row @ head.by_column[columns] + head.biases, strict=True))
            for name, head in self.heads.items()
        }

    def labels(self, scores: Scores, label_set: LabelSet = BUILT_IN_LABELS) -> Json:
        """A field that it was taught nothing about gets its first value."""
        if self.combinations:
            return dict(
                max(self.combinations, key=lambda c: sum(scores[f][v] for f, v in c.items()))
            )
        return {f.name: _best_value(f, scores.get(f.name, {})) for f in label_set.fields}

    def tool(self, email: Json) -> str | None:
        tool = next(iter(_best_first(self.scores(email).get(TOOL, {}))), NO_TOOL)
        return None if tool == NO_TOOL or not all(suggested_inputs(email)[tool].values()) else tool

    def act(self, observation: Json, label_set: LabelSet = BUILT_IN_LABELS) -> Json:
        """In tasks 1 to 3 a look-up costs more than it earns, so it goes with the decision."""
        if "queue" in observation:
            return Routine(self._in_a_shift, self._urgency, self.tool)(observation)
        email = observation["current_email"]
        tool = None if self.own_fields else self.tool(email)
        named = {"use_tool": tool, "tool_input": suggested_inputs(email)[tool]} if tool else {}
        return self.labels(self.scores(email), label_set) | named

    @cached_property
    def _bags(self) -> list[tuple[Terms, dict[str, int]]]:
        words = {word: column for column, word in enumerate(self.vocabulary)}
        pieces = {piece: column for column, piece in enumerate(self.pieces or (), len(words))}
        bags = bags_of(has_own_labels=bool(self.own_fields))
        return list(zip(bags, (words, pieces), strict=False))

    def _in_a_shift(self, observation: Json) -> Json:
        first = first_email(observation["current_email"])
        scores = self.scores(first or observation["current_email"], observation["tool_result"])
        return as_follow_up(self.labels(scores)) if first else self.labels(scores)

    def _urgency(self, row: Json) -> float:
        return self.scores({**row, "email_text": ""}).get("priority", {}).get("high", 0.0)


def _best_first(scores: dict[str, float]) -> Iterable[str]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _best_value(field: LabelField, scores: dict[str, float]) -> str:
    """It may have been renamed or merged since it was learned."""
    return next(filter(None, map(field.find, _best_first(scores))), field.values[0]).name
