"""A `Game` as a whole environment: all that its author need not write."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from random import Random

from envcore.core.contract.connection import Outcome
from envcore.core.contract.environment import BUILT_IN_AGENTS, Agent, Environment, TaskLogic
from envcore.core.contract.failures import COMMON_FAILURES, FailureKind, found
from envcore.core.contract.game import FAILED, SOLVED, Game
from envcore.core.contract.game_actions import GameActions
from envcore.core.contract.game_limits import MAX_FINDINGS, MAX_STEPS, copied, require_at_most
from envcore.core.data import Json, quoted
from envcore.core.episode import Score
from envcore.core.errors import InvalidInputError, PluginError, described
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.rewards.rules import Finding, Price, Rules, rules_in
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.world import World

_RULES, _TABLE = "default", "game"
_DRAWS = 20
# No reset can name this split, so its solutions give no answer away.
_SAMPLE_SPLIT = "sample"


class GameEnvironment(Environment, TaskLogic):
    def __init__(self, name: str, game: type[Game]) -> None:
        missing = [*game.__abstractmethods__, *({"actions", "prices"} - set(dir(game)))]
        if missing:
            raise TypeError(f"{game.__name__} lacks {', '.join(sorted(missing))}")
        self.name, self.game, self.version = name, game, game.version
        self.folder, self.ignored_faults = Path(inspect.getfile(game)).parent, game.ignored_faults
        self.title = game.title or _in_words(name).capitalize()
        self._instructions = inspect.cleandoc(game.__doc__ or self.title)
        self.description = " ".join(self._instructions.partition("\n\n")[0].split())
        self._actions = GameActions(game.actions)
        copied([self._instructions, self._actions.tools, dict(game.tasks), list(game.prices)])
        self.tasks = [
            Task(task_id=task, name=_in_words(task), description=about, rules=_RULES)
            for task, about in game.tasks.items()
        ]
        self.default_task = self.open_task = self.tasks[0].task_id
        has_heuristic = game.heuristic is not Game.heuristic
        self.agents = [agent for agent in BUILT_IN_AGENTS if agent != "heuristic" or has_heuristic]
        prices = [Price(finding=k, component=_in_words(k), value=v) for k, v in game.prices.items()]
        own = Rules(name=_RULES, prices=tuple(prices))
        self.built_in_rules = {_RULES: own, **rules_in(self.folder / "rules")}
        self.failure_kinds = [
            *(
                FailureKind(price.component, "The game reported it.", found(price.finding))
                for price in prices
                if price.value < 0 or price.finding == FAILED
            ),
            *COMMON_FAILURES,
        ]

    def logic(self, task_id: int | str) -> TaskLogic:
        return self

    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        split = options.split or "train"
        game = self._generated(str(task.task_id), split, seed)
        with self._running("step_limit"):
            require_at_most(game.step_limit, MAX_STEPS, "steps")
        return Scenario(
            env=self.name,
            task_id=task.task_id,
            seed=seed,
            split=split,
            step_limit=game.step_limit,
            brief={"task": task.description},
            world={_TABLE: {"visible": game.visible}},
            hidden=game.hidden,
        )

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        return self._observation(self._at(scenario, world))

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        game = self._at(scenario, world)
        hidden, findings = copied(game.hidden), self._apply(game, action, index)
        world.put(_TABLE, "visible", copied(game.visible))
        if game.hidden != hidden:
            world.put(_TABLE, "hidden", copied(game.hidden))
        ends = any(finding.kind in (SOLVED, FAILED) for finding in findings)
        return Outcome(self._observation(game), findings, finished=ends)

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        with self._running("score"):
            if not 0 <= (score := self.game.score(steps)) <= 1:
                raise ValueError(f"A score is from 0 to 1, not {score}")
        return Score(score=score, success=any(step.found(SOLVED) for step in steps))

    def oracle(self, scenario: Scenario) -> Agent:
        calls = self._solution(self._at(scenario, World(scenario.world)))
        return lambda observation: next(calls, None)

    def heuristic(self, brief: Json) -> Agent:
        def act(observation: Json) -> Json | None:
            with self._running("heuristic"):
                action = self.game.heuristic(copied(observation))
                return None if action is None else self._actions.as_call(action)

        return act

    def random(self, brief: Json, seed: int) -> Agent:
        """Where the schema cannot say what is valid, it borrows another scenario's solution."""
        guess, chance = super().random(brief, seed), Random(seed)

        def act(observation: Json) -> Json | None:
            for _ in range(_DRAWS):
                with suppress(InvalidInputError):
                    return self._parsed(guess(observation) or {})
            return chance.choice(self._sample_calls or [None])

        return act

    def parse(self, scenario: Scenario, action: Json) -> Json:
        return self._parsed(action)

    def tools(self, brief: Json | None) -> list[Json]:
        return list(self._actions.tools)

    def schemas(self, brief: Json) -> Json:
        return {**super().schemas(brief), "action": self._actions.schema}

    def sample_action(self, brief: Json) -> Json:
        call = self.random(brief, 0)({})
        return self._actions.as_in_schema(call) if call else {}

    def instructions(self, brief: Json) -> str:
        return f"{self._instructions}\n\n{brief.get('task', '')}".strip()

    def describe(self, action: Json) -> str:
        name, arguments = self.as_tool_call(action)
        values = ", ".join(map(str, arguments.values())) if isinstance(arguments, dict) else ""
        return _in_words(name) + f": {values}" * bool(values)

    def drawing(self, observation: Json) -> str | None:
        with self._running("draw"):
            drawing = self.game.draw(copied(observation))
            copied(str(drawing))
            return drawing

    @cached_property
    def _sample_calls(self) -> list[Json | None]:
        games = (self._generated(str(self.default_task), _SAMPLE_SPLIT, n) for n in range(_DRAWS))
        return [
            call
            for game in games
            for _, call in zip(range(game.step_limit), self._solution(game), strict=False)
        ]

    def _parsed(self, action: Json) -> Json:
        return self._actions.as_call(self._actions.read(action))

    def _instance(self, task: str, split: str, seed: int, visible: Json, hidden: Json) -> Game:
        with self._running("__init__"):
            game = self.game()
        game.task, game.split, game.seed = task, split, seed
        game.visible, game.hidden = copied(visible), copied(hidden)
        game.random = Random(f"{task}/{split}/{seed}/other")
        return game

    def _generated(self, task: str, split: str, seed: int) -> Game:
        game = self._instance(task, split, seed, {}, {})
        with self._changing(game, "generate", "start"):
            if game.generate() is not None:
                raise TypeError("It should fill in self.visible and self.hidden, and return None")
        game.visible, game.hidden = copied(game.visible), copied(game.hidden)
        return game

    def _at(self, scenario: Scenario, world: World) -> Game:
        visible, hidden = world[_TABLE]["visible"], hidden_in(scenario, world)
        return self._instance(str(scenario.task_id), scenario.split, scenario.seed, visible, hidden)

    def _apply(self, game: Game, call: Json, index: int) -> list[Finding]:
        action = self._actions.read(call)
        with self._changing(game, "step", index):
            findings = game.step(action) or ()
            findings = [findings] if isinstance(findings, Finding) else findings
            findings = list(islice(findings, MAX_FINDINGS + 1))
            require_at_most(len(findings), MAX_FINDINGS, "findings in a step")
            if others := [one for one in findings if not isinstance(one, Finding)]:
                raise TypeError(f"It should yield envcore.Finding objects, not {quoted(others[0])}")
            copied([finding.reason for finding in findings])
        return findings

    def _solution(self, game: Game) -> Iterator[Json]:
        """It plays its own copy of the game, so that `solution` sees what each action did."""
        with self._running("solution"):
            for index, action in enumerate(game.solution()):
                yield (call := self._actions.as_call(action))
                self._apply(game, call, index)

    def _observation(self, game: Game) -> Json:
        with self._running("observe"):
            if not isinstance(observation := copied(game.observe()), dict):
                raise TypeError(f"It should return a dict, not {quoted(observation)}")
        return observation

    @contextmanager
    def _changing(self, game: Game, method: str, moment: int | str) -> Iterator[None]:
        game.random, known = Random(f"{game.task}/{game.split}/{game.seed}/{moment}"), {*vars(game)}
        with self._running(method):
            yield
            if added := sorted(vars(game).keys() - known):
                raise AttributeError(
                    f"self.{added[0]} would be lost. Keep it in self.visible or self.hidden"
                )
            copied([dict(game.visible), dict(game.hidden)])

    @contextmanager
    def _running(self, method: str) -> Iterator[None]:
        try:
            yield
        except PluginError:
            raise
        except Exception as error:
            cause = described(error, self.folder, only_there=True)
            raise PluginError(f"{self.game.__name__}.{method} raised {cause}.") from error


def hidden_in(scenario: Scenario, world: World) -> Json:
    """The world holds it only once a step has changed it."""
    return world[_TABLE].get("hidden", scenario.hidden)


def _in_words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")
