import inspect
import json
import typing

import pytest
from gymnasium.utils.env_checker import check_env

from envcore import registry
from envcore.adapters.gymnasium import GymEnv
from envcore.adapters.trl import environment_factory
from tests.support import gold_for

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
def test_trls_tools_are_the_public_methods_each_with_hints_and_documented_arguments(name):
    methods = dict(inspect.getmembers(environment_factory(name)(), inspect.ismethod))
    tools = {tool["name"]: tool["input_schema"] for tool in registry.environment(name).tools(None)}
    assert {method for method in methods if method[0] != "_"} == {*tools, "reset", "get_reward"}
    for tool, schema in tools.items():
        arguments = list(inspect.signature(methods[tool]).parameters)
        assert arguments == list(schema["properties"]) == list(typing.get_type_hints(methods[tool]))
        assert all(f"\n    {argument}: " in methods[tool].__doc__ for argument in arguments)


def test_a_trl_instance_is_reused_and_scores_unfinished_episodes():
    env = environment_factory("email", task_id=1)()
    for steps, score in ((3, 0.9), (1, 0.95 / 3), (0, 0)):
        prompt = env.reset(prompt=[{"role": "user", "content": "Go"}], seed=4, split=None)
        observation = json.loads(prompt.rpartition("\n")[2])
        for _ in range(steps):
            observation = json.loads(env.triage_email(**gold_for(observation)))
        assert env.get_reward() == pytest.approx(score)
