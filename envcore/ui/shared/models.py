"""The models that a visitor may choose."""

from contextlib import suppress

from envcore.core.errors import InvalidInputError
from envcore.evaluation.agents.catalogue import is_model
from envcore.evaluation.agents.llm.configuration import endpoint_names
from envcore.evaluation.agents.llm.discovery import RecentListings
from envcore.runtime.player_names import ModelName
from envcore.ui.shared import context

_WAIT_SECONDS = 1.5
_listings = RecentListings()


def are_offered() -> bool:
    with suppress(InvalidInputError):
        return context.may("use_model") and bool(endpoint_names())
    return False


def offered() -> list[str]:
    return _listings.agents(_WAIT_SECONDS) if are_offered() else []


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
