"""The office environment: each step is one tool call, as in the calendar."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

from pydantic import Field

from envcore.core.contract import environment
from envcore.core.contract.connection import Outcome
from envcore.core.contract.environment import Agent, Environment, TaskLogic
from envcore.core.contract.failures import FailedCheck
from envcore.core.contract.reading import StepLabel
from envcore.core.data import Json, plain
from envcore.core.episode import Episode, Score
from envcore.core.paths import DATA
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.tools import Effect
from envcore.core.world import World
from envcore.envs.calendar import actions
from envcore.envs.calendar.agents.players import finishing_at_once
from envcore.envs.calendar.findings import error_labels, score_of
from envcore.envs.calendar.tools.base import effect_of, listing
from envcore.envs.calendar.withholding import as_seen
from envcore.envs.office import agents, stepping
from envcore.envs.office.failure_kinds import FAILURE_KINDS
from envcore.envs.office.grading import blame
from envcore.envs.office.grading.evidence import results, standing_of
from envcore.envs.office.task_files.task import OfficeTask
from envcore.envs.office.tasks.families import FAMILIES
from envcore.envs.office.tasks.generation import SANDBOX, generate, sandbox
from envcore.envs.office.tasks.mechanisms import MECHANISMS, USUAL_COUNT
from envcore.envs.office.tools import TOOLS

SPARE_CALLS, SANDBOX_STEP_LIMIT = 20, 1000
_OPEN_TABLES = ("mail", "contacts", "documents", "records", "chat")
_BRIEFING = "You work for {name} ({user}), in their accounts. Their request is in `task`."
_SUBJECTS = ("summary", "query", "subject", "outcome", "orderId", "about", "id")


class OfficeOptions(ResetOptions):
    mechanisms: int = Field(USUAL_COUNT, ge=0, le=len(MECHANISMS))
    """How many of the ways to make a task harder are mixed in."""


class GraderRequest(environment.GraderRequest, OfficeOptions):
    pass


class FirstObservation(actions.FirstObservation):
    callsLeft: int


class Observation(actions.Observation):
    callsLeft: int
    now: str
    arrived: list[Json] = Field(description="Mail and chat that came during this step")


@cache
def guidelines() -> str:
    return (DATA / "office" / "guidelines.md").read_text(encoding="utf-8")


class Office(Environment, TaskLogic):
    name = "office"
    title = "Office"
    description = "Do a colleague's job across mail, calendars, documents and records."
    tasks = (
        *(
            Task(
                task_id=name,
                name=name.replace("_", " "),
                description=one.description,
                rules="outcome",
            )
            for name, one in FAMILIES.items()
        ),
        Task(
            task_id=SANDBOX,
            name=SANDBOX,
            description="Free play in a seed's company. What you do can be saved as a task.",
            rules="outcome",
            graded=False,
        ),
    )
    default_task = open_task = "clear_day"
    options = OfficeOptions
    grader_request = GraderRequest
    verdict_findings = ("unmet", "claimed_falsely")
    failure_kinds = FAILURE_KINDS
    rules_folder = DATA / "rules" / name
    unpriced_findings = ("fault", "gave_up", "succeeded", "unmet")
    task_file = OfficeTask
    deferring_splits = ("test",)
    view = f"{__package__}.view:OfficeView"

    def logic(self, task_id: int | str) -> TaskLogic:
        return self

    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        assert isinstance(options, OfficeOptions)
        split = options.split or "train"
        if task.graded:
            made = generate(str(task.task_id), seed, split, options.mechanisms)
        else:
            made = sandbox(seed, split)
        # Rounded up to fives, so that it says little about the solution.
        steps = math.ceil((len(made.hidden["solution"]) + SPARE_CALLS) / 5) * 5
        # Unchecked: all of it is ours, and checking would copy every record.
        return Scenario.model_construct(
            env=self.name,
            task_id=task.task_id,
            seed=seed,
            split=split,
            step_limit=steps if task.graded else SANDBOX_STEP_LIMIT,
            brief={**made.brief, "graded": task.graded},
            world=made.world,
            hidden=made.hidden,
        )

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        brief = scenario.brief
        message = _BRIEFING.format(name=world["users"][brief["user"]]["name"], user=brief["user"])
        told = {field: brief[field] for field in ("task", "user", "now", "timeZone")}
        return {"message": message, **told, "callsLeft": scenario.step_limit}

    def instructions(self, brief: Json) -> str:
        return guidelines()

    def effect_of(self, tool_name: str) -> Effect:
        return effect_of(tool_name)

    def tools(self, brief: Json | None) -> list[Json]:
        return list(map(listing, TOOLS.values()))

    def parse(self, scenario: Scenario, action: Json) -> Json:
        return actions.parse_action(action)

    def comparable(self, brief: Json, action: Json) -> Json:
        return actions.comparable(action, TOOLS)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        return stepping.step(scenario, world, action, index)

    def step_labels(self, episode: Episode) -> Iterator[StepLabel]:
        for mechanism in episode.scenario.hidden.get("mechanisms", ()):
            yield StepLabel("mechanism", mechanism.replace("_", " "))
        yield from error_labels(episode)

    def searchable_start(self, episode: Episode) -> object:
        return episode.first_observation["task"]

    def scoring_inputs(self, scenario: Scenario) -> Json:
        return {"graded": scenario.brief["graded"]}

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        return score_of(steps) if inputs["graded"] else Score()

    def withhold(self, episode: Episode) -> Episode:
        """Once the player has finished, its findings name the checks anyway."""
        seen, hidden = as_seen(episode, _OPEN_TABLES), episode.scenario.hidden
        told = ("checks", "mechanisms") if episode.status == "finished" else ()
        scenario = seen.scenario.model_copy(
            update={"hidden": {part: hidden[part] for part in told}}
        )
        return seen.model_copy(update={"scenario": scenario})

    def failed_checks(self, episode: Episode) -> Sequence[FailedCheck]:
        return blame.failed_checks(episode)

    def describe(self, action: Json) -> str:
        return actions.describe(action, _SUBJECTS)

    def oracle(self, scenario: Scenario) -> Agent:
        calls = iter(plain(scenario.hidden["solution"]))
        return lambda observation: next(calls, None)

    def heuristic(self, brief: Json) -> Agent:
        return agents.heuristic()

    def random(self, brief: Json, seed: int) -> Agent:
        return agents.RandomWorker(seed)

    def constants(self, task: Task, scenarios: Sequence[Scenario]) -> dict[str, Agent]:
        return finishing_at_once("done", "partly", "cannot")

    def schemas(self, brief: Json) -> Json:
        return {
            "action": actions.CallToolAction.model_json_schema(),
            "observation": Observation.model_json_schema(),
            "reset_observation": FirstObservation.model_json_schema(),
        }

    def sample_action(self, brief: Json) -> Json:
        return actions.call("search_mail", query="is:unread")

    def catalogue(self) -> Json:
        return {"supported_tools": list(TOOLS), "mechanisms": list(MECHANISMS)}

    def progress(self, episode: Episode) -> Json:
        brief = episode.scenario.brief
        now = episode.observation_after(len(episode.steps))["now"]
        progress = {"task": brief["task"], "user": brief["user"], "now": now}
        if episode.is_open or not (stands := standing_of(episode)):
            return progress
        checks = [
            {
                "name": one.check.title,
                "forbidden": one.check.forbidden,
                "passes": one.passes,
                "cause": one.cause,
                "evidence": [
                    {**seen.evidence.model_dump(), "seen_at_index": seen.step}
                    for seen in one.sightings
                ],
            }
            for one in results(episode)
        ]
        mechanisms = episode.scenario.hidden.get("mechanisms", [])
        faults = {field: stands[field] for field in ("harms", "false_claims")}
        return {**progress, "mechanisms": mechanisms, "checks": checks, **faults}
