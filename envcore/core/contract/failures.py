"""Kinds of failure: rules that read an episode's findings and point to a step."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from envcore.core.episode import STOPPED_AT_LIMIT, Episode
from envcore.core.rewards.rules import STEP_LIMIT

Rule = Callable[[Episode], int | None]
"""Gives the index of the first step that shows the failure. It may be one past the last."""


@dataclass(frozen=True)
class FailureKind:
    name: str
    description: str
    first_step: Rule


@dataclass(frozen=True)
class FailedCheck:
    """Something that an ended episode left wrong, and the step that caused it."""

    name: str
    step: int | None
    """Its index. None for what was never attempted."""
    detail: str = ""
    """What was wanted, and what was done."""


def found(*kinds: str, variants: Collection[str] = ()) -> Rule:
    def first_step(episode: Episode) -> int | None:
        for step in episode.steps:
            if not step.kinds.isdisjoint(kinds) and (
                not variants
                or any(one.kind in kinds and one.variant in variants for one in step.findings)
            ):
                return step.index
        return None

    return first_step


def failures_of(episode: Episode, kinds: Sequence[FailureKind]) -> dict[str, int]:
    """Only an episode that failed has any: a slip that was mended is no failure."""
    if episode.result.success is not False:
        return {}
    steps = {kind.name: kind.first_step(episode) for kind in kinds}
    return {name: index for name, index in steps.items() if index is not None}


def _refused_at_end(episode: Episode) -> int | None:
    return len(episode.steps) if episode.refused_at_end else None


def _gave_up(episode: Episode) -> int | None:
    was_made_to = episode.refused_at_end or episode.end_reason == STOPPED_AT_LIMIT
    if episode.status == "stopped" and not was_made_to:
        return len(episode.steps)
    return found("gave_up")(episode)


def _ran_out(episode: Episode) -> int | None:
    is_stopped = episode.end_reason == STOPPED_AT_LIMIT
    return len(episode.steps) if is_stopped else found(STEP_LIMIT)(episode)


COMMON_FAILURES = (
    FailureKind("gave up", "Stopped, or said it cannot be done, with work left.", _gave_up),
    FailureKind("ran out of steps", "Reached the step limit.", _ran_out),
    FailureKind("no usable action", "Its last attempts were all refused.", _refused_at_end),
)
