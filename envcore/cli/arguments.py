"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from envcore.core.data import Json, quoted
from envcore.core.errors import InvalidInputError

Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Files or folders.")]
CollectionName = Annotated[str, typer.Option("--name", help="The collection to make or add to.")]
Encoding = Annotated[str | None, typer.Option(help="Of text that is not Unicode, such as cp1252.")]
Task = Annotated[str | None, typer.Option(help="A task's id.")]
Split = Annotated[str | None, typer.Option(help="train (default), validation or test.")]
Collection = Annotated[str | None, typer.Option(help="An imported collection.")]
Rules = Annotated[str | None, typer.Option(help="Reward rules other than the task's.")]
Extras = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Any other reset option, such as sparse=true."),
]

_WORDS = {"true": True, "false": False}


def reset_options(extras: list[str] | None, **named: object) -> Json:
    options = {name: value for name, value in named.items() if value is not None}
    for extra in extras or ():
        name, is_pair, value = extra.partition("=")
        if not is_pair:
            raise InvalidInputError(f"--option takes NAME=VALUE, not {extra!r}.")
        options[name] = _WORDS.get(value.lower(), value)
    return options


def pairs(given: list[str] | None, what: str, form: str) -> dict[str, str]:
    """Repeated arguments of the form A=B."""
    found: dict[str, str] = {}
    for pair in given or ():
        name, is_pair, value = pair.partition("=")
        if not is_pair:
            raise InvalidInputError(f"{what} takes {form}, not {quoted(pair)}.")
        if found.setdefault(name.strip(), value) != value:
            raise InvalidInputError(f"{what} gives {quoted(name)} twice.")
    return found
