"""The endpoints and prices that the operator has set: by variables, and in a models file."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from envcore.core.data import Frozen, Json, object_or_empty, parse_json, plain, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.prompting import Style
from envcore.core.scenario import Normalised
from envcore.core.yaml_text import Document
from envcore.runtime.hosts import THIS_MACHINE
from envcore.runtime.player_names import ModelName, model_in

Api = Literal["auto", "chat", "responses"]
MODELS_FILE, OPTIONS = "PLAYTHROUGH_MODELS", "PLAYTHROUGH_LLM_OPTIONS"

_OPENAI = "https://api.openai.com/v1"
_KEYS = ("OPENAI_API_KEY", "HF_TOKEN", "API_KEY")
_HUGGING_FACE = re.compile(r"(.+\.)?(huggingface\.(co|cloud)|hf\.co)")
# Anything shorter is a placeholder for a server that wants no key, and may be an ordinary word.
_SHORTEST_SECRET = 8


def _web_address(url: str) -> str:
    """The message does not repeat it: it may hold a password."""
    with suppress(ValueError):
        parts = urlsplit(url := url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return re.sub(r"(/chat/completions|/responses)?/*$", "", url, count=1)
    raise InvalidInputError("It should be a web address, such as http://127.0.0.1:8000/v1.")


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise InvalidInputError("Name the variable that holds the key, such as GROQ_API_KEY.")
    return name


def _endpoint_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,40}", name):
        raise InvalidInputError("A name has up to 40 letters, digits, dots and dashes.")
    return name.lower()


class EndpointEntry(Frozen):
    url: Annotated[str, AfterValidator(_web_address)]
    key_variable: Annotated[str, AfterValidator(_variable_name)] | None = None
    api: Annotated[Api, Normalised] = "auto"
    style: Annotated[Style, Normalised] = "tools"
    compact: bool = False
    options: Json | None = None


class Price(Frozen):
    """In dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)


class ModelsFile(Frozen):
    endpoints: dict[Annotated[str, AfterValidator(_endpoint_name)], EndpointEntry] = Field(
        default_factory=dict
    )
    prices: dict[str, Price] = Field(default_factory=dict)

    def price_of(self, player: str) -> Price | None:
        """A price for the agent's whole name comes before one for its model at any endpoint."""
        named = model_in(player)
        return self.prices.get(player) or self.prices.get(named.model if named else player)


