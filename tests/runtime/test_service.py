from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

import envcore
from envcore import ConflictError
from envcore.core.errors import StoreError
from envcore.runtime import cache
from envcore.runtime.service import EpisodeService
from envcore.store import tables
from envcore.store.episodes.blocks import block_of
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store
from tests.support import ANSWER, take_steps

OTHER = {**ANSWER, "category": "sales"}


def start(service, **options):
    return service.start("email", {"seed": 1, **options}, "python").id


def execute(store, statement):
    with store.database.writing() as connection:
        return connection.execute(statement)


def test_what_is_read_back_is_what_was_played(service, store):
    episode_id = start(service, player="Zoë")
    service.step(episode_id, {"use_tool": "lookup_order", "tool_input": {"order_id": "\ud83d\x00"}})
    played = take_steps(service, episode_id, "heuristic", expected=1)
    assert store.episodes.get(episode_id) == played
    assert [played.actor(step) for step in played.steps] == ["Zoë"] + ["heuristic"] * 5


def test_a_scenario_is_stored_once(service, store):
    for _ in range(3):
        start(service)
    with store.database.reading() as connection:
        assert connection.scalar(sa.select(sa.func.count()).select_from(tables.documents)) == 2


def test_a_retry_applies_once_and_another_action_is_stale(service):
    episode_id = start(service)
    first = service.step(episode_id, ANSWER, expected=0)
    assert service.step(episode_id, ANSWER, expected=0) == first
    for action, expected in ((OTHER, 0), (ANSWER, 2)):
        with pytest.raises(ConflictError, match="step_count is 1"):
            service.step(episode_id, action, expected)


def test_racing_threads_on_two_desks_apply_each_step_once(service):
    desks, episode_id = [service, EpisodeService(Store())] * 4, start(service)
    with ThreadPoolExecutor(8) as pool:
        for count in range(5):
            replies = pool.map(lambda d, count=count: d.step(episode_id, ANSWER, count), desks)
            assert {len(episode.steps) for episode in replies} == {count + 1}
    assert service.verify(episode_id).outcome == "verified"


def test_a_service_catches_up_with_another(service):
    other, episode_id = EpisodeService(Store()), start(service)
    other.step(episode_id, ANSWER)
    assert len(service.step(episode_id, OTHER).steps) == 2
    with pytest.raises(ConflictError):
        other.step(episode_id, ANSWER, expected=0)
    other.stop(episode_id)
    with pytest.raises(ConflictError, match="ended"):
        service.step(episode_id, ANSWER)


def test_an_episode_that_left_memory_goes_on(store):
    service = EpisodeService(store, capacity=1)
    first, second = start(service), start(service)
    for _ in range(5):
        endings = [service.step(episode_id, ANSWER).result for episode_id in (first, second)]
    assert endings[0] == endings[1]
    assert endings[0].score is not None


def test_idle_episodes_leave_memory(store):
    service = EpisodeService(store, idle_seconds=0)
    first, *_ = (start(service) for _ in range(3))
    assert service.in_memory() == 1
    assert len(service.step(first, ANSWER).steps) == 1


def test_a_step_that_the_store_refuses_is_not_answered_and_can_be_retried(service, store):
    episode_id = start(service)
    refuse = "BEFORE INSERT ON step_blocks BEGIN SELECT RAISE(ABORT, 'disk full'); END"
    execute(store, sa.text(f"CREATE TRIGGER full {refuse}"))
    with pytest.raises(StoreError, match="disk full"):
        service.step(episode_id, ANSWER)
    execute(store, sa.text("DROP TRIGGER full"))
    assert len(service.step(episode_id, ANSWER, expected=0).steps) == 1
    assert service.verify(episode_id).outcome == "verified"


def test_verify_reads_the_store_and_a_doctored_episode_is_not_resumed(service, store):
    episode_id = start(service)
    second = take_steps(service, episode_id, "heuristic", expected=0, limit=3).steps[1]
    doctored = block_of((second.model_copy(update={"reward": 7.0}),))
    execute(store, tables.step_blocks.update().filter_by(start=1).values(steps=doctored))
    assert service.verify(episode_id).step == 2
    with pytest.raises(ConflictError, match="Step 2 differs"):
        EpisodeService(store).step(episode_id, ANSWER)


def test_a_fork_leaves_its_parent_alone_and_says_who_took_each_step(service):
    parent = take_steps(service, start(service, player="oracle"), "oracle", expected=0)
    fork = service.step(service.fork(parent.id, 2, "Ana", "python").id, ANSWER)
    assert [fork.actor(step) for step in fork.steps] == ["oracle", "oracle", "Ana"]
    assert not fork.assisted
    assert service.store.episodes.get(parent.id) == parent


def test_forks_and_assisted_episodes_are_never_ranked(service):
    own = take_steps(service, start(service, player="oracle"), "oracle", expected=0)
    take_steps(service, start(service, player="Helped"), "oracle", expected=0)
    service.stop(service.fork(own.id, 4, "Forker", "python").id)
    start(service, player="Unfinished")
    (standing,) = service.store.results.tries(Selection("email"))
    assert (standing[0], standing[2]) == ("oracle", own.result.score)


def test_python_records_only_when_asked(tmp_path):
    envcore.make("email").reset()
    assert not (tmp_path / "test.db").exists()
    env = envcore.make("email", store=True)
    reply = env.reset(seed=1)
    reply.observation["history"].append("An agent's scribble.")
    assert len(env.step(ANSWER).observation["history"]) == 1
    assert EpisodeService(Store()).verify(reply.episode_id).outcome == "verified"


def test_python_refuses_a_step_before_a_reset_and_an_unknown_environment():
    with pytest.raises(ConflictError, match="reset"):
        envcore.make("email").step(ANSWER)
    with pytest.raises(envcore.NotFoundError, match="Choose from email"):
        envcore.make("chess")


def test_past_many_steps_the_idle_leave_memory_sooner_and_still_go_on(service, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(cache, "time", clock)
    monkeypatch.setattr(cache, "MANY_STEPS", 2)
    oldest, *_ = (service.step(service.start("email", {}, "http").id, ANSWER) for _ in range(5))
    clock.monotonic = lambda: 31
    service.start("email", {}, "http")
    assert service.in_memory() == 3
    assert len(service.step(oldest.id, ANSWER).steps) == 2
