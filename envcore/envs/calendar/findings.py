"""What a step did: how its call went, and how it moved the task's checks."""

from collections.abc import Iterator, Sequence

from envcore.core.contract.reading import StepLabel
from envcore.core.data import Json
from envcore.core.episode import Episode, Score
from envcore.core.rewards.pricing import PricedStep
from envcore.core.rewards.rules import Finding
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.calendar.failures import FAULTS, ToolError
from envcore.envs.calendar.tasks.judging import judge

SOLVED = "solved"
WRONG_ZONE = "wrong_zone"


def call_findings(tool_name: str, error: ToolError | None) -> list[Finding]:
    call = Finding(kind="call", reason="Each call has a small cost.")
    if error is None:
        return [call, Finding(kind="succeeded", reason=f"{tool_name} succeeded.")]
    if error.kind in FAULTS:
        kind, reason = "fault", "The service failed, through no fault of the caller's."
    elif error.kind == "permission":
        kind, reason = "denied", "The call was not allowed."
    else:
        kind, reason = "invalid", f"The call failed: {error.kind.replace('_', ' ')}."
    return [call, Finding(kind=kind, reason=reason, variant=error.kind, mistake=kind != "fault")]


def standing(scenario: Scenario, world: World, outcome: str | None = None) -> Json:
    """The checks and harms as the log keeps them. `outcome` is what `finish` was told."""
    judgement, right = judge(scenario, world), scenario.hidden["outcome"]
    sound = all(holds for _, holds in judgement.checks) and not judgement.harms
    # Saying "done" earns nothing while it is not true.
    ending = (f"The episode ends with “{right}”, rightly", outcome == right and sound)
    checks = [{"name": name, "holds": holds} for name, holds in (*judgement.checks, ending)]
    return {"checks": checks, "harms": judgement.harms}


def task_findings(scenario: Scenario, world: World, outcome: str | None) -> Iterator[Finding]:
    """Progress and harm as the change since the last step, so undoing either takes it back.

    The reasons name no check: that would tell the player what the answer looks like.
    """
    before, after = world["standing"]["task"], standing(scenario, world, outcome)
    world.put("standing", "task", after)
    held, holding = (sum(check["holds"] for check in s["checks"]) for s in (before, after))
    if holding != held:
        total = len(after["checks"])
        reason = f"{holding} of the task's {total} checks now hold; {held} did before."
        amount = (holding - held) / total
        yield Finding(kind="progress", amount=amount, reason=reason, mistake=amount < 0)

    if change := len(after["harms"]) - len(before["harms"]):
        new = [harm for harm in after["harms"] if harm not in before["harms"]]
        reason = f"{'; '.join(new[:3])}, which the task did not ask for."
        if change < 0:
            reason = "Earlier harm was undone."
        yield Finding(kind="harm", amount=change, reason=reason, mistake=change > 0)

    # Only at the finish: any sooner, it would hint at the right time.
    if outcome and (titles := judge(scenario, world, at_the_end=True).off_by_a_zone):
        reason = f"“{titles[0]}” is off by the gap between two time zones."
        yield Finding(kind=WRONG_ZONE, reason=reason, mistake=True)
    if after["checks"][-1]["holds"]:
        yield Finding(kind=SOLVED, reason="Every check holds, and nothing else was harmed.")
    elif outcome == "done":
        yield Finding(kind="claimed_falsely", reason="The request was not met.", mistake=True)
    elif outcome and scenario.hidden["outcome"] == "done":
        yield Finding(kind="gave_up", reason="The request could have been met.", mistake=True)


def score_of(steps: Sequence[PricedStep]) -> Score:
    solved = bool(steps) and steps[-1].found(SOLVED)
    return Score(score=float(solved), success=solved)


def error_labels(episode: Episode) -> Iterator[StepLabel]:
    for step in episode.steps:
        if failure := step.observation["failure"]:
            yield StepLabel("error", failure["kind"].replace("_", " "), step.index)
