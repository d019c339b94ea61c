"""`playthrough models`."""

from typing import Annotated

import typer

from envcore.cli.arguments import ModelOptions, PromptStyle, model_options
from envcore.cli.output import JsonFlag, print_json, say


def models(
    test: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Send this model one small request.")
    ] = None,
    style: PromptStyle = None,
    model_option: ModelOptions = None,
    as_json: JsonFlag = False,
) -> None:
    """List the models of each endpoint, as names for --agent."""
    from envcore.evaluation.agents.catalogue import is_model
    from envcore.evaluation.agents.llm.configuration import endpoint_named, endpoint_names
    from envcore.evaluation.agents.llm.discovery import listing_of, try_connection
    from envcore.evaluation.agents.llm.settings import settings_for

    if test:
        agent = test if is_model(test) else f"llm:{test}"
        settings = settings_for(agent, style=style, options=model_options(model_option))
        result = try_connection(agent, settings)
        return print_json({"result": result}) if as_json else say(result)
    # With none set, asking for the usual one says how to set it.
    listings = [listing_of(name) for name in endpoint_names() or [endpoint_named("").name]]
    if as_json:
        print_json({"endpoints": [vars(listing) for listing in listings]})
    for listing in listings:
        for agent in () if as_json else listing.agents:
            say(agent)
        if not listing.agents:
            why = listing.problem or "It lists none, but one can still be named."
            say(f"{listing.endpoint or listing.address}: {why}", err=True)
    if any(listing.problem for listing in listings):
        raise typer.Exit(1)
    return None
