import json
from contextlib import closing

import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv

from envcore import registry
from envcore.adapters.gymnasium import GymEnv
from envcore.core.tools import tool_call
from tests.support import ANSWER, gold_for

FIRST_MOVES = {"email": ANSWER} | dict.fromkeys(
    ("calendar", "office"), tool_call("search_directory", {})
)
every_env = pytest.mark.parametrize("name", registry.names())


@every_env
def test_gymnasiums_checker_passes(name):
    check_env(GymEnv(name), skip_render_check=True)


def test_a_gym_episode_terminates_or_is_truncated():
    env = GymEnv("email", task_id=1)
    observation, _ = env.reset(seed=3)
    for _ in range(3):
        observation, _, terminated, truncated, info = env.step(
            json.dumps(gold_for(json.loads(observation)))
        )
        assert observation in env.observation_space
    assert (terminated, truncated, info["score"]) == (True, False, 0.9)
    for action, count in (("nonsense", 3), ({"use_tool": "lookup_order"}, 12)):
        env.reset()
        endings = [env.step(action)[2:4] for _ in range(count)]
        assert endings == [(False, False)] * (count - 1) + [(False, True)]


@every_env
def test_four_environments_in_processes_give_the_observations_that_one_gives(name):
    makers = [lambda: GymEnv(name, render_mode=None)] * 4
    alone, action = [make() for make in makers], json.dumps(FIRST_MOVES[name])
    with closing(AsyncVectorEnv(makers, context="fork")) as together:
        observations, _ = together.reset(seed=10)
        assert observations == tuple(env.reset(seed=10 + n)[0] for n, env in enumerate(alone))
        later = together.step([action] * 4)[0]
        assert later == tuple(env.step(action)[0] for env in alone) != observations
        # On past the ends of episodes, whose infos differ in their keys.
        for _ in range(12):
            later = together.step([action, "nonsense"] * 2)[0]
        assert later in together.observation_space
