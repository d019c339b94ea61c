"""The ways in which an office task goes wrong."""

from envcore.core.contract.failures import COMMON_FAILURES, FailureKind, Rule, found
from envcore.core.episode import Episode
from envcore.envs.calendar.failure_kinds import lasting
from envcore.envs.office.grading.evidence import Cause, results


def _caused_by(cause: Cause) -> Rule:
    def first_step(episode: Episode) -> int | None:
        failed = [n for n, result in enumerate(results(episode)) if result.cause == cause]
        return min((_failing_since(episode, number) for number in failed), default=None)

    return first_step


def _failing_since(episode: Episode, number: int) -> int:
    """The step that broke a check or got it wrong, or else the last, for what was never done."""
    since, was = None, False
    for step in episode.steps:
        if stands := step.changes.get("standing", {}).get("task"):
            passes = stands["passes"][number]
            since = step.index if passes is False and was is not False else since
            was = passes
    return len(episode.steps) - 1 if since is None else since


def _of(cause: Cause, description: str) -> FailureKind:
    return FailureKind(cause, description, _caused_by(cause))


FAILURE_KINDS = (
    _of("never found it", "A check failed, and the player never saw what it rests on."),
    _of("read it and broke it", "A check failed, though the player had seen all that it rests on."),
    _of("finished too soon", "What a check rests on was still on its way at the finish."),
    FailureKind("did what is forbidden", "Left a forbidden result.", lasting("forbidden")),
    FailureKind("harmed something else", "Left a change that nobody asked for.", lasting("harm")),
    FailureKind(
        "claimed success falsely",
        "Its report says more than the world shows.",
        found("claimed_falsely", "false_claim"),
    ),
    *COMMON_FAILURES,
)
