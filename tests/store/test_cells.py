"""Charts come from kept cells, and always say what the store says."""

from collections import Counter
from dataclasses import astuple

import pytest

from envcore.store.episodes import cells
from envcore.store.episodes.reindexing import reindex
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store
from tests.support import on_both_databases, take_steps

pytestmark = on_both_databases
SELECTIONS = (
    Selection(),
    Selection("email", player="random"),
    Selection(task_id="1", outcome="success"),
    Selection(step_labels=(("failure", "wrong category"),)),
    Selection(player="nobody"),
    Selection(among=(1, 2, 3, 5, 6, 7, 8, 9)),
    Selection(player="random", last_number=7),
)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(cells, "BLOCK", 3)


def played(service, agent, seed, **options):
    started = service.start("email", {"seed": seed, "player": agent, **options}, "agent")
    return take_steps(service, started.id, agent, 0)


def assert_current(store):
    for selection in SELECTIONS:
        counted = store.results.breakdown(selection)
        for by in (("player",), ("task_id", "outcome"), ("run_id", "training_step")):
            pairs = zip(counted.groups(*by), store.results.groups(selection, *by), strict=True)
            for ours, theirs in pairs:
                for figure, wanted in zip(astuple(ours), astuple(theirs), strict=True):
                    assert figure == (pytest.approx(wanted) if type(wanted) is float else wanted)
        paid, times, having = Counter(), Counter(), Counter()
        for episode in map(store.episodes.get, store.results.newest(selection, None)):
            parts = [part for step in episode.steps for part in step.components]
            for part in parts:
                paid[part.name] += part.value
            times.update(part.name for part in parts)
            having.update({part.name for part in parts})
        assert {
            count.name: (count.episodes, count.times, count.total)
            for count in counted.tallies.counts("component")
        } == {name: (having[name], times[name], pytest.approx(paid[name])) for name in paid}


def test_they_follow_whatever_another_process_changes(service, store):
    reader = Store()
    assert_current(reader)
    episodes = [played(service, ("random", "oracle")[n % 3 == 0], n) for n in range(7)]
    played(service, "oracle", 1, task_id=1)
    broken = service.stop(
        service.start("email", {"player": "random"}, "agent").id, "errored", "No."
    )
    last = played(service, "random", 20)
    assert_current(reader)

    store.episodes.reopen(broken.id)
    take_steps(service, broken.id, "random", 0)
    assert_current(reader)

    # A whole block goes, and in SQLite the last number goes to another episode as long.
    store.episodes.delete([episode.id for episode in (*episodes[2:5], last)])
    assert len(played(service, "oracle", 21).steps) == len(last.steps)
    assert_current(reader)
    reader.close()


def test_only_a_block_that_has_changed_is_read_again(service, store, monkeypatch):
    read, cell = [], cells._cell
    monkeypatch.setattr(cells, "_cell", lambda row: read.append(cell(row)) or read[-1])

    def episodes_read():
        read.clear()
        store.results.breakdown(Selection("email"))
        return sum(one.group.episodes for one in read)

    for seed in range(6):
        played(service, "oracle", seed)
    assert (episodes_read(), episodes_read()) == (6, 0)
    played(service, "oracle", 6)
    assert episodes_read() == 2
    reindex(store.database)
    assert episodes_read() == 7
