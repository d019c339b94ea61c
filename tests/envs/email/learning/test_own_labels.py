import json
import os

import pytest

from envcore.annotation import projects
from envcore.annotation.queue import Queue
from envcore.core.errors import NotSetUpError
from envcore.envs.email.learning.assistance import check_labels, rank_queue
from envcore.envs.email.learning.curve import learning_curve
from envcore.envs.email.learning.embedding import FOLDER_SETTING, embedder
from envcore.envs.email.learning.examples import Example, training_set
from envcore.envs.email.learning.fitting import fit
from envcore.store.annotation.projects import Settings
from tests.support import on_both_databases
from tests.tickets import COLUMNS, as_csv, help_desk, import_csv, rows


@pytest.fixture
def real_embeddings():
    try:
        embedder()
    except NotSetUpError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def test_train_says_what_it_learned_from_and_the_policy_plays(store, playthrough):
    help_desk(store)
    import_csv(store, "text\nNobody has labelled this\n")
    playthrough("label-set", "add", "desk", "intent", "unheard_of")
    said = playthrough("train", "--collection", "desk").stderr
    for line in (
        "Learned from 90 of the 101 emails of desk, with words alone.",
        "Left out: 10 in the test split.",
        "Left out: 1 with no gold label.",
        "no example of 'unheard_of'",
    ):
        assert line in said
    # What it learned under the old name still counts.
    playthrough("label-set", "rename", "desk", "intent", "card_problem", "cards")
    play = ("eval", "--env", "email", "--collection", "desk", "--agent", "learned", "--json")
    assert json.loads(playthrough(*play, "--split", "test").stdout)["mean_score"] == 1


def test_a_small_sample_gets_no_advice(store):
    help_desk(store, train=42)
    curve = learning_curve(training_set(store, "desk"))
    assert curve.still_rising is None
    assert "42 emails are too few" in curve.verdict()


def test_flipped_labels_head_the_disputed_list(store):
    table = [list(row) for row in rows(range(225))]
    for number in (7, 100, 201):
        table[1 + number][2] = "card_problem"
    import_csv(store, as_csv(table), COLUMNS)
    first = check_labels(store, "desk", embeddings=False).found[:3]
    assert {(doubt.email_id, doubt.suggested) for doubt in first} == {
        ("t7", "refund_problem"),
        ("t100", "licence_problem"),
        ("t201", "router_problem"),
    }


@on_both_databases
def test_the_least_sure_emails_are_dealt_first_and_each_only_once(store):
    help_desk(store, train=60, test=1)
    import_csv(store, "id,text\nodd1,Good morning\nodd2,Hello there\n")
    settings = Settings(overlap=1, fields=("intent",), order="least_sure")
    queue = Queue(store, projects.of_mail(store, "desk", settings))
    held = queue.claim("Ana", 3)
    rank_queue(store, queue.project)
    dealt = queue.claim("Bo", 2)
    assert set(dealt) == {"odd1", "odd2"}
    for who in range(30):
        dealt += queue.claim(f"Annotator {who}", 20)
    assert len(held + dealt) == len({*held, *dealt}) == 63


def test_embeddings_know_words_that_the_labels_never_had(store, real_embeddings):
    topics = {
        "animal": "dog cat horse sheep cow goat pig mouse",
        "food": "bread cheese soup rice pasta pizza cake salad",
    }
    table = [(word, topic) for topic, words in topics.items() for word in words.split()]
    import_csv(store, as_csv([("text", "topic"), *table]), {"topic": "topic"})
    data = training_set(store, "desk").embedded()
    policy = fit(data)
    unseen = {"wolf": "animal", "zebra": "animal", "burrito": "food", "muffin": "food"}
    for word, topic in unseen.items():
        scores = policy.scores(Example.of({"email_text": word}).email, None, None)
        assert policy.labels(scores, data.label_set) == {"topic": topic}


def test_a_folder_without_the_model_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_SETTING, str(tmp_path))
    with pytest.raises(NotSetUpError, match=r"should hold tokenizer\.json"):
        embedder()
