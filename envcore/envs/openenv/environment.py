"""An OpenEnv server as an environment. What it is comes from the server, into each scenario."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict

from envcore.core import json_schema
from envcore.core.contract.connection import Connection, Outcome, Servers
from envcore.core.contract.environment import Environment, TaskLogic
from envcore.core.contract.failures import COMMON_FAILURES, FailureKind, found
from envcore.core.contract.reading import StepLabel
from envcore.core.data import Json, quoted
from envcore.core.episode import Episode, Score, Step
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.tools import Effect
from envcore.core.world import World
from envcore.envs.openenv.success import SuccessRule

STEP_LIMIT = 1000
_STEP_TOOL = "step"
_DEFAULT = Task(task_id="default", name="default", description="", rules="the server's")


class RemoteOptions(ResetOptions):
    """Options that are not ours go to the server's reset."""

    model_config = ConfigDict(extra="allow")
    feedback: Any = None
    """Any value but `step` and `end` is the server's."""


class Remote(Environment, TaskLogic):
    description = "An OpenEnv server that the operator has added."
    tasks = (_DEFAULT,)
    default_task = open_task = _DEFAULT.task_id
    options = RemoteOptions
    commands = f"{__package__}.commands:add_commands"
    view = f"{__package__}.view:RemoteView"
    agents = ("random", "noop")
    failure_kinds = (
        FailureKind("error", "The server reported one.", found("error")),
        *COMMON_FAILURES,
    )

    def __init__(self, name: str) -> None:
        self.name, self.title = name, name.partition(":")[2]

    def task(self, task_id: int | str | None) -> Task:
        """The server alone knows its tasks."""
        return _DEFAULT.model_copy(update={"task_id": task_id}) if task_id else _DEFAULT

    def rules(
        self,
        task: Task,
        name: str | None = None,
        *,
        sparse: bool = False,
        saved: Mapping[str, Rules] | None = None,
    ) -> Rules:
        if sparse or name not in (None, task.rules):
            raise InvalidInputError("An OpenEnv server gives its own rewards: no rules, no sparse.")
        return Rules(name=task.rules)

    def logic(self, task_id: int | str) -> TaskLogic:
        return self

    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        reset = dict(options.model_extra or {})
        is_ours = options.feedback in (None, "step", "end")
        reset |= {} if is_ours else {"feedback": options.feedback}
        reset |= {"split": options.split} if options.split else {}
        reset |= {"task_id": task.task_id} if task.task_id != _DEFAULT.task_id else {}
        return Scenario(
            env=self.name,
            task_id=task.task_id,
            seed=seed,
            split=options.split or "train",
            step_limit=STEP_LIMIT,
            brief={"reset": reset},
            world={},
            hidden={},
        )

    def connection(self, episode: Episode, servers: Servers) -> Connection:
        from envcore.envs.openenv.session import RemoteSession

        return RemoteSession(self.title, servers)

    def has_one_state(self, servers: Servers) -> bool:
        return "http" in servers.server(self.title)

    def result_of(self, episode: Episode) -> Score:
        """The server's, unless the operator has said what counts as success."""
        rule = episode.scenario.brief.get("success")
        success = SuccessRule.typed(rule).judge(episode) if rule else None
        return episode.result.model_copy(update={} if success is None else {"success": success})

    def pairing_key(self, episode: Episode) -> object:
        """Not what the server says of itself, which changes when it is added again."""
        scenario = episode.scenario
        return [self.name, str(scenario.task_id), scenario.seed, scenario.brief.get("reset")]

    def step_info(self, scenario: Scenario, step: Step) -> Json:
        return {"metadata": step.metadata} if step.metadata else {}

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        return {}

    def parse(self, scenario: Scenario, action: Json) -> Json:
        """The server judges the rest, and what it refuses is a logged step."""
        if scenario.brief["tools"] or action.get("type") != "call_tool":
            return action
        name, arguments = action.get("tool_name"), action.get("arguments")
        if name != _STEP_TOOL or not isinstance(arguments, dict):
            raise InvalidInputError(f"Call {_STEP_TOOL} with an object, not {quoted(name)}.")
        return arguments

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        raise InvalidInputError(f"{self.title} is played on its server, and cannot be simulated.")

    def step_labels(self, episode: Episode) -> list[StepLabel]:
        return [
            StepLabel("error", "error", step.index) for step in episode.steps if step.found("error")
        ]

    def withhold(self, episode: Episode) -> Episode:
        return episode

    def instructions(self, brief: Json) -> str:
        return f"{brief['description']}\n\nAct by calling a tool, until the episode ends.".strip()

    def effect_of(self, tool_name: str) -> Effect:
        return "unknown"

    def as_action(self, tool_name: str, arguments: Json) -> Json:
        return arguments if tool_name == _STEP_TOOL else super().as_action(tool_name, arguments)

    def tools(self, brief: Json | None) -> list[Json]:
        if not brief or brief["tools"]:
            return list(brief["tools"]) if brief else []
        schema = brief["action_schema"]
        offered = {name: schema["properties"][name] for name in json_schema.fields(schema, schema)}
        about = str(schema.get("description") or "Take a step.")
        input_schema = {**schema, "type": "object", "properties": offered}
        return [{"name": _STEP_TOOL, "description": about, "input_schema": input_schema}]
