"""The flags that become reset options."""

from typing import Annotated

import typer

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError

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
