import csv
import json

import pandas as pd
import pytest

from envcore import ConflictError, InvalidInputError, registry
from envcore.annotation import gold
from envcore.annotation.queue import Queue
from envcore.formats.table_files import Table
from envcore.runtime.grader import grade
from envcore.store.annotation.items import Entry
from tests.annotation.mail import label, label_all, mail_project
from tests.support import ANSWER, on_both_databases, take_steps

pytestmark = on_both_databases

SALES = ANSWER | {"category": "sales"}


def played(service, action=ANSWER):
    episode = service.start("email", {"collection": "mine", "task_id": 1, "seed": 1}, "python")
    while episode.is_open:
        episode = service.step(episode.id, action)
    return episode


def test_new_episodes_take_the_published_gold_and_old_ones_can_be_regraded(service, store, queue):
    for who in ("Ana", "Bo"):
        label_all(queue, who)
    ungraded = played(service)
    gold.publish(store, queue.project, "Lee")
    first = played(service)
    assert (ungraded.result.score, first.result.success) == (None, True)
    with pytest.raises(ConflictError, match="Nothing has changed"):
        gold.publish(store, queue.project, "Lee")

    second_email = first.observation_after(1)["current_email"]["email_id"]
    queue.record([(second_email, Entry("decision", "Lee", SALES))])
    assert played(service).result.success
    assert gold.publish(store, queue.project, "Lee").changed == 1
    second = played(service)
    assert (second.scenario.gold_version, second.result.success) == (2, False)

    regraded = gold.regrade(first, gold.newer_gold(store, first))
    assert (regraded.changed_steps, regraded.after.result) == ([1], second.result)
    assert store.episodes.get(first.id) == first
    assert service.verify(first.id).outcome == "verified"
    assert gold.newer_gold(store, second) is None
    assert all(item.answers == ANSWER for item in gold.published(store, queue.project, 1))


def test_mail_that_is_out_for_labelling_shows_no_gold_in_play_or_the_grader(service, store):
    queue = Queue(store, mail_project(store, 3, gold=SALES | {"rationale": "A secret."}))
    episode = played(service)
    assert episode.result.score is None
    assert "secret" not in episode.model_dump_json()
    request = {"collection": "mine", "email_id": "m0", "task_id": 1, "action": SALES}
    with pytest.raises(InvalidInputError, match="out for labelling"):
        grade(registry.environment("email"), request, store)

    queue.change_settings(queue.project.settings.model_copy(update={"is_open": False}))
    oracles = service.start("email", {"collection": "mine"}, "agent")
    assert take_steps(service, oracles.id, "oracle", 0).result.success


def test_each_format_has_the_settled_labels_with_their_provenance(queue, playthrough, tmp_path):
    label_all(queue, "Ana")
    label(queue, "Bo", "m0")
    label(queue, "Bo", "m1", category="sales")
    label(queue, "Bo", "m2", category="spam")
    queue.record([("m1", Entry("decision", "=Lee", SALES, note="@sum it up"))])
    assert "version 1: 2 items" in playthrough("publish", "mine").stdout

    rows = list(map(json.loads, playthrough("export", "gold", "mine").stdout.splitlines()))
    assert [(r["email_id"], r["category"], r["settled_by"], r["gold_version"]) for r in rows] == [
        ("m0", "support", "agreement", 1),
        ("m1", "sales", "decision", 1),
    ]
    assert [(label["annotator"], label["given_by"]) for label in rows[1]["labels"]] == [
        ("Ana", "person"),
        ("Bo", "person"),
    ]
    playthrough("export", "gold", "mine", "-o", "gold.parquet")
    assert pd.read_parquet(tmp_path / "gold.parquet")["decided_by"][1] == "=Lee"
    as_csv = playthrough("export", "gold", "mine", "--format", "csv").stdout
    row = list(csv.DictReader(as_csv.splitlines()))[1]
    assert (row["decided_by"], row["decision_note"]) == ("'=Lee", "'@sum it up")


def test_formulas_stay_text_numbers_stay_numbers_and_half_an_emoji_blocks_nothing():
    table = Table(["cell"], [{"cell": c} for c in ("=1", "+1", "-1", "@a", "\t=1", -1, "\ud83d")])
    lines = table.as_file("csv").decode("utf-8-sig").splitlines()
    assert lines[1:] == ["'=1", "'+1", "'-1", "'@a", "'\t=1", "-1", "\ufffd"]
    broken = Table(["cell"], [{"cell": {"text": "\ud83d"}}])
    assert json.loads(broken.as_file("jsonl")) == {"cell": {"text": "\ufffd"}}
    assert broken.as_file("parquet").startswith(b"PAR1")
