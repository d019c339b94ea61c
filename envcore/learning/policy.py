"""A linear model for each label. It is plain JSON, so loading one runs no code."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from envcore.core.data import Frozen, Json
from envcore.inbox.models import LABELS, TOOLS
from envcore.inbox.shift.routine import Routine, as_follow_up, first_email
from envcore.inbox.tools import suggested_inputs
from envcore.learning.features import features

TOOL, NO_TOOL = "tool", "none"
_CHOICES = {**LABELS, TOOL: (*TOOLS, NO_TOOL)}


class Head(Frozen):
    """One row of weights, and one bias, for each value."""

    values: list[str]
    weights: list[list[float]]
    biases: list[float]

    @cached_property
    def matrix(self) -> NDArray[np.float64]:
        return np.array(self.weights)


class Policy(Frozen):
    format: Literal["playthrough policy"] = "playthrough policy"
    version: Literal[1] = 1
    trained_on: str
    vocabulary: list[str]
    idf: list[float]
    heads: dict[str, Head]
    combinations: list[dict[str, str]]
    """The sets of all four labels that it has seen. It answers with one of them, if any."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        size = len(self.vocabulary)
        for name, head in self.heads.items():
            if not head.values or not set(head.values) <= set(_CHOICES.get(name, ())):
                raise ValueError(f"{name} has values that are not ours")
            rows = [len(row) for row in head.weights]
            if rows != [size] * len(head.values) or len(head.biases) != len(head.values):
                raise ValueError(f"the weights of {name} do not fit its vocabulary")
        known = {name: head.values for name, head in self.heads.items()}
        if len(self.idf) != size or not all(
            labels.keys() == LABELS.keys() and all(v in known.get(f, ()) for f, v in labels.items())
            for labels in self.combinations
        ):
            raise ValueError("its parts do not fit together")
        return self

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    def scores(self, email: Json, result: Json | None = None) -> dict[str, dict[str, float]]:
        """For each head, how much it favours each value."""
        columns = [self._columns[f] for f in features(email, result) if f in self._columns]
        vector = np.array([self.idf[column] for column in columns])
        vector /= np.linalg.norm(vector) or 1.0
        found = {}
        for name, head in self.heads.items():
            margins = head.matrix[:, columns] @ vector + head.biases
            found[name] = dict(zip(head.values, margins, strict=True))
        return found

    def labels(self, email: Json, result: Json | None = None) -> Json:
        """A field that it was taught nothing about gets its first value."""
        scores = self.scores(email, result)
        if self.combinations:
            return dict(
                max(self.combinations, key=lambda c: sum(scores[f][v] for f, v in c.items()))
            )
        return {field: _best(scores.get(field), values[0]) for field, values in LABELS.items()}

    def tool(self, email: Json) -> str | None:
        tool = _best(self.scores(email).get(TOOL), NO_TOOL)
        return None if tool == NO_TOOL or not all(suggested_inputs(email)[tool].values()) else tool

    def act(self, observation: Json) -> Json:
        """In tasks 1 to 3 a look-up costs more than it earns, so it goes with the decision."""
        if "queue" in observation:
            return Routine(self._in_a_shift, self._urgency, self.tool)(observation)
        email = observation["current_email"]
        tool = self.tool(email)
        named = {"use_tool": tool, "tool_input": suggested_inputs(email)[tool]} if tool else {}
        return self.labels(email) | named

    def _in_a_shift(self, observation: Json) -> Json:
        first = first_email(observation["current_email"])
        labels = self.labels(first or observation["current_email"], observation["tool_result"])
        return as_follow_up(labels) if first else labels

    def _urgency(self, row: Json) -> float:
        return self.scores({**row, "email_text": ""}).get("priority", {}).get("high", 0.0)


def _best(scores: dict[str, float] | None, otherwise: str) -> str:
    return max(scores, key=scores.__getitem__) if scores else otherwise
