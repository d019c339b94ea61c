import csv
import json

import pytest

from envcore import PlaythroughError
from envcore.envs.email.files.collection import export_mail, import_mail, preview_mail
from envcore.envs.email.files.reader import ReadOptions
from envcore.formats.inputs.sources import sources_at
from tests.support import SAMPLES, needs_samples, on_both_databases
from tests.tickets import LABEL_FILE, exported, help_desk, import_csv, source

KIND = {"kind": "Ticket Type"}


def label_set(store, name="desk"):
    return store.collections.get("email", name).label_set


@on_both_databases
def test_spellings_are_one_label_and_a_later_import_adds_values(store):
    table = "text,Ticket Type\na,Refund request\nb, refund  REQUEST\nc,Refund request\nd,\n"
    report = import_csv(store, table, KIND)
    assert list(report.warnings) == ["Its kind is blank, so it has no such label yet."]
    later = import_csv(store, "text;ticket type\ne;refund_request\nf;Outage\n", split="test")
    assert list(later.warnings) == ["kind has new values: 'Outage'."]
    assert [(row.get("kind"), row["split"]) for row in exported(store)] == [
        *[("Refund request", "train")] * 3,
        (None, "train"),
        ("Refund request", "test"),
        ("Outage", "test"),
    ]


def test_a_repeated_text_keeps_each_label_and_importing_again_adds_nothing(store):
    table = "text,Ticket Type\nsame,a\nsame,b\n"
    first, again = import_csv(store, table, KIND), import_csv(store, table, KIND)
    tested = import_csv(store, table, KIND, split="test")
    assert (first.added, again.added, again.present, tested.added) == (2, 0, 2, 2)
    assert "Another split has the same text" in next(iter(tested.warnings))


@pytest.mark.parametrize(
    ("table", "labels", "label_file", "cause"),
    [
        ("text,Type\nnew,a", {"intent": "Typo"}, None, "no column 'Typo', only: text, Type"),
        ("text,Type\nnew,a", {"intnet": "Type"}, None, "reads the column 'Type' as intent"),
        ("text,urgency\nnew,Dire", None, None, "urgency is ordered, and has no place for 'Dire'"),
        ("text,Type\nnew,a", None, LABEL_FILE, "does not have 'a' .first in tickets.csv, line 2"),
        ("text\nnew", None, "fields: [", "labels.yaml: It is not valid YAML"),
        ("text\nnew", None, "fields: [Note: see: this]", "in quotes"),
        ("text\nnew", None, "fields: {intent: [a]}", "has the field 'urgency'"),
        ("text,x\nnew,", {"team": "x"}, None, "'x' gives team no values"),
        (f"text,Type\nnew,{'a' * 121}", None, None, "1 to 120 characters"),
        ("text,x\n" + "".join(f"{n},{n}\n" for n in range(1001)), {"x": "x"}, None, "1,000 values"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_refused_import_names_its_cause_and_changes_nothing(
    store, table, labels, label_file, cause
):
    help_desk(store, train=15, test=1)
    before = label_set(store), exported(store)
    with pytest.raises(PlaythroughError, match=cause):
        import_csv(store, table, labels, label_file=label_file)
    assert (label_set(store), exported(store)) == before


def test_a_refused_first_import_leaves_no_collection_and_built_in_gold_is_never_displaced(store):
    with pytest.raises(PlaythroughError, match="no column 'Ticket Type'"):
        import_csv(store, "text\na", KIND)
    assert store.collections.summaries("email") == []
    import_csv(store, "text,category\na,spam")
    with pytest.raises(PlaythroughError, match="built-in labels: use another collection"):
        import_csv(store, "text,Ticket Type\nb,x", KIND)
    assert (label_set(store), len(exported(store))) == (None, 1)


def test_no_column_is_left_out_in_silence(store):
    table = "text,Ticket Type,category,Opened\na,Refund,card_arrival,2026-01-02"
    said = " ".join(import_csv(store, table).warnings)
    for part in ("--label 'ticket_type=Ticket Type'", "--label category=category", "'Opened'"):
        assert part in said


@pytest.mark.parametrize(
    ("table", "guess"),
    [
        ("text,category,Ticket Type\na,Spam,x", []),
        ("Notes,category\na,spam", []),
        ("text,priority\na,high", []),
        ("text,category,priority\na,card_arrival,high", ["category", "priority"]),
        ("text,Ticket Type,priority,Agent\na,Refund,high,Jo", ["priority", "Ticket Type"]),
    ],
)
def test_the_columns_that_are_offered_as_a_teams_labels(table, guess):
    (columns,) = preview_mail([source(table)], ReadOptions()).tables
    assert columns.own_label_columns() == guess


def test_an_export_and_its_label_file_import_as_the_same_collection(store, playthrough, tmp_path):
    help_desk(store)
    playthrough("export", "mail", "desk", "-o", "desk.jsonl")
    playthrough("label-set", "show", "desk", "-o", "desk.yaml")
    playthrough("import", "mail", "desk.jsonl", "--name", "copy", "--labels", "desk.yaml")
    assert (label_set(store, "copy"), exported(store, "copy")) == (
        label_set(store),
        exported(store),
    )


@needs_samples
def test_a_help_desks_export_keeps_its_labels(store, playthrough):
    path = SAMPLES / "reported" / "helpdesk.csv"
    unasked = playthrough("import", "mail", path, "--name", "plain").stderr
    assert "'Ticket Type' looks like labels" in unasked
    assert "'Ticket Priority' looks like labels" in unasked
    picks = ("--label", "type=Ticket Type", "--label", "priority=ticket priority")
    assert playthrough("import", "mail", path, "--name", "desk", *picks).returncode == 0
    assert [(row["type"], row["priority"]) for row in exported(store)] == [
        ("Refund request", "Critical"),
        ("Technical issue", "Low"),
    ]


@needs_samples
def test_every_label_of_banking77s_test_file_survives(store):
    path = SAMPLES / "tickets" / "banking77_test.csv"
    options = ReadOptions(labels={"intent": "category"}, split="test")
    import_mail(store, sources_at([path]), "bank", options)
    with path.open(encoding="utf-8", newline="") as file:
        given = [(row["text"].strip(), row["category"]) for row in csv.DictReader(file)]
    kept = map(json.loads, export_mail(store, "bank"))
    assert [(row["email_text"], row["intent"]) for row in kept] == given
