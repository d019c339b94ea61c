import json
import pickle
import random

import pytest

from envcore import InvalidInputError
from envcore.annotation import gold
from envcore.annotation.queue import Queue
from envcore.core.contract.files import Item
from envcore.envs.email.audit import audit_fields, duplicates_across_splits
from envcore.envs.email.learning.curve import learning_curve
from envcore.envs.email.learning.examples import training_set
from envcore.envs.email.learning.fitting import fit
from envcore.envs.email.learning.policies import policy_in
from tests.annotation.mail import label_all, mail_project

TOPICS = {"billing": "invoice refund", "spam": "winner prize", "support": "broken printer"}


def collection(store, size, words_tell=True, split="train"):
    chance, items = random.Random(split), []
    for number in range(size):
        category = chance.choice(list(TOPICS))
        noise = " ".join("".join(chance.choices("abcdefg", k=5)) for _ in range(8))
        text = f"{TOPICS[category] * words_tell} {noise}"
        content = {"email_id": f"{split}{number}", "subject": "", "sender": "", "email_text": text}
        items.append(Item(content["email_id"], split, content, {"category": category}))
    store.collections.merge("email", "mine", items)


def test_train_saves_plain_json_that_plays_and_the_audit_scores_it(store, playthrough, tmp_path):
    collection(store, 40)
    collection(store, 10, split="test")
    play = ("eval", "--env", "email", "--collection", "mine", "--split", "test", "--json")
    assert "playthrough train" in playthrough(*play, "--agent", "learned").stderr
    trained = json.loads(
        playthrough("train", "--collection", "mine", "-o", "p.json", "--json").stdout
    )
    assert (trained["examples"], len(trained["curve"])) == (40, 4)
    assert json.loads(playthrough(*play, "--agent", "learned:p.json").stdout)["success_rate"] == 1
    audit = json.loads(
        playthrough("audit", "--collection", "mine", "--episodes", "5", "--json").stdout
    )
    scores = audit["tasks"]["1"]
    assert scores["learned"] == scores["oracle"] > scores["best_constant"] > 0
    assert (list(audit["tasks"]), audit["tasks"]["3"]["oracle"]) == (["1", "2", "3"], None)
    assert sum(audit["mail"]["mine"]["fields"]["category"]["balance"].values()) == 50


def test_a_file_that_is_not_a_policy_is_refused_and_never_run(store, tmp_path):
    collection(store, 12)
    broken = fit(training_set(store, "mine")).model_dump() | {"vocabulary": ["short"]}
    for content, cause in (
        (pickle.dumps(print), "JSON"),
        (json.dumps(broken).encode(), "do not fit"),
    ):
        (tmp_path / "p").write_bytes(content)
        with pytest.raises(InvalidInputError, match=cause):
            policy_in(tmp_path / "p")


def test_the_curve_does_not_rise_on_noise(store):
    collection(store, 120, words_tell=False)
    curve = learning_curve(training_set(store, "mine"))
    assert not curve.still_rising
    assert curve.points[-1].accuracy < 0.5


def test_labels_count_once_they_are_published(store):
    queue = Queue(store, mail_project(store, 12, overlap=1))
    label_all(queue, "Ana")
    with pytest.raises(InvalidInputError, match="once they are published"):
        training_set(store, "mine")
    gold.publish(store, queue.project, "Lee")
    assert fit(training_set(store, "mine")).trained_on == "mine, gold version 1"


def test_the_audit_finds_planted_shortcuts_and_a_copy_in_another_split():
    chance = random.Random(0)

    def email(number):
        is_high = chance.random() < 0.5
        words = [f"w{chance.randrange(9999)}" for _ in range(80 if is_high else 15)]
        category = chance.choice(list(TOPICS))
        return {
            "email_id": number,
            "split": "train" if number < 60 else "test",
            "sender": f"{number}@{category}.example",
            "email_text": " ".join(words),
            "category": category,
            "priority": "high" if is_high else "low",
        }

    emails = list(map(email, range(300)))
    emails[70]["email_text"] = emails[3]["email_text"].upper() + " thanks"
    emails[5]["email_text"] = emails[4]["email_text"]
    found = audit_fields(emails)
    assert (found["category"].shortcuts, found["priority"].shortcuts) == (["domain"], ["length"])
    assert [pair.email_ids for pair in duplicates_across_splits(emails)] == [(3, 70)]
