"""Several steps in one transaction."""

from contextlib import closing, suppress
from functools import partial

import pytest

from envcore.runtime.service import EpisodeService
from envcore.store import checkpoints, tables
from envcore.store.shared_commits import SharedCommits
from envcore.store.store import Store
from envcore.store.waiting import Moment, WouldWaitError
from tests.support import ANSWER


@pytest.fixture
def other(store):
    with closing(Store()) as second:
        yield second


@pytest.fixture
def step_together(service, other):
    """For each step, how many the store had when it was answered, or None if it must be redone."""
    commits = SharedCommits(service.store.database.write)

    def run(episode_ids):
        stored = [None] * len(episode_ids)

        def step(place, episode_id):
            with suppress(WouldWaitError), Moment():
                service.step(episode_id, ANSWER)
                stored[place] = len(other.episodes.get(episode_id).steps)

        commits.run([partial(step, *numbered) for numbered in enumerate(episode_ids)])
        return stored

    return run


def started(service, count):
    return [service.start("email", {"seed": seed}, "websocket").id for seed in range(count)]


def test_each_is_stored_before_it_is_answered_and_few_transactions_hold_them_all(
    service, step_together
):
    episode_ids, statements = started(service, 70), []
    service.store.database.write(lambda c: c.connection.set_trace_callback(statements.append))
    statements.clear()
    for count in range(1, 6):
        assert step_together(episode_ids) == [count] * 70
    assert statements.count("COMMIT") == 2 * 5
    assert {service.verify(episode_id).outcome for episode_id in episode_ids} == {"verified"}
    assert service.store.results.edition()[1] == 70


def test_one_stale_step_leaves_all_as_they_were_and_each_can_be_redone(
    service, other, step_together
):
    episode_ids = started(service, 3)
    EpisodeService(other).step(episode_ids[1], {**ANSWER, "category": "spam"})
    assert step_together(episode_ids) == [None] * 3
    assert [len(service.step(one, ANSWER).steps) for one in episode_ids] == [1, 2, 1]
    assert {service.verify(episode_id).outcome for episode_id in episode_ids} == {"verified"}


def test_a_second_step_of_one_episode_is_not_played_on_one_that_is_not_stored(
    service, step_together
):
    first, second = started(service, 2)
    assert step_together([first, first, second]) == [1, None, 1]


def test_a_locked_store_leaves_all_as_they_were(service, other, step_together):
    episode_ids = started(service, 3)
    with other.database.writing() as connection:
        connection.execute(tables.episodes.update().values(player="busy"))
        assert step_together(episode_ids) == [None] * 3
    assert step_together(episode_ids) == [1] * 3


def test_the_log_is_copied_and_used_again_while_steps_go_on(service, monkeypatch, tmp_path):
    monkeypatch.setattr(checkpoints, "_EVERY_ROWS", 20)
    sizes = []
    for _ in range(4):
        started(service, 10)
        service.store.database._checkpoints.wait()
        sizes.append((tmp_path / "test.db-wal").stat().st_size)
    assert sizes[-1] < 2 * sizes[0]
