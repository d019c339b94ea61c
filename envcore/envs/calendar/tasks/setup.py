"""What a task's generator hands over, and the scenario made from it."""

from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from envcore.core.data import Json
from envcore.core.paths import DATA
from envcore.core.scenario import Normalised, ResetOptions, Scenario, Task
from envcore.core.world import Tables, World
from envcore.envs.calendar.caldav.limits import LIVE_TOOLS
from envcore.envs.calendar.failures import FAULTS
from envcore.envs.calendar.faults import Fault
from envcore.envs.calendar.findings import standing

SANDBOX = "sandbox"
ALL_SCOPES = ("calendar", "directory.readonly")

Phrasing = Literal["explicit", "natural"]


@cache
def guidelines() -> str:
    return (DATA / "calendar" / "guidelines.md").read_text(encoding="utf-8")


def _as_list(faults: object) -> object:
    if faults is None or isinstance(faults, bool):
        return FAULTS if faults else ()
    return faults.split(",") if isinstance(faults, str) else faults


class CalendarOptions(ResetOptions):
    phrasing: Annotated[Phrasing | None, Normalised] = None
    """Whether the request gives ids or describes things. It is `natural` unless given."""
    faults: Annotated[
        tuple[Annotated[Fault, Normalised], ...],
        BeforeValidator(_as_list, json_schema_input_type=bool | list[Fault]),
    ] = ()
    backend: Annotated[Literal["simulator", "caldav"] | None, Normalised] = None

    @model_validator(mode="after")
    def _a_real_server_has_its_own_faults(self) -> Self:
        if self.faults and self.backend == "caldav":
            raise ValueError("faults are simulated, so they do not go with backend caldav")
        return self

    @model_validator(mode="before")
    @classmethod
    def _a_collection_opens_in_the_sandbox(cls, options: Any) -> Any:
        if isinstance(options, dict) and options.get("collection") and not options.get("task_id"):
            return {**options, "task_id": SANDBOX}
        return options


@dataclass(frozen=True)
class Setup:
    request: str
    user: str
    now: str
    week: date
    """The Monday of the week that the request is about."""
    tools: list[str]
    world: Tables
    step_limit: int
    scopes: tuple[str, ...] = ALL_SCOPES
    answers: Json = field(default_factory=dict)
    """Goals, the right outcome and the oracle's calls. The sandbox has none."""

    def scenario(self, task: Task, seed: int, options: CalendarOptions) -> Scenario:
        live = {"backend": "caldav", "tools": [name for name in self.tools if name in LIVE_TOOLS]}
        scenario = Scenario(
            env="calendar",
            task_id=task.task_id,
            seed=seed,
            split=options.split or "train",
            collection=options.collection,
            step_limit=self.step_limit,
            brief={
                "task": self.request,
                "phrasing": options.phrasing or "natural",
                "graded": task.graded,
                "user": self.user,
                "now": self.now,
                "timeZone": self.world["users"][self.user]["timezone"],
                "week": self.week.isoformat(),
                "tools": self.tools,
                "faults": sorted(set(options.faults)),
                **(live if options.backend == "caldav" else {}),
            },
            world=self.world,
            hidden={"scopes": list(self.scopes), **self.answers},
        )
        if not task.graded:
            return scenario
        start = {"task": standing(scenario, World(self.world))}
        return scenario.model_copy(update={"world": {**self.world, "standing": start}})
