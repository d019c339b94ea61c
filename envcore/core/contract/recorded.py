"""Reading episodes that another tool played: imported logs, and those of `envcore.record`."""

from envcore.core import conversation
from envcore.core.contract.failures import FailureKind, found
from envcore.core.contract.reading import LogReader, StepLabel
from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.scenario import Scenario

MISSED_ACTION = "missed an action"
LEFT_UNSAID = "left something unsaid"


class Recorded(LogReader):
    view = "envcore.ui.views.recorded:RecordedView"
    failure_kinds = (
        FailureKind("error", "A tool or the harness reported one.", found("error")),
        FailureKind(
            MISSED_ACTION, "The log expected a call that was not made.", found(MISSED_ACTION)
        ),
        FailureKind(LEFT_UNSAID, "The user was not told what they needed.", found(LEFT_UNSAID)),
    )

    @property
    def step_faults(self) -> list[str]:
        return ["wrong tool", "wrong arguments", "wrong answer", "broke a rule", "gave up"]

    def task_name(self, task_id: int | str) -> str:
        return f"task {task_id}" if str(task_id).isdecimal() else str(task_id)

    def comparable(self, brief: Json, action: Json) -> Json:
        return (
            conversation.reply(action["text"].strip()) if conversation.is_reply(action) else action
        )

    def step_labels(self, episode: Episode) -> list[StepLabel]:
        steps = (step for step in episode.steps if step.found("error"))
        return [StepLabel("error", "error", step.index) for step in steps]

    def searchable(self, scenario: Scenario, step: Step) -> object:
        return step.observation, scenario.brief.get("checks") if step.done else None