@dataclass(frozen=True)
class Endpoint:
    name: str
    entry: EndpointEntry
    key: str = field(repr=False)
    advice_on_key: str
    """For when it answers that it does not know the caller."""

    @property
    def address(self) -> str:
        """As it may be stored and shown: without a password or a query."""
        parts = urlsplit(self.entry.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def options(self) -> Json | None:
        """For every request to it. None where the operator has said nothing."""
        everywhere, own = _common_options(), self.entry.options
        return None if everywhere is None and own is None else {**(everywhere or {}), **(own or {})}

    def secrets(self) -> list[str]:
        parts = urlsplit(self.entry.url)
        in_query = (pair.partition("=")[2] for pair in parts.query.split("&") if "key" in pair)
        found = (self.key, parts.password or "", *in_query, *map(_variable, _KEYS))
        return [secret for secret in found if len(secret) >= _SHORTEST_SECRET]


def models_file() -> ModelsFile:
    if not (path := _variable(MODELS_FILE)):
        return ModelsFile()
    try:
        written = Document(Path(path).expanduser().read_bytes(), typed=True).value
        given = {key: part for key, part in object_or_empty(written).items() if part}
        return validated(ModelsFile, plain(given if isinstance(written, dict) else written or {}))
    except (OSError, InvalidInputError) as error:
        why = f"{error.strerror}." if isinstance(error, OSError) else error
        raise InvalidInputError(
            f"The file that {MODELS_FILE} names cannot be used. {why}"
        ) from None


def endpoint_names() -> list[str]:
    """The one that variables set has an empty name, and comes first."""
    return [*[""] * _has_default(), *models_file().endpoints]


def endpoint_named(name: str) -> Endpoint:
    """Each key goes only to the address that it is paired with."""
    if not name and _has_default():
        return _default_endpoint()
    entries = models_file().endpoints
    if not (name or entries):
        raise InvalidInputError(
            "No model endpoint is set. Set OPENAI_BASE_URL and OPENAI_API_KEY, or API_BASE_URL "
            f"and API_KEY, or name some in the file that {MODELS_FILE} points to."
        )
    if (entry := entries.get(name)) is None:
        lacking = f"There is no endpoint {quoted(name)}." if name else "Name an endpoint."
        choices = " or ".join(f"llm@{known}:MODEL" for known in entries)
        advice = f"Use {choices}." if entries else f"{MODELS_FILE} names none."
        raise InvalidInputError(f"{lacking} {advice}")
    variable = entry.key_variable
    if variable and not _variable(variable):
        raise InvalidInputError(f"Set {variable} to the key of the endpoint {name}.")
    advice = f"Check {variable}." if variable else "Give this endpoint a key_variable."
    return Endpoint(name, entry, _variable(variable or ""), advice)


def configured_model() -> ModelName | None:
    return ModelName("", model) if (model := _variable("MODEL_NAME")) else None


def model_named(agent: str) -> ModelName:
    """`llm` alone is the configured model."""
    named = model_in(agent)
    if found := named if named and (named.model or named.endpoint) else configured_model():
        if found.model:
            return found
        raise InvalidInputError(f"Name a model, as in {found}MODEL.")
    raise InvalidInputError("Name a model, as in llm:MODEL, or set MODEL_NAME.")


def number_in(name: str, default: float) -> float:
    text = _variable(name)
    if text and not re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        raise InvalidInputError(f"{name} should be a number, not {text!r}.")
    return float(text or default)


def _has_default() -> bool:
    return any(map(_variable, ("OPENAI_BASE_URL", "API_BASE_URL", "OPENAI_API_KEY")))


def _default_endpoint() -> Endpoint:
    is_hackathons = _variable("API_BASE_URL") and not _variable("OPENAI_BASE_URL")
    source = "API_BASE_URL" if is_hackathons else "OPENAI_BASE_URL"
    variables = {"url": source, "api": "PLAYTHROUGH_LLM_API", "style": "PLAYTHROUGH_LLM_STYLE"}
    given = {name: _variable(variable) for name, variable in variables.items()}
    try:
        entry = validated(EndpointEntry, {"url": _OPENAI} | {k: v for k, v in given.items() if v})
    except InvalidInputError as error:
        name, _, problem = str(error).partition(":")
        raise InvalidInputError(f"{variables[name]}:{problem}") from None
    variable = _hackathons_key(entry.url) if is_hackathons else "OPENAI_API_KEY"
    advice = f"Check {variable}."
    if variable == "API_KEY" and _variable("HF_TOKEN") and not _variable(variable):
        advice = "Set API_KEY: HF_TOKEN is sent only to Hugging Face and to this machine."
    return Endpoint("", entry, _variable(variable), advice)


def _hackathons_key(url: str) -> str:
    """Some set-ups keep another provider's key in HF_TOKEN. A real one begins with hf_."""
    host, token = urlsplit(url).hostname or "", _variable("HF_TOKEN")
    if token and _HUGGING_FACE.fullmatch(host):
        return "HF_TOKEN"
    may_go = token and (host in THIS_MACHINE or not token.startswith("hf_"))
    return "HF_TOKEN" if may_go and not _variable("API_KEY") else "API_KEY"


def _common_options() -> Json | None:
    if not (text := _variable(OPTIONS)):
        return None
    with suppress(InvalidInputError):
        if isinstance(options := plain(parse_json(text)), dict):
            return options
    raise InvalidInputError(f'{OPTIONS} should be a JSON object, such as {{"max_tokens": 500}}.')


def _variable(name: str) -> str:
    """An empty one counts as unset."""
    return os.environ.get(name, "").strip()
