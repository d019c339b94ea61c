import pytest

from envcore import InvalidInputError
from envcore.core.labels import label_edits as edits
from envcore.core.labels.label_file import read_label_set, write_label_set
from tests.tickets import LABEL_FILE

DESK = read_label_set(LABEL_FILE)


@pytest.mark.parametrize(
    "text",
    [
        "fields: {ok: [No, 007, 1.10]}",
        "Fields:\n  ok:\n    Values:\n      No:\n      007:\n      1.10:",
        "fields:\n- name: ok\n  values: [{name: No}, {name: 007}, ' 1.10 ']",
        "\ufefffields:\r\n- ok: [No, '007', 1.10]\r\n".encode(),
        "fields: {ok: [No, 007, 1.10]}".encode("utf-16"),
    ],
)
def test_each_way_to_write_a_file_keeps_values_as_typed(text):
    assert read_label_set(text).choices == {"ok": ("No", "007", "1.10")}


def test_a_file_is_written_as_it_is_read():
    renamed = edits.with_value_changed(DESK, "urgency", "low", name="Später: no")
    assert read_label_set(write_label_set(renamed)) == renamed
    assert DESK.shares == {"intent": 0.75, "urgency": 0.25}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("intent: [a, b]", "under `fields:`"),
        ("fields:\n  a: [b\n  c: d", "Line 3"),
        ("fields: {a: [b], a: [c]}", "'a' is given twice"),
        ("fields: {a: [Refund, ' refund']}", "'refund' is already the name"),
        ("fields: {a: {values: [b], wieght: 2}}", "wieght"),
        ("fields: {a: {values: [b], weight: -1}}", "weight"),
        ("fields: {a: {values: [b], weight: .nan}}", "weight"),
        ("fields: {a: {weight: 2}}", "0 values"),
        ("fields: {subject: [b]}", "ticket_subject"),
        ("fields: {a: &x [b], c: *x}", "reference"),
        (f"fields: {{a: {list(range(1001))}}}", "1,001 values"),
        ("fields:\n" + "".join(f"  f{n}: [a]\n" for n in range(13)), "1 to 12 fields"),
        ("fields: " + "[" * 2000, "nested too deeply"),
        ("fields: {a: [é]}".encode("cp1252"), "UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_refused_by_its_cause(text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_label_set(text)


def test_an_answer_is_forgiven_its_spelling_and_a_wrong_one_gets_the_nearest():
    intent = DESK.field("Intent")
    assert {intent.value(typed).name for typed in (" CARD problem", "card-problem")} == {
        "card_problem"
    }
    with pytest.raises(InvalidInputError, match=r"15 values.*The nearest: parcel_problem"):
        intent.value("parsel_problem")


def test_every_earlier_name_leads_to_todays_value():
    renamed = edits.with_value_changed(DESK, "urgency", "Medium", name="Normal")
    merged = edits.with_values_merged(renamed, "urgency", "Normal", "High")
    assert merged.choices["urgency"] == ("Low", "High")
    for name in ("Medium", "Normal", "High"):
        assert merged.current({"urgency": name, "note": "Low"}) == {
            "urgency": "High",
            "note": "Low",
        }
    with pytest.raises(InvalidInputError, match="earlier name"):
        edits.with_values(merged, "urgency", ["medium"])


def test_a_later_file_may_rename_and_add_but_not_drop():
    first = read_label_set("fields: {a: {weight: 2, values: {x: Kept, y: ''}}}")
    later = read_label_set("fields: {a: [x, {name: z, formerly: y}], b: [w]}")
    updated = edits.updated_by(first, later)
    assert updated.choices == {"a": ("x", "z"), "b": ("w",)}
    assert (updated.fields[0].weight, updated.fields[0].values[0].description) == (2, "Kept")
    for text, lost in (("fields: {a: [x]}", "'y'"), ("fields: {b: [x]}", "field 'a'")):
        with pytest.raises(InvalidInputError, match=lost):
            edits.updated_by(first, read_label_set(text))
