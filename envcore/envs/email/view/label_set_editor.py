"""The Library's tab for label sets: making one, and changing it without losing a label."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from envcore.annotation import label_sets
from envcore.annotation.projects import MAIL
from envcore.core.data import content_hash
from envcore.core.labels import label_edits as edits
from envcore.core.labels.label_file import write_label_set
from envcore.core.labels.label_set import (
    MAX_DESCRIPTION_LENGTH,
    MAX_GUIDELINES_LENGTH,
    LabelField,
    LabelSet,
)
from envcore.envs.email.files.own_labels import label_set_in
from envcore.ui.library.imports import uploaded_sources
from envcore.ui.shared import address, context, words
from envcore.ui.shared.markup import notice, show, table, tag
from envcore.ui.shared.shell import once

Change = Callable[[LabelSet], LabelSet]


def label_set_editor() -> None:
    summaries = {s.name: s for s in context.service().store.collections.summaries(MAIL)}
    if not summaries:
        notice("A label set belongs to a mail collection. Import the mail first.")
        return
    left, right = st.columns([4, 3], gap="large")
    with left:
        pick_collection, pick_field = st.columns(2)
    own_first = sorted(summaries, key=lambda name: not summaries[name].label_set)
    with pick_collection:
        name = _chosen("Labels of", "labels", own_first, drops=("field", "value"))
    if (label_set := summaries[name].label_set) is None:
        with left:
            notice(
                "This collection has the built-in labels. Give it a field, or a label file, and "
                "it has its own instead."
            )
            _new_field(name, None)
        with right:
            _file(name, None)
        return
    with pick_field:
        field = label_set.field(_chosen("Field", "field", label_set.names, drops=("value",)))
    with left:
        _values(name, field)
    with right:
        _value(name, field)
        with st.expander("Add values"):
            _new_values(name, field)
        with st.expander("This field's description, weight and order"):
            _field(name, field)
        with st.expander("Add a field"):
            _new_field(name, label_set)
        with st.expander("Guidelines"):
            _guidelines(name, label_set)
        with st.expander("As a YAML file"):
            _file(name, label_set)


def _chosen(label: str, parameter: str, options: Sequence[str], drops: Sequence[str] = ()) -> str:
    """Kept in the URL. One that has gone gives way to the first."""
    asked = st.query_params.get(parameter, "")
    current = asked if asked in options else options[0]
    key = f"{parameter}={current}"
    st.selectbox(
        label,
        options,
        options.index(current),
        key=key,
        on_change=lambda: address.go({parameter: st.session_state[key], **dict.fromkeys(drops)}),
    )
    return current


def _values(name: str, field: LabelField) -> None:
    counts = label_sets.label_counts(context.service().store, name)
    rows = (
        (
            tag("a.link", value.name, href=address.changed("library", {"value": value.name})),
            (
                value.description,
                tag("div.quiet", f"Formerly {', '.join(value.formerly)}")
                if value.formerly
                else None,
            ),
            f"{counts[field.name, value.name]:,}",
        )
        for value in field.values
    )
    about = words.counted(len(field.values), "value") + ", lowest first" * field.ordered
    listed = table(("Value", "Description", "Labels"), rows, ("Labels",))
    show(tag("div.quiet", about), tag("div.scrolls.tall.dense.label-values", listed, tabindex="0"))


def _value(name: str, field: LabelField) -> None:
    asked = field.find(st.query_params.get("value", ""))
    if asked and asked.name != st.query_params["value"]:
        address.go({"value": asked.name})
    value = field.value(_chosen("Value", "value", field.names))
    key = _key(name, field.name, value)
    with st.form(f"value-{key}", border=False):
        changes = {
            "name": st.text_input("Name", value.name, help="Its labels follow a new name."),
            "description": st.text_input("Description", value.description, MAX_DESCRIPTION_LENGTH),
            "examples": _lines(st.text_area("Examples, one a line", "\n".join(value.examples), 92)),
        }
        if st.form_submit_button("Save the value", type="primary"):
            _apply(
                name, lambda old: edits.with_value_changed(old, field.name, value.name, **changes)
            )
    with st.expander("Merge or remove this value"), st.form(f"merge-{key}", border=False):
        into = st.selectbox("Merge it into", [n for n in field.names if n != value.name], None)
        st.caption(
            "A merge moves its labels, and cannot be undone. Only a value with no labels "
            "can be removed."
        )
        with once("merge"):
            merges, removes = st.form_submit_button("Merge"), st.form_submit_button("Remove")
        if merges and into is None:
            notice("Choose the value to merge it into.", tone="warn")
        elif merges:
            _apply(
                name, lambda old: edits.with_values_merged(old, field.name, value.name, into or "")
            )
        elif removes:
            _apply(name, lambda old: edits.without_value(old, field.name, value.name))


def _new_values(name: str, field: LabelField) -> None:
    with st.form(f"add-{_key(name, field.name, field.names)}", border=False):
        added = _lines(st.text_area("New values, one a line"))
        if st.form_submit_button("Add them") and added:
            _apply(name, lambda old: edits.with_values(old, field.name, added))


def _field(name: str, field: LabelField) -> None:
    with st.form(f"field-{_key(name, field)}", border=False):
        description = st.text_area("What it asks", field.description, 68, MAX_DESCRIPTION_LENGTH)
        about = "Its share of the score is its weight over the sum of all the fields' weights."
        weight = st.number_input("Weight", 0.001, 1000.0, field.weight, 1.0, "%g", help=about)
        is_ordered = st.checkbox("The values have an order", field.ordered)
        order = _lines(st.text_area("That order, lowest first", "\n".join(field.names)))

        def changed(old: LabelSet) -> LabelSet:
            new = edits.with_field_changed(old, field.name, description=description, weight=weight)
            return edits.with_order(new, field.name, order if is_ordered else ())

        with once("field"):
            saves = st.form_submit_button("Save the field")
            removes = st.form_submit_button("Remove the field", help="Only if it has no labels.")
        if saves or removes:
            _apply(name, changed if saves else partial(edits.without_field, name=field.name))


def _new_field(name: str, label_set: LabelSet | None) -> None:
    with st.form(f"new-field-{_key(name, label_set and label_set.names)}", border=False):
        field = st.text_input("The field's name", placeholder="intent")
        values = _lines(st.text_area("Its values, one a line"))
        if st.form_submit_button("Add the field"):
            _replace(name, lambda old: edits.with_field(old, field, values))


def _guidelines(name: str, label_set: LabelSet) -> None:
    with st.form(f"guidelines-{_key(name, label_set.guidelines)}", border=False):
        label = "Plain text, for annotators and agents"
        text = st.text_area(label, label_set.guidelines, 160, MAX_GUIDELINES_LENGTH)
        if st.form_submit_button("Save the guidelines"):
            _apply(name, lambda old: edits.with_guidelines(old, text))


def _file(name: str, label_set: LabelSet | None) -> None:
    if label_set:
        st.download_button(
            "Download the label set",
            partial(write_label_set, label_set),
            f"{words.file_name(name)}-labels.yaml",
            on_click="ignore",
            icon=":material/download:",
        )
    file = st.file_uploader("A label file, in YAML", key=f"label-file-{_key(name, label_set)}")
    if file and st.button("Load it", type="primary"):
        _replace(name, lambda old: edits.updated_by(old, label_set_in(*uploaded_sources([file]))))


def _apply(name: str, change: Change) -> None:
    _save(partial(label_sets.edit, context.service().store, name, change))


def _replace(name: str, change: Callable[[LabelSet | None], LabelSet]) -> None:
    _save(partial(label_sets.replace, context.service().store, name, change))


def _save(save: Callable[[], LabelSet]) -> None:
    """A refusal is shown in place, and what was typed stays."""
    with context.noticed():
        save()
        st.toast("Saved", icon=":material/check:")
        st.rerun()


def _key(*shown: object) -> str:
    """Inputs start afresh when what they are about has changed."""
    return content_hash(repr(shown))[:16]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
