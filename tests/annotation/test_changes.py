"""A project that changes while people work on it."""

import pytest

from envcore import ConflictError
from envcore.annotation import gold, label_sets, projects
from envcore.annotation.decisions import decide
from envcore.annotation.queue import Queue
from envcore.core.labels import label_edits
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Settings
from tests.annotation.mail import label, label_all, mail_project
from tests.support import on_both_databases
from tests.tickets import help_desk

pytestmark = on_both_databases

SPAM, LOW = {"category": "spam"}, {"priority": "low"}


def change(store, queue, **changed):
    now = store.projects.get(queue.project.id).settings
    queue.change_settings(now.model_copy(update=changed))


def state(queue, key="m0"):
    return queue.items([key])[key].state


def settled(store, queue):
    return {item.key: item.answers for item in gold.settled(store, queue.project)}


def say(queue, who, answers, key="m0"):
    return queue.record([(key, Entry("label", who, answers))])


@pytest.mark.parametrize("kind", ["label", "skip", "undo", "attempt"])
def test_a_closed_queue_takes_nothing_new_from_annotators(store, queue, kind):
    first = label(queue, "Ana", "m0")
    change(store, queue, is_open=False)
    with pytest.raises(ConflictError, match="closed"):
        label(queue, "Ana", "m0", kind)
    assert queue.record([("m0", first)]) == []
    assert decide(queue, "m0", SPAM, "Lea")["category"] == "spam"


@pytest.fixture
def decided(queue):
    label(queue, "Ana", "m0")
    label(queue, "Bo", "m0", category="spam")
    decide(queue, "m0", SPAM, "Lea")
    return queue


@pytest.mark.parametrize(
    ("kind", "changed", "expected"),
    [
        ("label", {"category": "sales"}, "disputed"),
        ("label", {"priority": "high"}, "disputed"),
        ("skip", {}, "disputed"),
        ("label", {}, "decided"),
        ("label", SPAM, "decided"),
    ],
)
def test_a_revision_goes_back_to_the_lead_unless_it_is_what_they_decided(
    store, decided, kind, changed, expected
):
    label(decided, "Ana", "m0", kind, **changed)
    assert (state(decided), "m0" in settled(store, decided)) == (expected, expected == "decided")
    decide(decided, "m0", SPAM, "Lea")
    assert state(decided) == "decided"


def test_an_email_that_the_lead_has_decided_is_not_handed_out(queue):
    decide(queue, "m0", SPAM, "Lea")
    assert "m0" not in label_all(queue, "Ana")


@pytest.fixture
def running(store):
    """Asked for the category alone: m0 is agreed, m1 decided and m2 left out."""
    queue = Queue(store, mail_project(store, 3, fields=("category",)))
    for key in ("m0", "m1", "m2"):
        say(queue, "Ana", SPAM, key)
        say(queue, "Bo", SPAM if key == "m0" else {"category": "sales"}, key)
    queue.record([("m1", Entry("decision", "Lea", SPAM)), ("m2", Entry("decision", "Lea"))])
    return queue


def test_labelled_items_come_back_for_a_new_field(store, running):
    change(store, running, fields=("category", "priority"))
    for who in ("Ana", "Bo"):
        assert settled(store, running) == {}
        assert running.claim(who, 20) == ["m0", "m1"]
        for key, item in running.items(["m0", "m1"]).items():
            say(running, who, item.labels[who].answers | LOW, key)
    assert (settled(store, running), state(running, "m1")) == ({"m0": SPAM | LOW}, "disputed")
    assert decide(running, "m1", LOW, "Lea") == SPAM | LOW


def test_taking_the_new_field_away_again_loses_nothing(store, running):
    before = settled(store, running)
    change(store, running, fields=("category", "priority"))
    running.claim("Ana", 20)
    change(store, running, fields=("category",))
    assert (settled(store, running), running.claim("Ana", 20)) == (before, [])


def test_a_field_added_to_the_label_set_is_asked_for(store):
    help_desk(store, train=3, test=1)
    settings = Settings(overlap=1, fields=("intent", "urgency"))
    queue = Queue(store, projects.of_mail(store, "desk", settings))
    say(queue, "Ana", {"intent": "card_problem", "urgency": "Low"}, "t0")
    label_sets.edit(store, "desk", lambda old: label_edits.with_field(old, "mood", ["calm", "sad"]))
    assert store.projects.get(queue.project.id).settings.fields == ("intent", "urgency", "mood")
    assert queue.claim("Ana", 1) == ["t0"]


def test_revoking_someone_gives_back_what_they_hold(store, playthrough):
    queue = Queue(store, mail_project(store, 2, overlap=1))
    store.users.add("Ana", "annotator")
    held = queue.claim("Ana", 20)
    assert queue.claim("Bo", 20) == []
    playthrough("user", "revoke", "ana")
    assert queue.claim("Bo", 20) == held != []
