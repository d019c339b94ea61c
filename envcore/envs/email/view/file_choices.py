"""How to read one uploaded file: its labels and split, its other columns, and its encoding."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import LabelSet
from envcore.core.scenario import SPLITS, Split
from envcore.envs.email.files.collection import preview_mail
from envcore.envs.email.files.columns import MESSAGE_FIELDS, bare
from envcore.envs.email.files.reader import ReadOptions
from envcore.envs.email.files.table_columns import field_for
from envcore.envs.email.models import LABELS
from envcore.formats.inputs.sources import Source
from envcore.ui.library.imports import ENCODINGS
from envcore.ui.shared.markup import show, tag

_TITLES = {"email_text": "Text", "email_id": "Id"}
_SPLIT_WORDS: dict[str, Split] = {
    "test": "test", "validation": "validation", "valid": "validation", "val": "validation",
    "dev": "validation",
}  # fmt: skip


def file_choices(
    source: Source, key: str, label_set: LabelSet | None, fields: dict[str, str]
) -> ReadOptions:
    """Draws nothing for a file of messages, which has no columns and declares its encoding.

    `fields` gathers the name that each label column was given, so that it is asked for once.
    """
    encoding = ENCODINGS[st.session_state.get(f"encoding-{key}", "Unicode")]
    found = preview_mail([source], ReadOptions(encoding=encoding), label_set, tables_only=True)
    if not found.tables:
        return ReadOptions()
    columns = list({column: None for table in found.tables for column in table.names})
    matched = {f: column for table in found.tables[::-1] for f, column in table.matched.items()}
    # Choices start afresh when there are other columns or fields to choose from.
    widgets = f"{key}-{encoding}-{label_set and label_set.names}"
    with st.container(border=True, gap="xsmall", key=f"file-{key}"):
        show(tag("b", source.name))
        left, right = st.columns([3, 1])
        with right:
            split = _split(source, widgets, has_column="split" in matched)
        with left:
            if label_set:
                labels = _columns_of_fields(columns, label_set, matched, widgets)
            else:
                guess = {c: None for table in found.tables for c in table.own_label_columns()}
                labels = _new_fields(columns, list(guess), fields, widgets)
        is_failing = not found.emails or found.report.lost_data
        with st.expander("Columns and encoding", expanded=is_failing), st.grid(5):
            st.selectbox("Encoding", ENCODINGS, key=f"encoding-{key}")
            picks = {}
            for field in (*MESSAGE_FIELDS, *(() if labels else LABELS)):
                usual = matched.get(field, "")
                title = _TITLES.get(field, field.capitalize())
                if (picked := _column(title, columns, usual, f"{field}-{widgets}")) != usual:
                    picks[field] = picked
    return ReadOptions(picks, encoding, labels, split)


def _columns_of_fields(
    columns: Sequence[str], label_set: LabelSet, matched: dict[str, str], key: str
) -> dict[str, str]:
    with st.grid(3):
        # As code, since a label is Markdown and a field's name may have underscores.
        return {
            name: _column(f"Column for `{name}`", columns, matched.get(name, ""), f"{name}:{key}")
            for name in label_set.names
        }


def _new_fields(
    columns: Sequence[str], guess: Sequence[str], fields: dict[str, str], key: str
) -> dict[str, str]:
    picked = st.multiselect(
        "Columns with your own labels",
        columns,
        guess,
        placeholder="None: use the built-in labels",
        key=f"labels-{key}",
    )
    if unnamed := [column for column in picked if bare(column) not in fields]:
        with st.grid(3):
            for column in unnamed:
                number = f"field {picked.index(column) + 1}" if picked[1:] else "that field"
                fields[bare(column)] = st.text_input(
                    f"Name of {number}", field_for(column), key=f"field-{column}-{key}"
                )
    labels: dict[str, str] = {}
    for column in picked:
        if labels.setdefault(name := fields[bare(column)], column) != column:
            raise InvalidInputError(f"Two columns cannot both be the field {quoted(name)}.")
    return labels


def _split(source: Source, key: str, *, has_column: bool) -> Split | None:
    words = re.findall(r"[a-z]+", PurePath(source.name).name.lower())
    named = [_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS]
    choices = [None, *SPLITS] if has_column else list(SPLITS)
    return st.selectbox(
        "Split",
        choices,
        choices.index(named[0]) if named and not has_column else 0,
        format_func=lambda split: split or "as its rows say",
        key=f"split-{key}",
    )


def _column(title: str, columns: Sequence[str], usual: str, key: str) -> str:
    choices = ["", *columns]
    return st.selectbox(
        title, choices, choices.index(usual), lambda column: column or "(none)", key=f"column-{key}"
    )
