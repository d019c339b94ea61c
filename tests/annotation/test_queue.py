import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envcore.annotation.progress import people
from envcore.annotation.queue import Queue
from envcore.core.episode import new_id, now
from envcore.store import tables
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Entry
from envcore.store.store import Store
from tests.annotation.mail import label, label_all, mail_project
from tests.support import ANSWER, on_both_databases

pytestmark = on_both_databases


def walk_away(store, who):
    with store.database.writing() as connection:
        theirs = tables.claims.update().filter_by(annotator=who, state="leased")
        connection.execute(theirs.values(expires_at=now() - timedelta(seconds=1)))


def labels_by_item(store, project):
    with label_log.reading(store.database, project) as items:
        return {item.key: list(item.labels) for item in items.with_labels()}


def five_annotators(url, project_id, team):
    store = Store(url)
    queue = Queue(store, store.projects.get(project_id))
    with ThreadPoolExecutor(5) as threads:
        return list(threads.map(lambda n: label_all(queue, f"{team}{n}", 1 + n), range(5)))


def test_twenty_annotators_in_four_processes_fill_the_overlap_exactly(store, database_url):
    project = mail_project(store, 90, overlap=3)
    with ProcessPoolExecutor(4, multiprocessing.get_context("spawn")) as processes:
        teams = processes.map(five_annotators, [database_url] * 4, [project.id] * 4, "abcd")
        dealt = [keys for team in teams for keys in team]
    assert len(dealt) == 20
    assert all(len(keys) == len(set(keys)) for keys in dealt)
    assert Counter(key for keys in dealt for key in keys) == {f"m{n}": 3 for n in range(90)}
    assert [len(names) for names in labels_by_item(store, project).values()] == [3] * 90


MOVES = ("hand", "label", "skip", "undo", "walk away", "hand back", "bring back")


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from(MOVES), st.integers(0, 4))))
def test_whatever_people_do_the_overlap_holds_and_no_item_is_left(store, moves):
    queue = Queue(store, mail_project(store, 5, new_id()))
    for who, move, number in moves:
        if move == "hand":
            queue.claim(who, 1 + number)
        elif move == "walk away":
            walk_away(store, who)
        elif move == "hand back":
            queue.release(who)
        elif move == "bring back":
            queue.bring_back_skipped(who)
        else:
            label(queue, who, f"m{number}", move)
        assert all(len(names) <= 2 for names in labels_by_item(store, queue.project).values())
    for who in "ABC":
        queue.bring_back_skipped(who)
        label_all(queue, who)
    assert [len(names) for names in labels_by_item(store, queue.project).values()] == [2] * 5


def test_an_abandoned_item_returns_and_a_late_label_is_kept_uncounted(store, queue):
    assert queue.claim("Ana", 1) == queue.claim("Bo", 1) == ["m0"]
    assert "m0" not in label_all(queue, "Cy")
    walk_away(store, "Ana")
    assert label_all(queue, "Cy") == ["m0"]
    assert label(queue, "Ana", "m0").late
    assert not label(queue, "Bo", "m0").late
    item = queue.items(["m0"])["m0"]
    assert (list(item.labels), len(item.log), item.state) == (["Cy", "Bo"], 3, "agreed")


def test_one_person_is_never_dealt_an_item_twice_however_they_spell_their_name(queue):
    assert len(label_all(queue, "Ana")) == 6
    assert queue.claim("  ANA ", 5) == []


def test_one_person_asking_from_many_tabs_at_once_holds_one_hand(store):
    queue = Queue(store, mail_project(store, 200))
    with ThreadPoolExecutor(12) as tabs:
        hands = list(tabs.map(queue.claim, ["Ana"] * 12, [20] * 12))
    assert len({key for hand in hands for key in hand}) == 20


def test_a_skipped_item_goes_to_others_and_an_undone_one_comes_back(queue):
    label(queue, "Ana", queue.claim("Ana", 1)[0], "skip")
    label(queue, "Ana", queue.claim("Ana", 1)[0])
    label(queue, "Ana", "m1", "undo")
    assert label_all(queue, "Ana") == ["m1", "m2", "m3", "m4", "m5"]
    assert queue.claim("Bo", 1) == queue.claim("Cy", 1) == ["m0"]


def test_an_entry_that_is_sent_again_is_logged_once(queue):
    sent = [("m0", Entry("label", "Ana", ANSWER))]
    assert [len(queue.record(sent * 2)), len(queue.record(sent))] == [1, 0]


def test_unanimous_items_settle_and_the_rest_come_most_disputed_first(store, queue):
    label_all(queue, "Ana")
    label(queue, "Bo", "m0")
    label(queue, "Bo", "m1", priority="low")
    label(queue, "Bo", "m2", priority="low", category="spam")
    queue.record([("m3", Entry("label", "Bo", ANSWER, ambiguous=True))])
    with label_log.reading(store.database, queue.project) as items:
        assert items.states() == {"agreed": 1, "disputed": 3, "open": 2}
        assert [item.key for item in items.most_disputed(9)] == ["m2", "m1", "m3"]


def test_a_larger_overlap_opens_settled_items_again(queue):
    for who in ("Ana", "Bo"):
        label_all(queue, who)
    assert label_all(queue, "Cy") == []
    queue.change_settings(queue.project.settings.model_copy(update={"overlap": 3}))
    assert len(label_all(queue, "Cy")) == 6


def test_known_answers_are_mixed_into_everyones_queue_and_measure_accuracy(store):
    gold = ANSWER | {"category": "sales"}
    queue = Queue(store, mail_project(store, 30, gold=gold, known_answers=3, overlap=1))
    first, second = label_all(queue, "Ana"), label_all(queue, "Bo")
    assert (len(first), len(second)) == (30, 3)
    places = sorted(map(first.index, second))
    assert [places[1] - places[0], places[2] - places[1]] == [8, 8]
    with label_log.reading(store.database, queue.project) as items:
        ana = people(items.with_labels(), items.tallies())[0]
    assert ana.known_right / ana.known_answers == pytest.approx(3 / 4)
