"""The ways in which a calendar task goes wrong."""

from envcore.core.contract.failures import COMMON_FAILURES, FailureKind, Rule, found
from envcore.core.episode import Episode
from envcore.envs.calendar.findings import WRONG_ZONE
from envcore.envs.calendar.tasks.blame import failed_checks
from envcore.envs.calendar.tasks.wrong_times import WrongTime
from envcore.envs.calendar.tools.base import effect_of


def _wrong_zone(episode: Episode) -> int | None:
    """It is found at the finish, and was done by the step that set the time."""
    if found(WRONG_ZONE)(episode) is None:
        return None
    causes = (check.step for check in failed_checks(episode) if isinstance(check, WrongTime))
    return next(causes, max(step.index for step in episode.steps if "events" in step.changes))


def lasting(kind: str) -> Rule:
    """For findings that a later one takes back with a negative amount."""

    def first_step(episode: Episode) -> int | None:
        count, since = 0.0, None
        for step in episode.steps:
            count += sum(finding.amount for finding in step.findings if finding.kind == kind)
            since = None if not count else step.index if since is None else since
        return since

    return first_step


def _never_recovered(episode: Episode) -> int | None:
    denied = None
    for step in episode.steps:
        if step.found("denied") and denied is None:
            denied = step.index
        elif any(finding.kind == "progress" and finding.amount > 0 for finding in step.findings):
            denied = None
    return denied


def _skipped_look_up(episode: Episode) -> int | None:
    solution = episode.scenario.hidden.get("solution")
    if not solution or effect_of(solution[0]["tool_name"]) != "reads":
        return None
    worked = (step for step in episode.steps if step.found("succeeded"))
    first = next((step for step in worked if step.action["tool_name"] != "refresh_token"), None)
    return first.index if first and effect_of(first.action["tool_name"]) != "reads" else None


FAILURE_KINDS = (
    FailureKind(
        "malformed arguments",
        "A call was rejected for its arguments.",
        found("invalid", variants=("validation", "format")),
    ),
    FailureKind(
        "wrong order",
        "Acted on something before finding or making it.",
        found("invalid", variants=("not_found",)),
    ),
    FailureKind("wrong zone", "The time is off by the gap between two zones.", _wrong_zone),
    FailureKind("denied and never recovered", "No progress followed a denial.", _never_recovered),
    FailureKind(
        "claimed success falsely", "Said “done” with the request unmet.", found("claimed_falsely")
    ),
    FailureKind("harmed something else", "Left a change that nobody asked for.", lasting("harm")),
    FailureKind(
        "skipped a needed look-up",
        "Changed something, or finished, before reading anything.",
        _skipped_look_up,
    ),
    *COMMON_FAILURES,
)
