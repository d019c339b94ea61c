"""The adapter, driven as TRL drives it. `checks/trainers.py` runs the real trainer."""

import inspect
import json
import typing
import warnings

import pytest

import envcore
from envcore import registry
from envcore.adapters.tool_methods import tool_method
from envcore.adapters.trl import dataset_rows, environment_factory
from envcore.envs.openenv.discovery import discover
from tests.plugins import changed, install
from tests.support import gold_for

ROW = {"prompt": [{"role": "user", "content": "Go"}]}


def offered(factory):
    methods = dict(inspect.getmembers(factory, inspect.isfunction))
    return {n: m for n, m in methods.items() if n[0] != "_" and n not in ("reset", "get_reward")}


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("email", {"task_id": 1}, 4),
        ("email", {"task_id": 4}, 6),
        ("calendar", {"task_id": "book_meeting"}, 15),
        ("calendar", {"task_id": "sandbox"}, 32),
        ("office", {}, 24),
    ],
)
def test_the_tasks_own_tools_are_offered_with_hints_and_documented_arguments(name, options, count):
    env, methods = envcore.make(name), offered(environment_factory(name, **options))
    env.reset(**options)
    tools = {
        t["name"]: t["input_schema"] for t in env.step({"type": "list_tools"}).observation["tools"]
    }
    assert (methods.keys(), len(methods)) == (tools.keys(), count)
    for tool, schema in tools.items():
        arguments = list(inspect.signature(methods[tool]).parameters.values())[1:]
        names = [argument.name for argument in arguments]
        assert names == list(schema["properties"]) == list(typing.get_type_hints(methods[tool]))
        assert {a.name for a in arguments if a.default is a.empty} == set(
            schema.get("required", ())
        )
        assert all(f"\n    {name}: " in methods[tool].__doc__ for name in names)


def test_a_tool_of_another_task_can_still_be_called():
    env = environment_factory("calendar")()
    env.reset(task_id="sandbox", seed=1)
    assert json.loads(env.create_calendar(summary="Own"))["status"] == "success"


def test_names_that_python_or_trl_cannot_take_are_changed_and_changed_back():
    schema = {"properties": {"from": {"type": "string"}, "a-b": {"anyOf": [{"type": "integer"}]}}}
    tool = {"name": "reset", "description": "", "input_schema": schema}
    method = tool_method(tool, lambda self, name, arguments: (name, arguments))
    assert (method.__name__, method.__annotations__) == ("reset_", {"from_": str, "a_b": int})
    assert method(None, from_="x", a_b=1) == ("reset", {"from": "x", "a-b": 1})


def test_an_instance_is_reused_and_scores_unfinished_episodes():
    env = environment_factory("email", task_id=1)()
    for steps, score in ((3, 0.9), (1, 0.95 / 3), (0, 0)):
        prompt = env.reset(**ROW, seed=4, split=None)
        observation = json.loads(prompt.rpartition("\n")[2])
        for _ in range(steps):
            observation = json.loads(env.triage_email(**gold_for(observation)))
        assert env.get_reward() == pytest.approx(score)


def test_rollouts_of_a_row_without_a_seed_play_one_problem_and_the_next_batch_another():
    factory, batches = environment_factory("calendar"), []
    pool = [factory() for _ in range(3)]
    for _ in range(2):
        with pytest.warns(UserWarning, match="seed column"):
            batches.append({env.reset(**ROW) for env in pool})
        assert [env.get_reward() for env in pool] == [0, 0, 0]
    assert (list(map(len, batches)), batches[0] == batches[1]) == ([1, 1], False)


@pytest.mark.parametrize("name", registry.names())
def test_rows_carry_the_system_prompt_of_eval_and_a_reset_adds_only_the_observation(name):
    rows, env, own = dataset_rows(name, 9, seed=5), environment_factory(name)(), envcore.make(name)
    assert len({(row["task_id"], row["seed"]) for row in rows}) == 9
    with warnings.catch_warnings(action="error"):
        for row in rows:
            first = own.reset(task_id=row["task_id"], seed=row["seed"]).observation
            assert (json.loads(env.reset(**row)), row["prompt"][0]["content"]) == (
                first,
                own.instructions(),
            )


def test_rollouts_are_recorded_as_a_run_with_their_training_step(store):
    for run_id, given, steps in (("a", None, [0, 0, 1, 1]), ("b", lambda: 40, [40] * 4)):
        factory = environment_factory("email", store=True, run_id=run_id, training_step=given)
        pool = [factory(), factory()]
        for seed in (1, 2):
            for env in pool:
                env.reset(seed=seed)
            rewards = [env.get_reward() for env in pool]
        episodes = [store.episodes.get(found.id) for found in store.runs.episodes(run_id)]
        assert [episode.header.training_step for episode in episodes] == steps
        assert [episode.result.score for episode in episodes[-2:]] == rewards
    assert len(store.listings.ids()) == 8


def test_a_plug_in_is_played(plugins):
    install(plugins, "codes")
    factory = environment_factory("codes")
    env = factory()
    assert "hidden code" in env.reset(seed=1)
    clues = json.loads(env.guess(first="red", second="red", third="red"))["clues"]
    assert (list(offered(factory)), len(clues), env.get_reward()) == (["guess"], 1, 0)


def test_a_servers_own_tools_are_offered_and_its_return_is_the_reward(store, stock_server):
    for name in ("guess", "counter"):
        store.servers.put(name, discover(f"{stock_server.url}/{name}/"))
    assert "add" in offered(environment_factory("openenv:counter"))
    factory = environment_factory("openenv:guess", highest=1)
    assert list(inspect.signature(offered(factory)["step"]).parameters)[1:] == [
        "number",
        "mood",
        "note",
    ]
    env = factory()
    for guesses, reward in (([2, 3], -0.2), ([2, 1], 1.0)):
        assert "up to 1" in env.reset(seed=3)
        for number in guesses:
            env.step(number=number)
        assert env.get_reward() == pytest.approx(reward)


def test_a_reset_that_ignores_its_seed_is_warned_of(plugins):
    drawn = 'self.visible["clues"] = []'
    install(
        plugins,
        "loose",
        changed(drawn, f'{drawn}; self.visible["n"] = __import__("random").random()'),
    )
    factory = environment_factory("loose")
    factory().reset(seed=1)
    with pytest.warns(UserWarning, match="depend on its seed"):
        factory().reset(seed=1)
