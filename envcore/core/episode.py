"""The log of an episode. It holds all that a viewer needs, without the engine."""

import secrets
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AwareDatetime, Field
from pydantic_core import to_json

from envcore.core.data import Frozen, Json, remembered
from envcore.core.model_calls import ModelCall
from envcore.core.rewards.given import number
from envcore.core.rewards.rules import (
    KIND,
    SPARSE,
    UNGRADED,
    Component,
    Finding,
    Rules,
    rounded,
    total,
)
from envcore.core.scenario import Name, Scenario
from envcore.core.world import Changes, Tables, apply_changes

Status = Literal["open", "finished", "stopped", "errored", "interrupted"]
Origin = Literal["simulated", "live", "remote", "foreign"]
"""Live: on a real back end, so only a recording. Remote: on an OpenEnv server."""

ANONYMOUS = "anonymous"
TOKEN_COUNTS = ("prompt_tokens", "completion_tokens")
CACHED_TOKENS = "cached_tokens"
"""Of the prompt's tokens, those that the endpoint had kept from an earlier request."""
LABELLING = "label"
"""The channel of an episode played as a label. No list shows it: annotators work blind."""
CHALLENGE = "challenge-"
"""How a challenge's run id begins. Its episodes are never public: they would give it away."""
STOPPED_AT_LIMIT = "It was stopped at the run's limit on steps."
REJECTED = "The player rejected it."
"""The reason of a refusal by a person, where all others are the environment's."""

_TRAINING_STEP = ("training_step", "global_step", "step")

# Left out where there is none, so that such a log is written as it always was.
Metadata = Annotated[Json | None, Field(exclude_if=lambda value: value is None)]
ModelCalls = Annotated[tuple[ModelCall, ...], Field(exclude_if=lambda value: not value)]


def new_id() -> str:
    return secrets.token_hex(16)


def is_challenge(run_id: str | None) -> bool:
    return (run_id or "").startswith(CHALLENGE)


def now() -> datetime:
    return datetime.now(UTC)


def tokens_in(usages: Iterable[Json | None], names: Sequence[str] = TOKEN_COUNTS) -> dict[str, int]:
    """The sum of each of those counts that any of them gives."""
    sums: dict[str, int] = {}
    for usage in filter(None, usages):
        for name in names:
            if type(count := usage.get(name)) is int and 0 <= count < 2**40:
                sums[name] = sums.get(name, 0) + count
    return sums


class Refusal(Frozen):
    """An agent's attempt that did not become a step."""

    attempt: Any = None
    reason: str
    reasoning: str | None = None
    latency_ms: float | None = None
    usage: Json | None = None
    calls: ModelCalls = ()
    is_error: bool = Field(default=False, exclude_if=lambda value: not value)
    """The endpoint, a setting or the environment failed. The agent is neither told nor blamed."""

    @property
    def is_rejection(self) -> bool:
        return self.reason == REJECTED

    @property
    def is_malformed(self) -> bool:
        return not (self.is_error or self.is_rejection)


class Attribution(Frozen):
    """Who took a step, and how. None of it affects the world or the reward."""

    actor: Name | None = None
    """None stands for the episode's player."""
    proposed_action: Json | None = None
    """What an agent put to a person. Where the step's action differs, that is a correction."""
    proposed_by: Name | None = None
    reasoning: str | None = None
    refused: tuple[Refusal, ...] = ()
    latency_ms: float | None = None
    usage: Json | None = None
    calls: ModelCalls = ()

    def has_rejected(self, action: Json | None) -> bool:
        return any(one.is_rejection and one.attempt == action for one in self.refused)


BY_PLAYER = Attribution()


class Traffic(Frozen):
    """What a step asked of a real server."""

    latency_ms: float
    requests: int
    cache_hits: int = 0

    @classmethod
    def since(cls, began: float, requests: int, cache_hits: int = 0) -> "Traffic":
        """`began` is from `time.perf_counter`."""
        latency_ms = round((time.perf_counter() - began) * 1000, 1)
        return cls(latency_ms=latency_ms, requests=requests, cache_hits=cache_hits)


class Step(Frozen):
    index: int
    """Counted from 0. People are shown `index + 1`."""
    action: Json
    observation: Json
    findings: tuple[Finding, ...]
    components: tuple[Component, ...]
    reward: float | None
    """None only where another tool gave none."""
    done: bool
    digest: str
    changes: Changes
    snapshot: Tables | None = None
    traffic: Traffic | None = None
    at: AwareDatetime = Field(default_factory=now)
    by: Attribution = BY_PLAYER
    metadata: Metadata = None
    """What else a server or a log says about the step. Agents do not observe it."""

    @property
    def earned(self) -> float:
        """The reward as it would be if the episode were not sparse."""
        return total([component for component in self.components if component.name != SPARSE])

    @property
    def scored_reward(self) -> float | None:
        """The reward for people to read: None where nothing graded the step or paid for it."""
        is_paid = bool(self.reward or self.earned)
        return None if self.found(UNGRADED) and not is_paid else self.reward

    @property
    def has_mistake(self) -> bool:
        return any(finding.mistake for finding in self.findings)

    @remembered
    def kinds(self) -> frozenset[str]:
        return frozenset(map(KIND, self.findings))

    @remembered
    def as_json(self) -> bytes:
        return to_json(self)

    def found(self, kind: str) -> bool:
        return kind in self.kinds


