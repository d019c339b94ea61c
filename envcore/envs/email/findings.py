"""What a decision got right and wrong, and the score that follows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from envcore.core.data import Json
from envcore.core.episode import Score, Step
from envcore.core.labels.label_set import spoken
from envcore.core.rewards import rules
from envcore.core.rewards.pricing import PricedStep
from envcore.core.rewards.rules import Finding, rounded
from envcore.envs.email.models import LABELS

DECIDED = "decided"
UNGRADED = rules.UNGRADED

# The email peer's name for each penalty.
_SEVERITIES = {
    "urgent_missed": "urgent_priority_miss",
    "spam_let_through": "spam_marked_important",
    "real_mail_marked_spam": "important_marked_spam",
}
# The same few findings come up again and again, and checking each anew was a tenth of a step.
_remembered = lru_cache(maxsize=4096)


def compare(answer: Json, gold: Json, fields: Iterable[str]) -> list[Finding]:
    return [_compared(field, answer[field], gold[field]) for field in fields]


@_remembered
def _compared(field: str, answer: str, gold: str) -> Finding:
    given, right = spoken(answer), spoken(gold)
    if given == right:
        return Finding(kind=f"{field}_right", reason=f"{given[0].upper()}{given[1:]} is right.")
    return Finding(
        kind=f"{field}_wrong",
        reason=f"Answered {given}; gold is {right}.",
        variant="/".join(sorted((answer, gold))),
        mistake=True,
    )


def has_wrong_label(step: PricedStep) -> bool:
    return _has_wrong_label(step.kinds)


@_remembered
def _has_wrong_label(kinds: frozenset[str]) -> bool:
    return any(kind.endswith("_wrong") for kind in kinds)


def judge(
    answer: Json, gold: Json, required: Sequence[str], tools_used: Collection[str]
) -> Iterator[Finding]:
    """Under the built-in labels, where some mistakes are worse than others."""
    yield from compare(answer, gold, required)
    if "priority" in required and gold["priority"] == "high" != answer["priority"]:
        yield _mistake("urgent_missed", f"High-priority mail was marked {answer['priority']}.")
    if gold["category"] == "spam" != answer["category"]:
        yield _mistake("spam_let_through", f"Spam was filed as {answer['category']}.")
    if answer["category"] == "spam" != gold["category"]:
        yield _mistake("real_mail_marked_spam", f"Real {gold['category']} mail was marked spam.")
    if gold["tool"] in tools_used:
        yield Finding(kind="right_tool", reason=f"Used {gold['tool']}, which this email calls for.")


@_remembered
def decided(email_id: str) -> Finding:
    return Finding(kind=DECIDED, reason=f"Decided {email_id}.")


@_remembered
def time_spent(step_count: int) -> Finding:
    reason = f"This is step {step_count}; each step costs more than the last."
    return Finding(kind="time", amount=step_count, reason=reason)


def mean_decision_reward(graded_emails: int, steps: Sequence[PricedStep]) -> Score:
    """An undecided email counts 0, and an ungraded one does not count."""
    if not graded_emails:
        return Score()
    decisions = [step for step in steps if step.found(DECIDED) and not step.found(UNGRADED)]
    mean = sum(step.earned for step in decisions) / graded_emails
    return Score(
        score=rounded(min(max(mean, 0.0), 1.0)),
        success=len(decisions) == graded_emails and not any(map(has_wrong_label, decisions)),
    )


def breakdown(step: Step) -> Json:
    """A graded decision as the email peer's clients read it."""
    partial = 0.0
    for component in step.components:
        if component.name == "similar category":
            partial = component.value
    return {**_breakdown(step.kinds), "category_partial": partial}


@_remembered
def _breakdown(kinds: frozenset[str]) -> Json:
    severities = [name for kind, name in _SEVERITIES.items() if kind in kinds]
    return {
        **{field: int(f"{field}_right" in kinds) for field in LABELS},
        "tool_used": int("right_tool" in kinds),
        "category_partial": 0.0,
        "severity": severities[-1] if severities else "normal",
    }


@_remembered
def _mistake(kind: str, reason: str) -> Finding:
    return Finding(kind=kind, reason=reason, mistake=True)
