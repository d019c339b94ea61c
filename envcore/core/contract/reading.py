"""What it takes to read an episode's log, without being able to play it."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from envcore.core import conversation
from envcore.core.contract.failures import COMMON_FAILURES, FailedCheck, FailureKind
from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.scenario import Scenario
from envcore.core.tools import is_tool_call, listings_in, tool_call

RECORDED = "recorded"
"""Stands for the environment of a log that was recorded elsewhere."""
REAL_TASK = "real_task"
"""In such a log's brief: the task that it played, where that is not the one that it names."""


class StepLabel(NamedTuple):
    """Something to count across episodes, such as ("confusion", "priority/high/low")."""

    kind: str
    name: str
    step: int = 0
    value: float = 1.0


class Confusion(NamedTuple):
    """An answer beside its gold, right or wrong."""

    field: str
    gold: str
    answer: str

    @property
    def name(self) -> str:
        """Of its step label. A value may itself hold a slash."""
        return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in self)

    @classmethod
    def named(cls, name: str) -> "Confusion":
        return cls(*map(unquote, name.split("/")))


class LogReader:
    """As it stands, it reads any log. An environment knows its own better."""

    name = RECORDED
    title = "Recorded elsewhere"
    failure_kinds: Sequence[FailureKind] = COMMON_FAILURES
    neutral_findings: Sequence[str] = ()
    """Kinds that say what a step did and not how well, and so are never deferred."""
    verdict_findings: Sequence[str] = ()
    """Kinds with which the last step reports on the whole episode."""

    def failed_checks(self, episode: Episode) -> Sequence[FailedCheck]:
        """Where the world is judged at the end. None while the episode is open."""
        return ()

    def mistakes(self, episode: Episode) -> list[int]:
        """The indexes of the steps that are to blame. One that only reports a failure is not."""
        causes = [check.step for check in self.failed_checks(episode)]
        excused = self.verdict_findings if causes and None not in causes else ()
        return [
            step.index
            for step in episode.steps
            if step.index in causes
            or any(found.mistake and found.kind not in excused for found in step.findings)
        ]

    @property
    def step_faults(self) -> list[str]:
        """What an annotator may say went wrong in a step."""
        return [kind.name for kind in self.failure_kinds]

    def withhold(self, episode: Episode) -> Episode:
        """An unfinished episode without what its player may not know yet."""
        scenario = episode.scenario.model_copy(update={"hidden": {}, "world": {}})
        unseen: Json = {"changes": {}, "snapshot": None, "digest": ""}
        steps = tuple(step.model_copy(update=unseen) for step in episode.steps)
        return episode.model_copy(update={"scenario": scenario, "steps": steps})

    def task_name(self, task_id: int | str) -> str:
        return str(task_id)

    def describe(self, action: Json) -> str:
        """A logged action in a few words."""
        words = action.get("tool_name") or action.get("text")
        return words if isinstance(words, str) else json.dumps(action, ensure_ascii=False)

    def drawing(self, observation: Json) -> str | None:
        """As plain text or `Markup`. With None, its fields are listed."""
        return None

    def as_tool_call(self, action: Json) -> tuple[str, object]:
        """A logged action as a tool's name and arguments."""
        if is_tool_call(action):
            return str(action.get("tool_name")), action.get("arguments")
        return "step", action

    def as_action(self, tool_name: str, arguments: Json) -> Json:
        """The shape in which a call is logged, whatever the arguments' values are."""
        return tool_call(tool_name, arguments)

    def tools(self, brief: Json | None) -> list[Json]:
        """Those that the log lists."""
        return listings_in((brief or {}).get("tools"))

    def comparable(self, brief: Json, action: Json) -> Json:
        """A logged action without what makes no difference, so that equal ones are the same."""
        return action

    def pairing_key(self, episode: Episode) -> object:
        """What tries at one problem share. None stands for the whole scenario."""
        scenario = episode.scenario
        if episode.header.origin != "foreign":
            return None
        # Many benchmarks have a task 0. Where none is named, the opening tells them apart.
        source = scenario.collection or conversation.opening_words(episode.first_observation)
        return [
            RECORDED,
            source,
            str(scenario.brief.get(REAL_TASK, scenario.task_id)),
            scenario.seed,
        ]

    def progress(self, episode: Episode) -> Json:
        """What `/state` says beyond the facts common to all environments."""
        return {}

    def step_info(self, scenario: Scenario, step: Step) -> Json:
        """What a reply's `info` and a log entry say beyond the components."""
        return {}

    def step_labels(self, episode: Episode) -> Iterable[StepLabel]:
        """For the charts of kind confusion, difficulty, phrasing, mechanism and error."""
        return ()

    def searchable(self, scenario: Scenario, step: Step) -> object:
        """What a step was about, beside its action."""
        return step.observation

    def searchable_start(self, episode: Episode) -> object:
        """What the first step was about, besides."""
        return episode.first_observation
