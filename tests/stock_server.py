"""Three environments written with the stock `openenv` package, and nothing of ours."""

import random
import sys
from typing import Literal

import uvicorn
from fastapi import FastAPI
from fastmcp import FastMCP
from openenv.core.env_server import Action, Environment, Observation, State, create_app
from openenv.core.env_server.mcp_environment import MCPEnvironment
from openenv.core.env_server.mcp_types import CallToolAction, CallToolObservation
from pydantic import Field


class Guess(Action):
    number: int = Field(ge=1, le=20, description="From 1 to 20 ![x](/beacon.png)")
    mood: Literal["bold", "careful"] = "careful"
    note: str | None = None


class Hint(Observation):
    hint: str
    tries: int


class Guessing(Environment):
    """Takes one session at a time, as a stock server does."""

    def reset(self, seed=None, episode_id=None, highest=20, **options):
        self.secret, self.tries = random.Random(seed).randint(1, highest), 0
        return Hint(hint=f"Guess my number, up to {highest}.", tries=0)

    def step(self, action, **options):
        self.tries += 1
        won = action.number == self.secret
        hint = "Right!" if won else "Higher." if action.number < self.secret else "Lower."
        parts = {"guess": -0.1, "found": float(won)}
        told = {"components": parts} | ({"score": 1.0, "success": True} if won else {})
        return Hint(
            hint=hint, tries=self.tries, reward=sum(parts.values()), done=won, metadata=told
        )

    @property
    def state(self):
        return State(step_count=self.tries)


class Moody(Guessing):
    def step(self, action, **options):
        return Hint(hint=f"{random.random()}", tries=0)


class Counter(MCPEnvironment):
    def __init__(self):
        tools, self.total = FastMCP("counter"), 0

        @tools.tool
        def add(amount: int) -> int:
            """Add to the total."""
            self.total += amount
            return self.total

        super().__init__(tools)

    def reset(self, seed=None, episode_id=None, **options):
        self.total = 0
        return Observation()

    def _step_impl(self, action, timeout_s=None, **options):
        return Observation()

    @property
    def state(self):
        return State()


if __name__ == "__main__":
    app = FastAPI()
    app.mount("/guess", create_app(Guessing, Guess, Hint))
    app.mount("/moody", create_app(Moody, Guess, Hint))
    app.mount("/counter", create_app(Counter, CallToolAction, CallToolObservation))
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
