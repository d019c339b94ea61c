"""Controls whose state is the URL alone, so that links, Back and a refresh all set them."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

import streamlit as st

from envcore.ui.shared.markup import show, tag

Changes = Mapping[str, str | int | None]


def changed(page: str, changes: Changes) -> str:
    """This page's address with some parameters set, or removed with None."""
    query = {**st.query_params.to_dict(), **changes}
    return f"{page}?{urlencode({name: v for name, v in query.items() if v is not None})}"


def go(changes: Changes) -> None:
    for name, value in changes.items():
        if value in (None, ""):
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = str(value)


def position(name: str) -> int:
    """Such as a step's. The first stands in for one that is missing or is no number."""
    in_url = re.fullmatch(r"[0-9]{1,9}", st.query_params.get(name, ""))
    return int(in_url[0]) if in_url else 1


def choice(
    label: str,
    name: str,
    options: Mapping[str, str],
    *,
    drops: Sequence[str] = (),
    is_filter: bool = False,
    default: str | None = None,
) -> str | None:
    """`options` gives each value's words. Choosing removes the parameters in `drops`.

    A `default` stands in for a value that is missing or not on offer.
    """
    current = st.query_params.get(name)
    if default and current not in options:
        current = default
    options = {"": "Any", **options} if is_filter and current else dict(options)
    if current:
        options.setdefault(current, current)
    # The browser sends back the option's words, and a run's words change as it is played.
    key = f"{name}={current} {options.get(current or '')}"

    def choose() -> None:
        if (chosen := st.session_state[key]) is None or chosen in options:
            go({name: chosen, **dict.fromkeys(drops)})

    st.selectbox(
        label,
        options,
        list(options).index(current) if current else None,
        format_func=options.__getitem__,
        key=key,
        on_change=choose,
        placeholder=label if is_filter else None,
        label_visibility="collapsed" if is_filter else "visible",
    )
    return current or None


def tabs(page: str, name: str, titles: Mapping[str, str], changes: Changes | None = None) -> str:
    """Links that look like tabs. Returns the value of the one that is open."""
    current = st.query_params.get(name, "")
    current = current if current in titles else next(iter(titles))
    links = (
        tag(
            "a.link.tab",
            title,
            href=changed(page, {**(changes or {}), name: value}),
            **{"aria-current": "page" if value == current else "false"},
        )
        for value, title in titles.items()
    )
    show(tag("nav.tabs", links, **{"aria-label": name}))
    return current
