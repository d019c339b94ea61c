"""Inputs that take whatever is typed, and note why their form cannot be sent with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime

import streamlit as st

from envcore.core.errors import InvalidInputError
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.world.times import FIRST_DAY, LAST_DAY
from envcore.ui.views.numbers import number_box, whole_number

Limits = tuple[int | None, int | None]


class Inputs:
    """Of one drawing of a form. After a problem an input gives its starting value, so that the
    rest of the form is still drawn and keeps what it holds."""

    def __init__(self) -> None:
        self.problems: list[str] = []

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        except (InvalidInputError, ToolError) as error:
            self.problems.append(str(error))

    def whole(
        self,
        label: str,
        value: int,
        limits: Limits,
        key: str,
        *,
        step: int = 1,
        width: int = 130,
    ) -> int:
        entered = self.optional_whole(label, value, limits, key, step=step, width=width)
        return value if entered is None else entered

    def optional_whole(
        self,
        label: str,
        value: int | None,
        limits: Limits,
        key: str,
        *,
        step: int = 1,
        width: int = 240,
    ) -> int | None:
        entered = number_box(label, value, key, step=step, width=width)
        # An imported event may lie outside the limits, and can still be saved as it is.
        if entered is not None and entered != value:
            with self.checking():
                return whole_number(label, entered, *limits)
        return value

    def day(self, label: str, value: date, key: str, first: date = FIRST_DAY) -> date:
        # As with numbers, Streamlit would keep the last date that met its limits.
        entered = st.date_input(label, value, date.min, date.max, key=key, width=125)
        return entered if entered == value or self._fits(label, entered, first) else value

    def moment(self, label: str, value: datetime | None, key: str) -> datetime | None:
        entered = st.datetime_input(label, value, date.min, date.max, key=key)
        is_fit = not entered or entered == value or self._fits(label, entered.date(), FIRST_DAY)
        return entered if is_fit else value

    def _fits(self, label: str, day: date, first: date) -> bool:
        if not (fits := first <= day <= LAST_DAY):
            self.problems.append(f"{label} must be from {first} to {LAST_DAY}.")
        return fits


@contextmanager
def keeping_edits(field: str, prefix: str) -> Iterator[None]:
    """Around the inputs whose keys begin with `prefix`. When a field gets new inputs, they take
    what was edited in the old ones."""
    state = st.session_state
    memory = state.setdefault(f"edits of {field}", {"prefix": prefix, "began": {}, "edits": {}})
    if memory["prefix"] != prefix:
        state.update({prefix + part: value for part, value in memory["edits"].items()})
        memory |= {"prefix": prefix, "began": {}}
    yield
    for name in (str(name) for name in state if str(name).startswith(prefix)):
        part = name.removeprefix(prefix)
        is_edited = memory["began"].setdefault(part, state[name]) != state[name]
        if is_edited or part in memory["edits"]:
            memory["edits"][part] = state[name]


def choice_or_other(
    label: str, options: Mapping[str, str], value: str | None, other: tuple[str, str], key: str
) -> str | None:
    """`other` names a last option, and the box that it opens for a value that is not listed.

    Streamlit's own way to add an option takes a half-typed search for the value.
    """
    choices = {**options, "": other[0]}
    index = None if value is None else list(choices).index(value)
    chosen = st.selectbox(label, choices, index, choices.__getitem__, key=key)
    return st.text_input(other[1], key=f"{key}other").strip() if chosen == "" else chosen