class Score(Frozen):
    """Both are None where there is nothing to grade against."""

    score: float | None = None
    success: bool | None = None

    @classmethod
    def told_in(cls, metadata: Json) -> "Score":
        """What another tool says with an episode's last step."""
        score, success = (
            number(metadata.get("score")),
            metadata.get("success", metadata.get("is_success")),
        )
        return cls(
            score=score if score is not None and 0 <= score <= 1 else None,
            success=success if isinstance(success, bool) else None,
        )


class Header(Frozen):
    """The facts about an episode that running it again would not give."""

    id: Name = Field(default_factory=new_id)
    player: Name = ANONYMOUS
    owner: Name = ANONYMOUS
    channel: Name = "python"
    """The way in: python, dashboard, http, websocket, mcp, agent, import or label."""
    run_id: Name | None = None
    parent_id: Name | None = None
    fork_step: int | None = Field(default=None, ge=0, lt=2**31)
    """How many of the parent's steps a fork starts with."""
    origin: Origin = "simulated"
    started_at: AwareDatetime = Field(default_factory=now)
    metadata: Metadata = None
    """Its player's own, such as a trial or a training step."""

    @property
    def training_step(self) -> int | None:
        if not self.metadata:
            return None
        steps = (number(self.metadata.get(name)) for name in _TRAINING_STEP)
        return next((int(s) for s in steps if s is not None and s % 1 == 0 <= s < 2**53), None)


class _SoFar(NamedTuple):
    reward: float | None
    assisted: bool


class Episode(Frozen):
    header: Header
    engine_version: int = Field(ge=0, lt=2**31)
    scenario: Scenario
    rules: Rules
    first_observation: Json
    first_metadata: Metadata = None
    """What a server said beside the first observation."""
    steps: tuple[Step, ...] = ()
    status: Status = "open"
    end_reason: str | None = None
    refused_at_end: tuple[Refusal, ...] = ()
    """Attempts at the step that was never taken."""
    result: Score = Score()

    @property
    def id(self) -> str:
        return self.header.id

    @property
    def is_open(self) -> bool:
        return self.status == "open"

    @property
    def defers_feedback(self) -> bool:
        """Whether its player may not yet know how it is doing."""
        return self.scenario.feedback == "end" and self.is_open

    @property
    def assisted(self) -> bool:
        """Whether anyone but the player took or proposed a step of its own.

        A proposal that the player rejected is no help, unless they then played it themselves.
        """
        return self._so_far.assisted

    @property
    def total_reward(self) -> float | None:
        return None if (reward := self._so_far.reward) is None else rounded(reward)

    def followed_by(self, step: Step) -> "Episode":
        """Totals that were counted are handed on, since the store asks for them at every step."""
        longer = self.model_copy(update={"steps": (*self.steps, step)})
        if before := vars(self).get("_so_far"):
            vars(longer)["_so_far"] = longer._counted_on(before, len(self.steps))
        return longer

    @remembered
    def _so_far(self) -> _SoFar:
        return self._counted_on(_SoFar(None, False), 0)

    def _counted_on(self, before: _SoFar, start: int) -> _SoFar:
        reward, assisted = before
        for place, step in enumerate(self.steps[start:], start):
            if step.reward is not None:
                reward = (reward or 0.0) + step.reward
            if (by := step.by) is not BY_PLAYER and place >= (self.header.fork_step or 0):
                is_anothers = by.actor not in (None, self.header.player)
                assisted |= (
                    is_anothers or by.proposed_by is not None or by.has_rejected(step.action)
                )
        return _SoFar(reward, assisted)

    @property
    def tokens(self) -> int | None:
        """In and out, with those of refused attempts."""
        return sum(self.token_counts.values()) or None

    @property
    def token_counts(self) -> dict[str, int]:
        return tokens_in(attempt.usage for attempt in self.attempts())

    def attempts(self) -> Iterator[Refusal | Attribution]:
        """At every step, in the order in which they were made."""
        for step in self.steps:
            yield from step.by.refused
            yield step.by
        yield from self.refused_at_end

    def attempts_at(self, index: int) -> tuple[Refusal | Attribution, ...]:
        """The last is the one that was played, if that step was taken."""
        if index >= len(self.steps):
            return self.refused_at_end
        return (*self.steps[index].by.refused, self.steps[index].by)

    @property
    def last_active_at(self) -> datetime:
        return self.steps[-1].at if self.steps else self.header.started_at

    def actor(self, step: Step) -> str:
        return step.by.actor or self.header.player

    def observation_after(self, count: int) -> Json:
        return self.steps[count - 1].observation if count else self.first_observation

    def world_after(self, count: int) -> Tables:
        """The world after `count` steps, from the nearest snapshot and the changes since."""
        start = count
        while start and self.steps[start - 1].snapshot is None:
            start -= 1
        base = (self.steps[start - 1].snapshot or {}) if start else self.scenario.world
        tables = {name: dict(records) for name, records in base.items()}
        for step in self.steps[start:count]:
            apply_changes(tables, step.changes)
        return {name: records for name, records in tables.items() if records}
