"""What must hold for every task of every registered environment."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envcore import InvalidInputError, check, registry
from envcore.core import rerun
from envcore.core.engine import Engine
from envcore.core.episode import Episode, Header
from envcore.core.scenario import Scenario
from envcore.core.tools import tool_call
from envcore.core.world import World
from envcore.evaluation.agents.autoplay import dry_run
from envcore.runtime.reply import episode_log, latest_reply, state
from envcore.runtime.visibility import visible

every_task = pytest.mark.parametrize(
    ("env", "task"),
    [
        pytest.param(env, task, id=f"{env.name}-{task.task_id}")
        for env in registry.environments()
        for task in env.tasks
    ],
)
every_env = pytest.mark.parametrize("env", registry.environments(), ids=lambda env: env.name)
few = settings(max_examples=8)
seeds = st.integers(0, 10**6)
players = st.lists(st.sampled_from(["random", "random", "heuristic", "oracle"]), max_size=12)
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner),
    max_leaves=6,
)


def generate(env, task, seed, **options):
    return env.scenario(task, seed, env.options(**options), None)


def play(env, task, seed, turns, rules=None):
    """An episode whose steps are taken by the named players in turn."""
    engine = Engine(env, generate(env, task, seed), rules or env.rules(task))
    agents = {name: env.built_in_agent(name, engine.episode.scenario, seed) for name in turns}
    for name in turns:
        action = agents[name](engine.observation) if engine.episode.is_open else None
        if action is not None:
            engine.step(action)
    return engine


def outcome(episode):
    steps = [step.model_dump(exclude={"at", "by"}) for step in episode.steps]
    return steps, episode.status, episode.result


@every_task
def test_a_seed_gives_one_scenario_and_seeds_differ(env, task):
    assert generate(env, task, 5) == generate(env, task, 5)
    if task.graded:
        scenarios = [generate(env, task, seed) for seed in range(5)]
        assert len({json.dumps([scenario.brief, scenario.world]) for scenario in scenarios}) > 1


@every_task
@few
@given(seed=seeds, turns=players, sparse=st.booleans(), data=st.data())
def test_components_sum_to_the_reward(env, task, seed, turns, sparse, data):
    name = data.draw(st.sampled_from(sorted(env.built_in_rules)))
    episode = play(env, task, seed, turns, env.rules(task, name, sparse=sparse)).episode
    for step in episode.steps:
        assert sum(part.value for part in step.components) == pytest.approx(step.reward, abs=1e-9)
        assert all(part.name and part.reason for part in step.components)
        if sparse:
            assert step.reward == pytest.approx((episode.result.score or 0) if step.done else 0)


@every_task
@few
@given(seed=seeds, turns=players)
def test_a_log_verifies_after_a_trip_through_json_with_its_keys_reordered(env, task, seed, turns):
    episode = play(env, task, seed, turns).episode
    text = json.dumps(episode.model_dump(mode="json"), sort_keys=True)
    assert rerun.verify(env, Episode.model_validate_json(text)).outcome == "verified"


@every_env
def test_logs_verify_in_another_process(env, store, playthrough, monkeypatch):
    for seed in range(3):
        for task in env.tasks:
            store.episodes.add(play(env, task, seed, ["random", "oracle"] * 6).episode)
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    monkeypatch.setenv("TZ", "Pacific/Chatham")
    counts = json.loads(playthrough("verify", "--json", fresh=True).stdout)
    assert (counts["verified"], counts["diverged"]) == (3 * len(env.tasks), 0)


@every_task
@few
@given(seed=seeds, turns=players)
def test_the_log_alone_gives_the_world_at_every_step(env, task, seed, turns):
    engine = play(env, task, seed, turns)
    episode = engine.episode
    assert episode.world_after(len(episode.steps)) == engine.world.snapshot()
    for step in episode.steps:
        assert World(episode.world_after(step.index + 1)).digest == step.digest
    assert episode.scenario == generate(env, task, seed), "playing edited the scenario"


@every_task
@few
@given(seed=seeds, turns=players, data=st.data())
def test_a_fork_given_the_same_actions_ends_like_its_parent(env, task, seed, turns, data):
    parent = play(env, task, seed, turns).episode
    kept = data.draw(st.integers(0, max(0, len(parent.steps) - 1)))
    fork = rerun.fork(env, parent, kept, Header())
    for step in parent.steps[kept:]:
        fork.step(step.action)
    assert outcome(fork.episode) == outcome(parent)
    assert (fork.episode.header.parent_id, fork.episode.header.fork_step) == (parent.id, kept)


@every_task
@few
@given(seed=seeds, turns=players, sparse=st.booleans())
def test_rescoring_equals_playing_again_under_the_other_rules(env, task, seed, turns, sparse):
    episode = play(env, task, seed, turns).episode
    assert outcome(rerun.rescore(env, episode, episode.rules)) == outcome(episode)
    for rules in env.built_in_rules.values():
        prices = tuple(p.model_copy(update={"value": p.value * 0.7}) for p in rules.prices)
        other = rules.model_copy(update={"prices": prices, "sparse": sparse})
        played = play(env, task, seed, turns, other).episode
        assert outcome(rerun.rescore(env, episode, other)) == outcome(played)


@every_task
def test_the_oracle_succeeds_and_no_other_agent_beats_it(env, task):
    for seed in range(5):
        scenario, rules = generate(env, task, seed), env.rules(task)
        best = dry_run("oracle", scenario, rules).result
        if not task.graded:
            assert best.score is None
            continue
        assert best.success
        assert dry_run("noop", scenario, rules).result.score == 0
        for agent in ("heuristic", "random"):
            assert 0 <= dry_run(agent, scenario, rules).result.score <= best.score <= 1


@every_env
@given(action=junk, field=st.integers(0, 9))
def test_any_input_is_a_step_or_a_refusal_that_changes_nothing(env, action, field):
    names = list(env.sample_action({}))
    for attempt in (action, {**env.sample_action({}), names[field % len(names)]: action}):
        engine = play(env, env.task(None), 1, [])
        before = engine.episode, engine.world.digest
        try:
            engine.step(attempt)
        except InvalidInputError:
            assert (engine.episode, engine.world.digest) == before
        else:
            json.dumps(episode_log(engine.episode), allow_nan=False, ensure_ascii=False).encode()


@every_task
def test_the_sample_action_is_valid_and_the_step_limit_ends_an_episode(env, task):
    scenario = Scenario(**{**dict(generate(env, task, 1)), "step_limit": 2})
    engine = Engine(env, scenario, env.rules(task))
    assert not engine.step(env.sample_action({})).done
    assert engine.step(env.sample_action({})).done
    assert env.describe(engine.episode.steps[0].action)


@every_task
@few
@given(seed=seeds, turns=players)
def test_a_player_is_told_nothing_that_its_view_withholds(env, task, seed, turns):
    episode = play(env, task, seed, turns).episode
    view = visible(episode)
    assert view.scenario.withheld == episode.is_open
    assert (latest_reply(episode), state(episode)) == (latest_reply(view), state(view))
    assert episode.id not in json.dumps([step.observation for step in episode.steps])


@every_task
@few
@given(seed=seeds, turns=players)
def test_every_action_can_be_played_as_a_call_of_a_listed_tool(env, task, seed, turns):
    episode = play(env, task, seed, turns).episode
    names = {tool["name"] for tool in env.tools(episode.scenario.brief)}
    assert names <= {tool["name"] for tool in env.tools(None)}
    for step in episode.steps:
        name, arguments = env.as_tool_call(step.action)
        assert name in names
        assert env.checked(episode.scenario, tool_call(name, arguments)) == step.action


@every_env
def test_playing_in_memory_loads_no_heavy_library(env):
    script = (
        f"import sys, envcore; envcore.make({env.name!r}).reset();"
        "print(*{'streamlit', 'pandas', 'sqlalchemy', 'sqlite3', 'fastapi'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@every_env
def test_the_public_checker_finds_no_fault(env):
    assert check(env.name) == {}
