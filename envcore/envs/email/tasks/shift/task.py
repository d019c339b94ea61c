"""The shift, as the email environment plays it."""

from collections.abc import Sequence

from envcore.core.contract.connection import Outcome
from envcore.core.contract.environment import Agent
from envcore.core.data import Json
from envcore.core.episode import Episode, Score
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.scenario import Collection, Scenario, Task
from envcore.core.world import World
from envcore.envs.email.agents.shift_oracle import ShiftOracle
from envcore.envs.email.models import TOOLS, EmailOptions
from envcore.envs.email.tasks.shift import consequences
from envcore.envs.email.tasks.shift.generation import shift_scenario
from envcore.envs.email.tasks.shift.state import ShiftState


class Shift:
    def scenario(
        self, task: Task, seed: int, options: EmailOptions, collection: Collection | None
    ) -> Scenario:
        if collection or options.email_id:
            raise InvalidInputError(
                "The shift generates its own mail, so it takes no collection or email_id. "
                "Play those in tasks 1 to 3."
            )
        return shift_scenario(task, seed, options.split or "train")

    def with_gold(self, scenario: Scenario, collection: Collection | None) -> Scenario:
        """Its gold moves the queue, so it cannot be taken out."""
        return scenario

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        return ShiftState(scenario.hidden, world).observation(0)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        return ShiftState(scenario.hidden, world).step(action, index)

    def scoring_inputs(self, scenario: Scenario) -> Json:
        return dict(scenario.hidden["yardstick"])

    def score(
        self, scoring_inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]
    ) -> Score:
        return consequences.score(scoring_inputs, prices, steps)

    def stop_penalty(
        self, scoring_inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]
    ) -> float:
        return consequences.stop_penalty(scoring_inputs, prices, steps)

    def oracle(self, scenario: Scenario) -> Agent:
        return ShiftOracle(scenario)

    def progress(self, episode: Episode) -> Json:
        observation = episode.observation_after(len(episode.steps))
        return {
            "required_fields": episode.scenario.brief["required_fields"],
            "available_tools": TOOLS,
            "email_data": observation["current_email"],
            "pending_tool_result": observation["tool_result"],
            **{name: observation[name] for name in ("clock", "queue", "history")},
        }
