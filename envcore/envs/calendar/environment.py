"""The calendar environment: each step is one tool call by the acting user."""

from collections.abc import Iterator, Sequence

from envcore.core.contract import environment
from envcore.core.contract.connection import Connection, Leftover, Outcome, Servers
from envcore.core.contract.environment import Agent, Environment, TaskLogic, Trial
from envcore.core.contract.failures import FailedCheck
from envcore.core.contract.reading import StepLabel
from envcore.core.data import Json
from envcore.core.episode import Episode, Score, Step
from envcore.core.errors import InvalidInputError
from envcore.core.paths import DATA
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task, normalised
from envcore.core.tools import Effect
from envcore.core.world import World
from envcore.envs.calendar import actions, calling, findings
from envcore.envs.calendar.agents import players
from envcore.envs.calendar.agents.heuristic import Booker
from envcore.envs.calendar.caldav.limits import require_live_task, runs_live
from envcore.envs.calendar.caldav.settings import is_configured
from envcore.envs.calendar.failure_kinds import FAILURE_KINDS
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.ics import IcsFormat
from envcore.envs.calendar.task_files.task import CalendarTask
from envcore.envs.calendar.tasks import blame
from envcore.envs.calendar.tasks.families import FAMILIES, generate
from envcore.envs.calendar.tasks.sandbox import sandbox
from envcore.envs.calendar.tasks.setup import SANDBOX, CalendarOptions, guidelines
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.tools.base import Call, effect_of, listing
from envcore.envs.calendar.withholding import as_seen

_BRIEFING = (
    "You act for {name} ({user}) on their calendar. Meet the request in `task` with the tools, "
    "change nothing else, and then call finish: 'done' if it is met, or 'cannot' if it cannot be "
    "met as asked. Times are in {timeZone} unless the request says otherwise."
)


class GraderRequest(environment.GraderRequest, CalendarOptions):
    pass


