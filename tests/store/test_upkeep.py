"""`store prune`, `compact` and `reindex`."""

from datetime import timedelta

import sqlalchemy as sa

from envcore.annotation import gold
from envcore.annotation.queue import Queue
from envcore.core.episode import LABELLING, now
from envcore.store import compacting, tables
from envcore.store.annotation.items import Entry
from envcore.store.episodes.notes import EpisodeNote
from tests.annotation.mail import label_all, mail_project
from tests.support import ANSWER, on_both_databases, take_steps

PLAN = {"env": "email", "agent": "random", "episodes": 1, "repeats": 1, "options": {}}
OF_LABELS = (tables.labels, tables.project_items, tables.gold, tables.gold_versions, tables.items)


def played(service, run_id=None, days_ago=0, channel="agent", seed=0):
    episode = service.start("email", {"seed": seed}, channel, run_id)
    take_steps(service, episode.id, "random", 0)
    its_row = tables.episodes.update().filter_by(id=episode.id)
    with service.store.database.writing() as connection:
        connection.execute(its_row.values(started_at=now() - timedelta(days=days_ago)))
    return episode.id


def rows(store, *wanted):
    with store.database.reading() as connection:
        return [sorted(map(repr, connection.execute(table.select()))) for table in wanted]


@on_both_databases
def test_pruning_gives_the_disk_back_and_leaves_labels_and_gold(
    database_url, service, store, playthrough
):
    queue = Queue(store, mail_project(store, 3, overlap=1))
    labelled, noted = played(service, "old-run", 40), played(service, "old-run", 40)
    queue.record([(queue.claim("Bo", 1)[0], Entry("label", "Bo", ANSWER, episode_id=labelled))])
    label_all(queue, "Ana")
    gold.publish(store, queue.project, "Lee")
    store.notes.replace(noted, EpisodeNote([], "Look at step 2."))
    kept = [labelled, noted, played(service, days_ago=40, channel=LABELLING), played(service)]
    kept += [played(service, "still-going", days) for days in (40, 1)]
    for seed in range(40):
        played(service, "old-run" if seed else None, 31, seed=seed)
    labels = rows(store, *OF_LABELS)
    assert "now takes" in playthrough("store", "compact").stdout
    size = compacting.size_in_bytes(store.database)

    listed = playthrough("store", "prune", "--older-than", 30).stdout
    assert ["old-run", "39", "2"] in [line.split() for line in listed.splitlines()]
    assert "still-going" not in listed
    assert len(store.listings.ids()) == 46

    assert "deleted: 40." in playthrough("store", "prune", "--older-than", 30, "--remove").stdout
    assert store.listings.ids() == kept
    assert rows(store, *OF_LABELS) == labels
    assert size - compacting.size_in_bytes(store.database) > 40 * 5000
    assert {service.verify(episode_id).outcome for episode_id in kept} == {"verified"}
    assert played(service) in store.listings.ids()


def test_a_run_is_pruned_by_the_start_of_its_id_and_its_plan_goes_too(service, store, playthrough):
    for run_id in ("abc123", "abd456"):
        store.runs.add(run_id, PLAN)
        played(service, run_id)
    assert "--run or --older-than" in playthrough("store", "prune", "--remove").stderr
    assert "could be" in playthrough("store", "prune", "--run", "ab", "--remove").stderr
    assert "no run" in playthrough("store", "prune", "--run", "abc", "--run", "x").stderr
    both = playthrough("store", "prune", "--run", "abc", "--older-than", 1, "--remove")
    assert "Nothing is that old" in both.stdout
    assert store.listings.count() == 2
    playthrough("store", "prune", "--run", "ABC", "--remove", "--no-compact")
    assert list(store.runs.outlines()) == ["abd456"]
    assert store.listings.count() == 1


@on_both_databases
def test_reindexing_brings_failure_kinds_to_old_episodes(database_url, service, store, playthrough):
    damaged, _ = played(service), played(service, seed=1)
    failures = sa.select(tables.results.c.failures).order_by(tables.results.c.episode)
    with store.database.writing() as connection:
        right = connection.scalars(failures).all()
        connection.execute(tables.results.update().values(failures="a kind that is no more"))
    assert "reindexed: 2." in playthrough("store", "reindex").stdout
    with store.database.writing() as connection:
        assert connection.scalars(failures).all() == right
        assert any(right)
        connection.execute(tables.step_blocks.update().filter_by(episode=1).values(steps=b"?"))
    result = playthrough("store", "reindex")
    assert result.returncode == 1
    assert "reindexed: 1." in result.stdout
    assert damaged in result.stderr
