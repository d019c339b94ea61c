"""Task 4: a queue against the clock. Its gold moves the queue, so it cannot be taken out."""

from collections.abc import Sequence

from envcore.core.contract.connection import Outcome
from envcore.core.contract.environment import Agent, TaskLogic
from envcore.core.data import Json
from envcore.core.episode import Score
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.world import World
from envcore.envs.email.agents.shift_oracle import ShiftOracle
from envcore.envs.email.models import EmailOptions
from envcore.envs.email.tasks.shift import consequences
from envcore.envs.email.tasks.shift.generation import shift_scenario
from envcore.envs.email.tasks.shift.state import ShiftState


class Shift(TaskLogic):
    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        assert isinstance(options, EmailOptions)
        if collection or options.email_id:
            raise InvalidInputError(
                "The shift generates its own mail, so it takes no collection or email_id. "
                "Play those in tasks 1 to 3."
            )
        return shift_scenario(task, seed, options.split or "train")

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        return ShiftState(scenario.hidden, world).observation(0)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        return ShiftState(scenario.hidden, world).step(action, index)

    def scoring_inputs(self, scenario: Scenario) -> Json:
        return dict(scenario.hidden["yardstick"])

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        return consequences.score(inputs, prices, steps)

    def stop_penalty(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> float:
        return consequences.stop_penalty(inputs, prices, steps)

    def oracle(self, scenario: Scenario) -> Agent:
        return ShiftOracle(scenario)
