"""A box for a number, whose limits are checked here and not by Streamlit.

Given limits, Streamlit keeps the last value that met them, and it cuts 2.5 or 1e3 down to a whole
number. A form would then send a number that is not the one on screen.
"""

import streamlit as st

from envcore.core.errors import InvalidInputError

# A browser holds no larger whole number exactly.
LARGEST = 2**53 - 1


def number_box(
    label: str, value: float | None, key: str, *, step: int = 1, width: int = 240
) -> float | None:
    start = None if value is None else float(value)
    return st.number_input(
        label, value=start, step=float(step), format="%.16g", key=key, width=width
    )


def whole_number(label: str, entered: float, low: float | None, high: float | None) -> int:
    least = -LARGEST if low is None else max(low, -LARGEST)
    most = LARGEST if high is None else min(high, LARGEST)
    if not least <= entered <= most or entered % 1:
        raise InvalidInputError(f"{label} must be a whole number{_limits(least, most)}.")
    return int(entered)


def any_number(label: str, entered: float, low: float | None, high: float | None) -> float:
    if (low is not None and entered < low) or (high is not None and entered > high):
        raise InvalidInputError(f"{label} must be a number{_limits(low, high)}.")
    return entered


def _limits(low: float | None, high: float | None) -> str:
    named = (("from", low), ("to" if low is not None else "up to", high))
    return "".join(f" {word} {limit:,.16g}" for word, limit in named if limit is not None)
