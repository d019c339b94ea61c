import json

import pytest
import sqlalchemy as sa

from envcore import ConflictError
from envcore.annotation.agreement import agreement
from envcore.annotation.projects import named
from envcore.envs.email.files.collection import import_mail
from envcore.envs.email.files.labels import import_labels
from envcore.formats.inputs.sources import Source
from envcore.store import tables
from envcore.store.annotation import label_log
from tests.support import on_both_databases

pytestmark = on_both_databases

CLEAN = (
    "email_id,annotator,category,priority\n"
    "1,Ana,spam,low\n1,Bo,spam,low\n2,Ana,sales,low\n2,Bo,billing,low\n3,Ana,sales,\n3,Bo,sales,\n"
)


@pytest.fixture(autouse=True)
def mail(store):
    import_mail(store, [Source.of_bytes("a.csv", b"id,text\n1,a\n2,b\n3,c\n")], "mine")


def imported(store, content, name="labels.csv", **options):
    return import_labels(store, [Source.of_bytes(name, content.encode())], "mine", **options)


def labelled(store):
    with label_log.reading(store.database, named(store, "mine")) as items:
        return list(items.with_labels())


def test_the_commands_import_and_measure(playthrough, tmp_path):
    (tmp_path / "labels.csv").write_text(CLEAN)
    assert "6 added" in playthrough("import", "labels", "labels.csv", "--name", "mine").stdout
    fields = json.loads(playthrough("agreement", "mine", "--json").stdout)["fields"]
    # Two of six coincidences disagree, where chance gives 22 of 30.
    assert fields["category"]["alpha"] == pytest.approx(1 - (2 / 6) / (22 / 30))
    assert fields["category"]["pairs"][0]["kappa"] == pytest.approx(0.5)
    assert (fields["priority"]["alpha"], fields["priority"]["raw_agreement"]) == (None, 1)
    text = playthrough("agreement", "mine").stdout
    assert "Only one priority was ever given" in text
    assert "No email has a department label from two annotators" in text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Round 1\n\n" + CLEAN.replace(",", ";").replace("spam", " Spam")),
        ("a.tsv", CLEAN.replace("email_id,annotator", "Email ID,Labeler").replace(",", "\t")),
        (
            "a.jsonl",
            "\n".join(
                json.dumps(dict(zip(CLEAN.split("\n")[0].split(","), line.split(","), strict=True)))
                for line in CLEAN.splitlines()[1:]
            ),
        ),
    ],
    ids=["titled", "renamed", "jsonl"],
)
def test_a_file_as_people_save_it_has_the_same_labels(store, name, content):
    imported(store, CLEAN)
    report = imported(store, content, name)
    assert (report.present, report.added, report.updated, report.skipped) == (6, 0, 0, {})


def test_a_revision_is_appended_and_the_latest_counts(store):
    imported(store, CLEAN)
    assert imported(store, "id,annotator,category\n2,Bo,sales\n", given_by="model").updated == 1
    assert labelled(store)[1].labels["Bo"].answers == {"category": "sales", "priority": "low"}
    assert agreement(named(store, "mine"), labelled(store))["category"].alpha == 1
    with store.database.reading() as connection:
        givers = connection.scalars(sa.select(tables.labels.c.given_by)).all()
    assert givers == ["person"] * 6 + ["model"]
    with pytest.raises(ConflictError, match="labels"):
        store.collections.delete("email", "mine")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("9,Cy,spam,low", "No email"),
        ("1,,spam,low", "annotator"),
        ("1,Cy,junk,low", "'junk'"),
        ("1,Cy,,", "none of"),
        ("1,spam,low", "fewer cells"),
    ],
)
def test_a_bad_row_is_named_and_loses_no_other(store, row, cause):
    report = imported(store, f"{CLEAN}{row}\n")
    assert (report.added, report.skipped_count) == (6, 1)
    assert cause in str(*report.skipped.values())


def test_a_flag_and_a_note_are_kept_and_one_label_is_not_called_agreement(store, playthrough):
    assert "no annotators' labels" in playthrough("agreement", "mine").stderr
    assert store.projects.all() == []
    rows = "id,annotator,category,Note,Ambiguous\n1,Ana,spam,unsure,TRUE\n2,Ana,spam,,no\n"
    assert (imported(store, rows).added, imported(store, rows).present) == (2, 2)
    flagged = labelled(store)[0]
    assert (flagged.state, flagged.labels["Ana"].note) == ("disputed", "unsure")
    said = playthrough("publish", "mine").stdout
    assert "one label: 1" in said
    assert "disputed: 1" in said
    assert "cannot write .xlsx" in playthrough("export", "gold", "mine", "-o", "g.xlsx").stderr
