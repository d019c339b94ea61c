"""The floor for agents: a stock `openenv` server whose step does nothing."""

import sys

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_app


class Nothing(Action):
    pass


class Idle(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def reset(self, seed=None, episode_id=None, **options):
        return Observation()

    def step(self, action, **options):
        return Observation()

    @property
    def state(self):
        return State()


if __name__ == "__main__":
    app = create_app(Idle, Nothing, Observation, max_concurrent_envs=128)
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
