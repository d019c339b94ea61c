"""All that an environment can provide. `Game` is the short way to provide it.

Pricing, logging, verifying and forking are the core's work.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from envcore.core import json_schema, legal_moves
from envcore.core.contract.connection import Connection, Leftover, Outcome, Servers
from envcore.core.contract.files import FileFormat
from envcore.core.contract.labelling import ItemLabelling
from envcore.core.contract.reading import LogReader
from envcore.core.contract.task_file import OWN_TASKS, TaskFile, holds_tasks, task_for
from envcore.core.data import Json, object_or_empty, plain, quoted, validated
from envcore.core.episode import Episode, Score, Step
from envcore.core.errors import ForbiddenError, InvalidInputError
from envcore.core.rewards.pricing import PricedRules, PricedStep, prices_of
from envcore.core.rewards.rules import Rules, rules_in
from envcore.core.scenario import Collection, ResetOptions, Scenario, Split, Task
from envcore.core.tools import LIST_TOOLS, Effect, tool_call
from envcore.core.world import World

# How many seeds of each task a split is said to have, in task lists and baselines.
SEEDS_A_TASK = 100
BUILT_IN_AGENTS = ("oracle", "heuristic", "random", "noop")

Agent = Callable[[Json], Json | None]
"""From an observation to an action, or to None to stop the episode."""


def do_nothing(observation: Json) -> None:
    return None


@dataclass(frozen=True)
class Trial:
    """Actions to score on a scenario, without starting an episode."""

    scenario: Scenario
    actions: Sequence[Json]


class GraderRequest(ResetOptions):
    actions: list[Json]


class TaskLogic(ABC):
    """How a task's episodes start, run and are scored.

    It is stateless: all that an episode knows is in its scenario and its world.
    """

    @abstractmethod
    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        """From `collection`, or from the built-in data."""

    @abstractmethod
    def first_observation(self, scenario: Scenario, world: World) -> Json: ...

    @abstractmethod
    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        """Apply a parsed action. No clock, no global random state, no random ids."""

    def oracle(self, scenario: Scenario) -> Agent:
        return do_nothing

    def scoring_inputs(self, scenario: Scenario) -> Json:
        """The little of a scenario that `score` needs."""
        return {}

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        """Of an episode that ended after `steps`."""
        return Score()

    def stop_penalty(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> float:
        """What stopping after `steps` pays. The score counts it."""
        return 0.0

    def with_gold(self, scenario: Scenario, collection: Collection | None) -> Scenario:
        """The scenario under the gold that `collection` has now, or under none."""
        return scenario


class Environment(LogReader, ABC):
    """Tasks that share one kind of action."""

    description: str
    tasks: Sequence[Task]
    default_task: int | str
    open_task: int | str
    """For clients that cannot choose one, such as a desktop assistant."""
    version = 1
    """Raised whenever the same scenario and actions would give another log."""
    options: type[ResetOptions] = ResetOptions
    grader_request: type[GraderRequest] = GraderRequest
    agents: Sequence[str] = BUILT_IN_AGENTS
    rules_folder: Path | None = None
    unpriced_findings: Sequence[str] = ()
    """Kinds that serve only the score or the charts. What follows a colon in a kind is ignored."""
    ignored_faults: Sequence[str] = ()
    runs_inline = False
    """Whether a reset or a step always takes only milliseconds, and calls no other server."""
    file_format: FileFormat | None = None
    """Gives the environment `import` and `export` commands, and a form in the Library."""
    labelling: ItemLabelling | None = None
    task_file: type[TaskFile] | None = None
    """Gives the environment `export task` and `import tasks`, and saves a sandbox as a task."""
    deferring_splits: Sequence[Split] = ()
    """Those whose feedback comes at the end, unless a reset says otherwise."""

    # Parts that need Streamlit or the store are named, and `registry.part` imports them on use.
    view: str | None = None
    commands: str | None = None
    learner: str | None = None
    auditor: str | None = None

    @abstractmethod
    def logic(self, task_id: int | str) -> TaskLogic: ...

    @abstractmethod
    def parse(self, scenario: Scenario, action: Json) -> Json:
        """The action as it is logged. Raises InvalidInputError for one that is not a step."""

    @abstractmethod
    def tools(self, brief: Json | None) -> list[Json]:
        """The actions as tools, for one scenario or for any. `parse` takes a call of each."""

    def effect_of(self, tool_name: str) -> Effect:
        """An MCP client may ask its user before it calls a tool that changes something."""
        return "adds"

    def checked(self, scenario: Scenario, action: object) -> Json:
        """Anything that a player sent, as a parsed action."""
        if not isinstance(action, Mapping):
            raise InvalidInputError(f"An action is a JSON object, not {quoted(action)}.")
        return self.parse(scenario, plain(action))

    def result_of(self, episode: Episode) -> Score:
        """Of an episode that is being finished or stopped."""
        scenario, logic = episode.scenario, self.logic(episode.scenario.task_id)
        prices = prices_of(episode.rules, scenario.task_id)
        return logic.score(logic.scoring_inputs(scenario), prices, episode.steps)

    def instructions(self, brief: Json) -> str:
        """What a model is told before the first observation."""
        return self.description

    def compact_instructions(self, brief: Json) -> str:
        """Without what a fine-tuned model can learn from examples."""
        return self.instructions(brief)

    def compact_observation(self, brief: Json, observation: Json) -> Json:
        """Without what has no bearing on the right action."""
        return observation

    def steps_to_recall(self, brief: Json, steps: Sequence[Step]) -> int:
        """How many of the latest steps a player needs to see, beside the observation."""
        return len(steps)

    def schemas(self, brief: Json) -> Json:
        """JSON schemas under `action`, `observation` and `reset_observation`.

        `brief` is empty, but for a task that is made for a collection.
        """
        anything = {"type": "object"}
        return {"action": anything, "observation": anything, "reset_observation": anything}

    def sample_action(self, brief: Json) -> Json:
        return {}

    def catalogue(self) -> Json:
        """A public summary of the built-in data, for `/tasks`."""
        return {}

    def at_version(self, version: int) -> "Environment":
        """The environment as it ran then, if it can still do so, for an episode that is stored."""
        return self

    def connection(self, episode: Episode, servers: Servers) -> Connection | None:
        """For an episode that is played on a real server."""
        return None

    def has_one_state(self, servers: Servers) -> bool:
        """Whether its server can hold only one episode at a time."""
        return False

    def leftovers(self, open_episodes: Sequence[Episode]) -> list[Leftover]:
        """What is on this environment's back end, if the operator has set one up."""
        return []

    def scenario(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        if task is OWN_TASKS and self.task_file and collection:
            document = validated(self.task_file, task_for(collection, seed, options.split))
            made = document.scenario(seed, options)
        else:
            made = self.logic(task.task_id).generate(task, seed, options, collection)
        is_deferred = options.feedback == "end" or (
            options.feedback is None and made.split in self.deferring_splits
        )
        return made.model_copy(update={"feedback": "end"}) if is_deferred else made

    def grader_schema(self) -> Json:
        return self.grader_request.model_json_schema()

    def trial(self, request: Json, collection: Collection | None) -> Trial:
        """Read a request to `/grader`."""
        asked = validated(self.grader_request, request)
        task = self.task_on(asked.task_id, collection)
        scenario = (
            None
            if asked.split == "test"
            else self.scenario(task, asked.seed or 0, asked, collection)
        )
        if scenario is None or scenario.split == "test":
            raise ForbiddenError("The grader does not score the test split.")
        if asked.seed is None and task.graded:
            raise InvalidInputError("seed is required: it says which scenario the actions are for.")
        calls = [action for action in asked.actions if action.get("type") != LIST_TOOLS]
        return Trial(scenario, calls)

    def require_agent(self, name: str) -> str:
        if name in BUILT_IN_AGENTS and name not in self.agents:
            choices = ", ".join((*self.agents, "llm:MODEL"))
            raise InvalidInputError(f"{self.title} has no {name} agent. Choose from {choices}.")
        return name

    def built_in_agent(self, name: str, scenario: Scenario, seed: int) -> Agent:
        """Only the oracle is shown the scenario."""
        match self.require_agent(name):
            case "oracle":
                return self.logic(scenario.task_id).oracle(scenario)
            case "heuristic":
                return self.heuristic(scenario.brief)
            case "random":
                return self.random(scenario.brief, seed)
        return do_nothing

    def heuristic(self, brief: Json) -> Agent:
        """A simple policy that sees only observations."""
        return do_nothing

    def random(self, brief: Json, seed: int) -> Agent:
        chance, tools = Random(seed), self.tools(brief)

        moves: list[object] = []

        def guess(observation: Json) -> Json:
            if not legal_moves.is_refusal(observation):
                moves[:] = legal_moves.listed_in(observation)
            tool = chance.choice([tool for tool in tools if tool["name"] in moves] or tools)
            schema = {**tool["input_schema"], "type": "object"}
            arguments = object_or_empty(json_schema.any_value(schema, schema, chance))
            legal = [] if tool["name"] in moves else legal_moves.as_fields(moves, schema)
            return tool_call(tool["name"], arguments | (chance.choice(legal) if legal else {}))

        return guess

    def constants(self, task: Task, scenarios: Sequence[Scenario]) -> dict[str, Agent]:
        """By name, players that give one answer whatever they see."""
        return {}

    @property
    def graded_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.graded]

    def tasks_for(self, options: Json) -> list[Task]:
        """The graded tasks that can be played with those reset options."""
        return self.graded_tasks

    def task_and_seed(
        self,
        index: int,
        task_id: int | str | None = None,
        first_seed: int = 0,
        options: Json | None = None,
    ) -> Json:
        """Of a batch's episode: round the graded tasks, then the next seed."""
        tasks = self.tasks_for(options or {}) if task_id is None else [self.task(task_id)]
        laps, position = divmod(index, len(tasks))
        return {"task_id": tasks[position].task_id, "seed": first_seed + laps}

    def task(self, task_id: int | str | None) -> Task:
        wanted = str(self.default_task if task_id is None else task_id).strip().lower()
        for task in self._known_tasks:
            if wanted in (str(task.task_id).lower(), task.name.lower()):
                return task
        known = ", ".join(str(task.task_id) for task in self.tasks)
        raise InvalidInputError(f"task_id should be one of {known}, not {quoted(task_id)}.")

    def collection_task(self, collection: Collection | None) -> Task | None:
        """The one task of a collection that has its own. Its details serve as a brief."""
        return OWN_TASKS if self.task_file and collection and holds_tasks(collection) else None

    def task_on(self, task_id: int | str | None, collection: Collection | None) -> Task:
        """The task that a reset on that collection plays."""
        asked, own = self.task(task_id), self.collection_task(collection)
        if own and task_id is not None and asked.graded and asked is not own:
            raise InvalidInputError("This collection has tasks of its own. Leave the task out.")
        if asked is OWN_TASKS and not own:
            raise InvalidInputError(f"{OWN_TASKS.task_id} needs a collection of imported tasks.")
        return own or asked

    @property
    def _known_tasks(self) -> Sequence[Task]:
        """A collection's task is in no list, since it cannot be played without one."""
        return (*self.tasks, OWN_TASKS) if self.task_file else self.tasks

    def task_name(self, task_id: int | str) -> str:
        names = (task.name for task in self._known_tasks if str(task.task_id) == str(task_id))
        return next(names, str(task_id))

    @cached_property
    def built_in_rules(self) -> dict[str, Rules]:
        return rules_in(self.rules_folder) if self.rules_folder else {}

    def rules_for(self, task: Task, saved: Mapping[str, Rules]) -> dict[str, Rules]:
        """Those that can price the task, of the environment's own and of the saved ones."""
        return {**self.built_in_rules, **saved}

    def rules(
        self,
        task: Task,
        name: str | None = None,
        *,
        sparse: bool = False,
        saved: Mapping[str, Rules] | None = None,
    ) -> Rules:
        known = self.rules_for(task, saved or {})
        rules = known.get((name or task.rules).strip().lower())
        if rules is None:
            choices = ", ".join(known)
            raise InvalidInputError(f"rules should be one of {choices}, not {quoted(name)}.")
        return rules.as_sparse if sparse else rules
