"""The models that a visitor may choose."""

from contextlib import suppress

import streamlit as st

from envcore.core.errors import InvalidInputError
from envcore.core.prompting import Style
from envcore.evaluation.agents.catalogue import is_model
from envcore.evaluation.agents.llm.configuration import endpoint_names
from envcore.evaluation.agents.llm.discovery import RecentListings
from envcore.runtime.player_names import ModelName
from envcore.ui.shared import context

STYLES: dict[str, Style] = {"Tool calls": "tools", "JSON in the reply": "text"}

_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 2, 15
_listings = RecentListings()


def are_offered() -> bool:
    with suppress(InvalidInputError):
        return context.may("use_model") and bool(endpoint_names())
    return False


def offered() -> list[str]:
    return _listings.agents(_WAIT_SECONDS) if are_offered() else []


def await_listings() -> None:
    """For a page that is about choosing one. Others go on without a list that is slow to come."""
    if are_offered():
        with st.spinner("Listing the models…"):
            _listings.get(_LONGEST_WAIT_SECONDS)


def problems() -> list[str]:
    """Why some are missing from `offered`."""
    try:
        listings = _listings.get(_WAIT_SECONDS)
    except InvalidInputError as error:
        return [str(error)]
    return [
        f"The models of {one.endpoint or 'the endpoint'} cannot be listed, so type a name, as in "
        f"{ModelName(one.endpoint, 'MODEL')}. {one.problem}"
        for one in listings
        if one.problem
    ]


def agent_named(chosen: str, known: list[str]) -> str:
    """A name that was typed is a model's."""
    return chosen if chosen in known or is_model(chosen) else f"llm:{chosen.strip()}"
