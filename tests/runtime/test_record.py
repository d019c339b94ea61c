import asyncio

import gymnasium
import pytest
from openenv.core import GenericEnvClient

import envcore
from envcore import ConflictError, InvalidInputError
from envcore.evaluation.analysis.comparison import pair_runs
from envcore.store.store import Store
from tests.board_server import best_cell
from tests.logs import parts


def stored(store, run_id):
    episodes = map(store.episodes.get, store.listings.ids())
    return [episode for episode in episodes if episode.header.run_id == run_id]


def balance(env, policy, seeds=range(4)):
    returns = []
    for seed in seeds:
        (seen, _), total, done = env.reset(seed=seed), 0, False
        while not done:
            seen, reward, fell, timed_out, _ = env.step(policy(seen))
            total, done = total + reward, fell or timed_out
        returns.append(total)
    return returns


def leaning(seen):
    return int(seen[2] > 0)


def test_a_gymnasium_loop_is_unchanged_and_its_runs_pair_by_seed(store):
    runs = []
    for policy in (lambda _: 0, leaning):
        with envcore.record(gymnasium.make("CartPole-v1")) as env:
            assert env.action_space.n == 2
            returns = balance(env, policy)
            env.reset()
        assert returns == balance(gymnasium.make("CartPole-v1"), policy)
        assert [episode.total_reward for episode in stored(store, env.run_id)] == returns
        runs.append(env.run_id)
    pairing = pair_runs(store, *runs)
    assert (pairing.measure, len(pairing.won)) == ("return", 4)


def test_an_openenv_client_is_recorded_whether_it_waits_or_not(store, board_server):
    address = f"{board_server.url}/noughts"
    with envcore.record(GenericEnvClient(address).sync(), run_id="sync") as env:
        result = env.reset(seed=3)
        while not result.done:
            result = env.step(best_cell(result.observation))

    async def play():
        async with envcore.record(GenericEnvClient(address), run_id="async") as env:
            result = await env.reset(seed=3)
            while not result.done:
                result = await env.step(best_cell(result.observation))

    asyncio.run(play())
    (first,), (second,) = stored(store, "sync"), stored(store, "async")
    assert (first.status, first.total_reward) == ("finished", result.reward)
    assert first.steps[-1].observation["board"] == result.observation["board"]
    assert [step.action for step in first.steps] == [step.action for step in second.steps]


def test_steps_given_one_by_one_are_stored_as_they_come(store):
    log = envcore.record(name="maze", player="m", tags=["night"], metadata={"lr": 0.1})
    episode_id = log.begin({"at": 0}, task_id="small", metadata={"training_step": 5})
    log.add("left", {"at": 1}, components={"closer": 1, "time": -0.25}, reasoning="It is open.")
    episode = store.episodes.get(episode_id)
    (step,) = episode.steps
    assert (episode.is_open, step.reward, step.by.reasoning) == (True, 0.75, "It is open.")
    assert parts(step) == {"closer": 1, "time": -0.25}
    assert episode.header.metadata == {"lr": 0.1, "training_step": 5}
    assert store.notes.tagged("night") == {episode_id}

    with pytest.raises(InvalidInputError, match="A reward is a number"):
        log.add("left", reward="lots")
    with pytest.raises(InvalidInputError, match="from 0 to 1"):
        log.end(score=7)
    log.add("look")
    log.end(score=0.5, success=False)
    episode = store.episodes.get(episode_id)
    assert [step.reward for step in episode.steps] == [0.75, None]
    assert (episode.result.score, episode.result.success) == (0.5, False)
    with pytest.raises(ConflictError, match="No episode is being recorded"):
        log.add("left")


def test_a_loop_that_raises_leaves_an_errored_episode_with_its_steps(store):
    env = envcore.record(gymnasium.make("CartPole-v1"))
    env.reset(seed=0)
    env.step(0)
    with pytest.raises(ZeroDivisionError), env:
        balance(env, lambda _: 1 // 0, seeds=[1])
    assert [(e.status, len(e.steps)) for e in stored(store, env.run_id)] == [
        ("stopped", 1),
        ("errored", 0),
    ]


def test_what_cannot_be_wrapped_is_refused(store):
    with pytest.raises(InvalidInputError, match="Give a name as name="):
        envcore.record("CartPole-v1")
    with pytest.raises(InvalidInputError, match="each environment of a vector"):
        envcore.record(gymnasium.make_vec("CartPole-v1", 2))


def grouped(training_step):
    metadata = {"training_step": training_step}
    return {"seed": 1, "run_id": "tuning", "tags": ["tuned"], "metadata": metadata}


def check_grouped(store):
    episodes = stored(store, "tuning")
    assert [episode.header.metadata["training_step"] for episode in episodes] == [1, 2]
    assert store.notes.tagged("tuned") == {episode.id for episode in episodes}


def test_reset_options_group_episodes_in_python_and_leave_the_task_as_it_is(store):
    env = envcore.make("email", store=True)
    for training_step in (1, 2):
        assert env.reset(**grouped(training_step)).observation == env.reset(seed=1).observation
    check_grouped(store)


def test_reset_options_group_episodes_over_http(api_server, http):
    for training_step in (1, 2):
        http.post("/reset", json=grouped(training_step)).raise_for_status()
    assert http.post("/reset", json={"metadata": "text"}).status_code == 422
    check_grouped(Store(api_server.db))
