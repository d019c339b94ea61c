"""How to read one uploaded file: its labels and split, its other columns, and its encoding."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st

from envcore.core.data import quoted
from envcore.core.errors import InvalidInputError
from envcore.core.label_set import LabelSet
from envcore.core.scenario import SPLITS, Split
from envcore.formats.mail.collection import preview_mail
from envcore.formats.mail.columns import MESSAGE_FIELDS
from envcore.formats.mail.reader import ReadOptions
from envcore.formats.mail.table_columns import TableColumns, field_for, is_named_like_labels
from envcore.formats.sources import Source
from envcore.inbox.models import LABELS
from envcore.ui.imports import ENCODINGS
from envcore.ui.markup import show, tag

_TITLES = {"email_text": "Text", "email_id": "Id"}
_SPLIT_WORDS: dict[str, Split] = {
    "test": "test", "validation": "validation", "valid": "validation", "val": "validation",
    "dev": "validation",
}  # fmt: skip


def file_choices(source: Source, key: str, label_set: LabelSet | None) -> ReadOptions:
    """Draws nothing for a file of messages, which has no columns and declares its encoding."""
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
        if label_set:
            labels = {name: matched.get(name, "") for name in label_set.names}
        else:
            has_gold = any(email.gold for email in found.emails)
            labels = {field_for(c): c for c in _label_columns(found.tables, has_gold=has_gold)}
        left, right = st.columns([3, 1])
        with right:
            split = _split(source, widgets, has_column="split" in matched)
        with left:
            labels = _labels(columns, labels, label_set, widgets)
        is_failing = not found.emails or found.report.lost_data
        with st.expander("Columns and encoding", expanded=is_failing), st.grid(5):
            picks = {}
            for field in (*MESSAGE_FIELDS, *(() if labels else LABELS)):
                usual = matched.get(field, "")
                title = _TITLES.get(field, field.capitalize())
                if (picked := _column(title, columns, usual, f"{field}-{widgets}")) != usual:
                    picks[field] = picked
            st.selectbox("Encoding", ENCODINGS, key=f"encoding-{key}")
    return ReadOptions(picks, encoding, labels, split)


def _label_columns(tables: Sequence[TableColumns], *, has_gold: bool) -> list[str]:
    """Those to pick at first. A file that has the built-in labels keeps to them."""
    if has_gold:
        return []
    foreign = [table.matched[f] for table in tables for f in LABELS if f in table.matched]
    unread = [column for table in tables for column in table.like_labels()]
    return [*foreign, *filter(is_named_like_labels, unread)]


def _labels(
    columns: Sequence[str], usual: dict[str, str], label_set: LabelSet | None, key: str
) -> dict[str, str]:
    if label_set:
        with st.grid(3):
            # As code, since a label is Markdown and a field's name may have underscores.
            return {
                name: _column(f"Column for `{name}`", columns, column, f"label-{name}-{key}")
                for name, column in usual.items()
            }
    picked = st.multiselect(
        "Columns with your own labels",
        columns,
        list(usual.values()),
        placeholder="None: use the built-in labels",
        key=f"labels-{key}",
    )
    labels: dict[str, str] = {}
    with st.grid(3):
        for number, column in enumerate(picked, start=1):
            title = "Name of that field" if len(picked) == 1 else f"Name of field {number}"
            name = st.text_input(title, field_for(column), key=f"field-{column}-{key}")
            if labels.setdefault(name, column) != column:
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
