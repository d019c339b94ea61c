"""What an environment provides. Pricing, logging, verifying and forking are the core's work."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from envcore.core.contract.connection import Connection, Leftover, Outcome, Servers
from envcore.core.contract.files import FileFormat
from envcore.core.contract.reading import LogReader
from envcore.core.data import Json, plain, quoted
from envcore.core.episode import Episode, Score
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.rewards.rules import Rules, built_in_rules
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.world import World

# How many seeds of each task a split is said to have, in task lists and baselines.
SEEDS_A_TASK = 100
BUILT_IN_AGENTS = ("oracle", "heuristic", "random", "noop")

Agent = Callable[[Json], Json | None]
"""From an observation to an action, or to None to stop the episode."""


@dataclass(frozen=True)
class Trial:
    """Actions to score on a scenario, without starting an episode."""

    scenario: Scenario
    actions: Sequence[Json]


class Environment(LogReader, ABC):
    """Stateless: all that an episode knows is in its scenario and its world."""

    description: ClassVar[str]
    version: int
    """Raised whenever the same scenario and actions would give another log."""
    tasks: ClassVar[Sequence[Task]]
    default_task: ClassVar[int | str]
    open_task: ClassVar[int | str]
    """For clients that cannot choose one, such as a desktop assistant."""
    options: ClassVar[type[ResetOptions]]
    sample_action: ClassVar[Json]
    agents: ClassVar[Sequence[str]] = BUILT_IN_AGENTS
    file_format: ClassVar[FileFormat | None] = None
    """Gives the environment `import` and `export` commands, and a form in the Library."""

    @abstractmethod
    def scenario(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        """Generate a scenario from `collection`, or from the built-in data."""

    @abstractmethod
    def first_observation(self, scenario: Scenario, world: World) -> Json: ...

    @abstractmethod
    def parse(self, scenario: Scenario, action: Json) -> Json:
        """The action as it is logged. Raises InvalidInputError for one that is not a step."""

    @abstractmethod
    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        """Apply a parsed action. No clock, no global random state, no random ids."""

    @abstractmethod
    def score(
        self, scoring_inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]
    ) -> Score:
        """Score an episode that ended after `steps`."""

    @abstractmethod
    def withhold(self, episode: Episode) -> Episode:
        """An unfinished episode without what its player may not know yet."""

    @abstractmethod
    def instructions(self, brief: Json) -> str:
        """What a model is told before the first observation."""

    @abstractmethod
    def tools(self, brief: Json | None) -> list[Json]:
        """The actions as tools, for one scenario or for any. `parse` takes a call of each."""

    @abstractmethod
    def built_in_agent(self, name: str, scenario: Scenario, seed: int) -> Agent:
        """One of `agents`."""

    def at_version(self, version: int) -> "Environment":
        """The environment as it ran then, if it can still do so, for an episode that is stored."""
        return self

    def connection(self, episode: Episode, servers: Servers) -> Connection | None:
        """For an episode that is played on a real server."""
        return None

    def leftovers(self, open_episodes: Sequence[Episode]) -> list[Leftover]:
        """What is on this environment's back end, if the operator has set one up."""
        return []

    def require_agent(self, name: str) -> str:
        if name in BUILT_IN_AGENTS and name not in self.agents:
            choices = ", ".join((*self.agents, "llm:MODEL"))
            raise InvalidInputError(f"{self.title} has no {name} agent. Choose from {choices}.")
        return name

    def stop_penalty(
        self, scoring_inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]
    ) -> float:
        """What stopping after `steps` pays. The score counts it."""
        return 0.0

    def constants(self, task: Task, scenarios: Sequence[Scenario]) -> dict[str, Agent]:
        """By name, players that give one answer whatever they see."""
        return {}

    def with_gold(self, scenario: Scenario, collection: Collection | None) -> Scenario:
        """The scenario under the gold that `collection` has now, or under none."""
        return scenario

    def comparable(self, brief: Json, action: Json) -> Json:
        """A parsed action without what makes no difference. Two with one essence are the same."""
        return action

    def catalogue(self) -> Json:
        """A public summary of the built-in data, for `/tasks`."""
        return {}

    def checked(self, scenario: Scenario, action: object) -> Json:
        """Anything that a player sent, as a parsed action."""
        if not isinstance(action, Mapping):
            raise InvalidInputError(f"An action is a JSON object, not {quoted(action)}.")
        return self.parse(scenario, plain(action))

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
        """The task and seed of a batch's episode: round the graded tasks, then the next seed."""
        tasks = self.tasks_for(options or {}) if task_id is None else [self.task(task_id)]
        return {
            "task_id": tasks[index % len(tasks)].task_id,
            "seed": first_seed + index // len(tasks),
        }

    def task(self, task_id: int | str | None) -> Task:
        wanted = str(self.default_task if task_id is None else task_id).strip().lower()
        for task in self.tasks:
            if wanted in (str(task.task_id), task.name.lower()):
                return task
        known = ", ".join(str(task.task_id) for task in self.tasks)
        raise InvalidInputError(f"task_id should be one of {known}, not {quoted(task_id)}.")

    def collection_task(self, collection: Collection | None) -> Task | None:
        """The one task of a collection that has its own labels. Its details serve as a brief."""
        return None

    def task_on(self, task_id: int | str | None, collection: Collection | None) -> Task:
        """The task that a reset on that collection plays."""
        return self.task(task_id)

    def task_name(self, task_id: int | str) -> str:
        names = (task.name for task in self.tasks if str(task.task_id) == str(task_id))
        return next(names, str(task_id))

    def rules_for(self, task: Task, saved: Mapping[str, Rules]) -> dict[str, Rules]:
        """Those that can price the task, of the environment's own and of the saved ones."""
        return {**built_in_rules(self.name), **saved}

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
        return rules.model_copy(update={"sparse": True}) if sparse else rules


class Simulation(Environment):
    """An environment that runs here, and so has an oracle, rules and routes of its own."""

    runs_inline = False
    """Whether a reset or a step always takes only milliseconds, and calls no other server."""

    @abstractmethod
    def oracle(self, scenario: Scenario) -> Agent: ...

    @abstractmethod
    def heuristic(self) -> Agent:
        """A simple policy that sees only observations."""

    @abstractmethod
    def random(self, seed: int) -> Agent: ...

    @abstractmethod
    def trial(self, request: Json, collection: Collection | None) -> Trial:
        """Read a request to `/grader`."""

    @abstractmethod
    def schemas(self) -> Json:
        """JSON schemas under `action`, `observation`, `reset_observation` and `grader`."""

    def action_schema(self, brief: Json) -> Json:
        """For a task that is made for a collection."""
        schema: Json = self.schemas()["action"]
        return schema

    def sample_action_for(self, brief: Json) -> Json:
        return self.sample_action

    def built_in_agent(self, name: str, scenario: Scenario, seed: int) -> Agent:
        """Only the oracle is shown the scenario."""
        match name:
            case "oracle":
                return self.oracle(scenario)
            case "heuristic":
                return self.heuristic()
            case "random":
                return self.random(seed)
        return lambda observation: None
