"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from envcore import registry
from envcore.cli.output import say
from envcore.core.data import Json, parse_json, plain, quoted
from envcore.core.errors import InvalidInputError
from envcore.core.prompting import MAX_PROMPT_LENGTH

Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Files or folders.")]
CollectionName = Annotated[str, typer.Option("--name", help="The collection to make or add to.")]
Encoding = Annotated[str | None, typer.Option(help="Of text that is not Unicode, such as cp1252.")]
Task = Annotated[str | None, typer.Option(help="A task's id.")]
Split = Annotated[str | None, typer.Option(help="train (default), validation or test.")]
Collection = Annotated[str | None, typer.Option(help="An imported collection.")]
Rules = Annotated[str | None, typer.Option(help="Reward rules other than the task's.")]
Extras = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=VALUE",
        help="Any other reset option: text, a number, true, false, or a JSON list or object.",
    ),
]
PromptStyle = Annotated[
    Literal["tools", "text"] | None,
    typer.Option(
        case_sensitive=False,
        help="tools: actions are tool calls. text: they are JSON in the reply.",
    ),
]
Compact = Annotated[
    bool, typer.Option("--compact", help="A short prompt, for small and fine-tuned models.")
]
SystemPrompt = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Another system prompt. {instructions} in it stands for the task's."
    ),
]
ModelOptions = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="A field for each request, such as max_tokens=500."),
]

_WORDS = {"true": True, "false": False}


def reset_options(env: str, extras: list[str] | None, **named: object) -> Json:
    declared = registry.environment(env).options.model_fields
    options = {name: value for name, value in named.items() if value is not None}
    for extra in extras or ():
        name, is_pair, value = extra.partition("=")
        if not is_pair:
            raise InvalidInputError(f"--option takes NAME=VALUE, not {extra!r}.")
        options[name] = _typed(name, value, is_declared=name in declared)
    return options


def model_options(given: list[str] | None) -> Json:
    typed = pairs(given, "--model-option", "NAME=VALUE")
    return {name: _typed(name, text, is_declared=False) for name, text in typed.items()}


def prompt_in(path: Path | None) -> str | None:
    if path is None:
        return None
    try:
        prompt = path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8 text. Save it as that.") from None
    if not 0 < len(prompt) <= MAX_PROMPT_LENGTH:
        raise InvalidInputError(f"{path} should hold 1 to {MAX_PROMPT_LENGTH:,} characters.")
    return prompt


def _typed(name: str, text: str, *, is_declared: bool) -> object:
    """A declared option makes its own numbers, so that player=007 stays a name."""
    is_nested = text.lstrip().startswith(("[", "{"))
    if text.lower() in _WORDS or (is_declared and not is_nested):
        return _WORDS.get(text.lower(), text)
    try:
        return plain(parse_json(text))
    except InvalidInputError:
        if is_nested:
            say(f"The option {name} is not valid JSON, so it is taken as text.", err=True)
        return text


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
