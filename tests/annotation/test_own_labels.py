"""Labelling under a collection's own label set, and changing that set."""

import json
from functools import partial

import pytest

from envcore import PlaythroughError
from envcore.annotation import gold, label_sets, projects
from envcore.core.labels import label_edits as edits
from envcore.envs.email.files.labels import import_labels
from envcore.formats.gold import gold_table
from tests.support import on_both_databases
from tests.tickets import exported, help_desk, source

LABELS = """email_id,annotator,Intent,Urgency
t0,Ana,card_problem,low
t0,Bo,Card Problem,Low
t1,Ana,parcel_problem,Low
t1,Bo,invoice_problem,Low
t2,Ana,invoice_problem,Medium
t2,Bo,invoice_problem,High
"""


def settled(store, version=None):
    rows = gold_table(store, projects.named(store, "desk"), version).rows
    return {row["email_id"]: (row["intent"], row["urgency"]) for row in rows}


def test_the_commands_import_compare_settle_and_publish(store, playthrough, tmp_path):
    help_desk(store)
    (tmp_path / "labels.csv").write_text(LABELS + "t3,Ana,no_such,Low\n")
    imported = playthrough("import", "labels", "labels.csv", "--name", "desk")
    assert (imported.returncode, "'no_such'" in imported.stderr) == (1, True)
    fields = json.loads(playthrough("agreement", "desk", "--json").stdout)["fields"]
    assert {name: field["scale"] for name, field in fields.items()} == {
        "intent": "nominal",
        "urgency": "ordinal",
    }
    assert "To settle: 2." in playthrough("settle", "desk").stdout
    assert (
        "also differ on urgency"
        in playthrough("settle", "desk", "t2", "intent=card_problem").stderr
    )
    playthrough("settle", "desk", "t2", "urgency=high", "--by", "Lee")
    assert "Left out as disputed: 1." in playthrough("publish", "desk").stdout
    assert settled(store, 1) == {"t0": ("card_problem", "Low"), "t2": ("invoice_problem", "High")}


@on_both_databases
def test_a_merge_and_a_rename_lose_no_label_and_leave_a_published_version_alone(store):
    help_desk(store, train=15, test=1)
    import_labels(store, [source(LABELS)], "desk")
    gold.publish(store, projects.named(store, "desk"), "Lee")
    total, edit = (
        label_sets.label_counts(store, "desk").total(),
        partial(label_sets.edit, store, "desk"),
    )
    edit(lambda old: edits.with_values_merged(old, "intent", "parcel_problem", "invoice_problem"))
    edit(lambda old: edits.with_value_changed(old, "intent", "card_problem", name="Cards"))

    assert settled(store) == {"t0": ("Cards", "Low"), "t1": ("invoice_problem", "Low")}
    assert settled(store, 1) == {"t0": ("card_problem", "Low")}
    assert [row["intent"] for row in exported(store)[:3]] == ["Cards", *["invoice_problem"] * 2]
    assert label_sets.label_counts(store, "desk").total() == total
    again = import_labels(store, [source(LABELS)], "desk")
    assert (again.present, again.updated, again.failed) == (6, 0, False)


@on_both_databases
def test_only_what_has_no_labels_can_be_removed(store):
    help_desk(store, train=15, test=1)
    edit = partial(label_sets.edit, store, "desk")
    assert edit(lambda old: edits.without_value(old, "urgency", "High")).choices["urgency"] == (
        "Low",
        "Medium",
    )
    for removal in (
        lambda old: edits.without_value(old, "urgency", "Low"),
        lambda old: edits.without_field(old, "urgency"),
    ):
        with pytest.raises(PlaythroughError, match=r"urgency 'Low' \(15 of them\)"):
            edit(removal)