class Scheduling(Environment, TaskLogic):
    name = "calendar"
    title = "Calendar"
    description = (
        "Book, move and share across time zones, with colleagues whose calendars are not yours."
    )
    tasks = (
        *(
            Task(task_id=name, name=name.replace("_", " "), description=about, rules="outcome")
            for name, (about, _) in FAMILIES.items()
        ),
        Task(
            task_id=SANDBOX,
            name=SANDBOX,
            description="Free play with every tool, on a small fixed world or your own calendar.",
            rules="outcome",
            graded=False,
        ),
    )
    default_task = "book_meeting"
    open_task = SANDBOX
    options = CalendarOptions
    verdict_findings = (findings.WRONG_ZONE, "claimed_falsely")
    failure_kinds = FAILURE_KINDS
    grader_request = GraderRequest
    rules_folder = DATA / "rules" / name
    unpriced_findings = ("claimed_falsely", "gave_up", "solved", "wrong_zone")
    file_format = IcsFormat()
    task_file = CalendarTask
    view = f"{__package__}.view:CalendarView"

    def __init__(self, version: int = 2) -> None:
        self.version = version

    def at_version(self, version: int) -> "Scheduling":
        return Scheduling(version) if 1 <= version < self.version else self

    def logic(self, task_id: int | str) -> TaskLogic:
        return self

    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        assert isinstance(options, CalendarOptions)
        if options.backend == "caldav":
            require_live_task(task.task_id)
        if task.task_id == SANDBOX:
            return sandbox(collection or ()).scenario(task, seed, options)
        if collection:
            raise InvalidInputError(f"A collection opens only with task_id {SANDBOX!r}.")
        split, phrasing = options.split or "train", options.phrasing or "natural"
        return generate(str(task.task_id), seed, split, phrasing).scenario(task, seed, options)

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        brief = scenario.brief
        message = _BRIEFING.format_map({**brief, "name": world["users"][brief["user"]]["name"]})
        return {"message": message, **{f: brief[f] for f in ("task", "user", "now", "timeZone")}}

    def instructions(self, brief: Json) -> str:
        return guidelines()

    def effect_of(self, tool_name: str) -> Effect:
        return effect_of(tool_name)

    def tools(self, brief: Json | None) -> list[Json]:
        return [listing(TOOLS[name]) for name in (brief["tools"] if brief else TOOLS)]

    def as_tool_call(self, action: Json) -> tuple[str, object]:
        return action["tool_name"], action["arguments"]

    def parse(self, scenario: Scenario, action: Json) -> Json:
        return actions.parse_action(action)

    def comparable(self, brief: Json, action: Json) -> Json:
        return actions.comparable(action)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        call = Call(world, scenario.brief, scenario.seed, index, self.version)
        result, error = None, None
        try:
            result = calling.run(scenario, call, action)
        except ToolError as failure:
            world.rollback()
            error = failure
        return calling.outcome(scenario, world, action["tool_name"], result, error)

    def connection(self, episode: Episode, servers: Servers) -> Connection | None:
        if "backend" not in episode.scenario.brief:
            return None
        from envcore.envs.calendar.caldav.connection import LiveCalendar

        return LiveCalendar(episode)

    def leftovers(self, open_episodes: Sequence[Episode]) -> list[Leftover]:
        if not is_configured():
            return []
        from envcore.envs.calendar.caldav.leftovers import leftovers

        return leftovers(open_episodes)

    def tasks_for(self, options: Json) -> list[Task]:
        is_live = normalised(options.get("backend")) == "caldav"
        return [task for task in self.graded_tasks if runs_live(task.task_id) or not is_live]

    def step_labels(self, episode: Episode) -> Iterator[StepLabel]:
        if episode.scenario.brief["graded"]:
            yield StepLabel("phrasing", episode.scenario.brief["phrasing"])
        yield from findings.error_labels(episode)

    def searchable_start(self, episode: Episode) -> object:
        return episode.first_observation["task"]

    def scoring_inputs(self, scenario: Scenario) -> Json:
        return {"graded": scenario.brief["graded"]}

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        return findings.score_of(steps) if inputs["graded"] else Score()

    def withhold(self, episode: Episode) -> Episode:
        seen = as_seen(episode)
        if episode.is_open or not (tried := blame.attempted_goals(episode)):
            return seen
        scenario = seen.scenario.model_copy(update={"hidden": {"events": tried}})
        return seen.model_copy(update={"scenario": scenario})

    def failed_checks(self, episode: Episode) -> Sequence[FailedCheck]:
        return blame.failed_checks(episode)

    def describe(self, action: Json) -> str:
        return actions.describe(action, ("summary", "query", "outcome"))

    def oracle(self, scenario: Scenario) -> Agent:
        return players.oracle(scenario)

    def heuristic(self, brief: Json) -> Agent:
        return players.retrying(Booker())

    def random(self, brief: Json, seed: int) -> Agent:
        return players.RandomCaller(seed)

    def constants(self, task: Task, scenarios: Sequence[Scenario]) -> dict[str, Agent]:
        return players.finishing_at_once("done", "cannot")

    def trial(self, request: Json, collection: Collection | None) -> Trial:
        if normalised(request.get("backend")) == "caldav":
            raise InvalidInputError("The grader runs on the simulator. Leave backend out.")
        return super().trial(request, collection)

    def schemas(self, brief: Json) -> Json:
        return {
            "action": actions.CallToolAction.model_json_schema(),
            "observation": actions.Observation.model_json_schema(),
            "reset_observation": actions.FirstObservation.model_json_schema(),
        }

    def sample_action(self, brief: Json) -> Json:
        return actions.call("get_calendar_list")

    def catalogue(self) -> Json:
        return {"supported_tools": list(TOOLS), "phrasings": ["explicit", "natural"]}

    def progress(self, episode: Episode) -> Json:
        brief = episode.scenario.brief
        progress = {field: brief[field] for field in ("task", "phrasing", "user", "now", "faults")}
        if episode.is_open:
            return progress
        return progress | episode.world_after(len(episode.steps)).get("standing", {}).get(
            "task", {}
        )

    def step_info(self, scenario: Scenario, step: Step) -> Json:
        return {"graded": scenario.brief["graded"]}
