"""Asking a server what it is, and how it is played."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from envcore.core import json_schema
from envcore.core.data import Json, object_or_empty
from envcore.core.errors import InvalidInputError, ServerError
from envcore.envs.openenv import openapi
from envcore.envs.openenv.http_client import HttpClient, LargeReplyError
from envcore.envs.openenv.socket_session import has_a_socket

_TIMEOUT_SECONDS = 20
# The action types of servers that are played by calling tools.
_CALLS_TOOLS = ("CallToolAction", "ListToolsAction", "Action")
_STOCK_TITLE = "OpenEnv Environment HTTP API"
# People paste the address of whichever route they last had open.
_ROUTES = re.compile(r"/(docs|web|reset|step|health|schema|ws|openapi\.json)$")


def server_name(typed: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name := typed.strip().lower()):
        raise InvalidInputError("Name a server with up to 40 letters, digits, - or _.")
    return name


def discover(typed_url: str, name: str = "The server") -> Json:
    """It starts no episode, and so disturbs none."""
    client = HttpClient(name, _base(typed_url), _TIMEOUT_SECONDS)
    answer = client.ask("/schema")
    if 300 <= answer.status < 400 and not client.ask("/health").is_ok:
        raise ServerError(
            f"{client.url} sends visitors on to {answer.body}. Give the final address."
        )
    if answer.status in (502, 503, 504):
        raise ServerError(f"{name} answers with error {answer.status}. It may still be starting.")
    given = object_or_empty(answer.body).get("action") if answer.is_ok else None
    schema, document = object_or_empty(given), _got(client, "/openapi.json")
    about: Json = {"url": client.url, "action_schema": schema, "tools": []}
    if not (isinstance(given, dict) and has_a_socket(name, client.url)):
        about |= _over_http(client, schema, document)
    elif schema.get("title") in _CALLS_TOOLS:
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        about["tools"] = _tools(_got(client, "/mcp", listing))
    told = _got(client, "/metadata") or _got(client, "/manifest")
    told = told or object_or_empty(document.get("info"))
    metadata = {key: value for key, value in told.items() if value not in (None, "")}
    return about | {"description": str(metadata.pop("description", "")), "metadata": metadata}


def _over_http(client: HttpClient, schema: Json, document: Json) -> Json:
    is_stock = object_or_empty(document.get("info")).get("title") == _STOCK_TITLE
    if is_stock and openapi.request_of(document, "/mcp"):
        raise ServerError(
            f"{client.name} keeps an episode only over a WebSocket, and {client.url}/ws cannot be "
            "opened. A proxy may be blocking it."
        )
    reset, step = (openapi.request_of(document, path) for path in ("/reset", "/step"))
    # A route that takes only POST says so to a GET.
    if not (reset and step) and client.ask("/step").status not in (400, 405, 422, 501):
        raise ServerError(
            f"{client.url} does not answer as OpenEnv does: it has no /reset and /step."
        )
    declared, place = openapi.action_of(step) if step else ({}, None)
    found = next(filter(openapi.names_in, (schema, declared)), None) or _from_examples(client)
    places = [place] if place else ["wrapped", "flat"] if schema else ["flat", "wrapped"]
    return {"action_schema": found, "http": {"reset": reset, "step": step, "places": places}}


def _from_examples(client: HttpClient) -> Json:
    """Hackathon servers show a sample action, and often list each field's choices."""
    sample = _got(client, "/sample_action")
    if len(sample) == 1 and sample.keys() <= {"action", "sample_action"}:
        sample = object_or_empty(*sample.values()) or sample
    listed = object_or_empty(_got(client, "/tasks").get("action_schema"))
    if openapi.names_in(listed):
        return listed
    given = {name: value for name, value in sample.items() if value is not None}
    properties = {
        name: json_schema.like(value) | {"default": value, json_schema.SAMPLE: value}
        for name, value in given.items()
    }
    for name, choices in listed.items():
        if isinstance(choices, list) and choices and (name in given or not given):
            properties[name] = {"enum": choices}
    return {"type": "object", "properties": properties, "required": list(properties)}


def _got(client: HttpClient, path: str, body: Json | None = None) -> Json:
    """Nothing, from a route that the server lacks or guards."""
    try:
        answer = client.ask(path, body)
    except LargeReplyError:
        raise
    except ServerError:
        return {}
    return object_or_empty(answer.body) if answer.is_ok else {}


def _base(typed: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(typed.strip())
        # It is stored and shown, so it may hold no secret.
        is_plain = parts.username is None and not parts.query
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}{_ROUTES.sub('', parts.path.rstrip('/'))}"
    raise InvalidInputError(
        "Give a URL such as http://127.0.0.1:8000, without credentials or query."
    )


def _tools(reply: Json) -> list[Json]:
    result = reply.get("result")
    listed = result.get("tools") if isinstance(result, dict) else None
    return [
        {
            "name": tool["name"],
            "description": str(tool.get("description") or ""),
            "input_schema": schema if isinstance(schema, dict) else {"type": "object"},
        }
        for tool in (listed if isinstance(listed, list) else ())
        if isinstance(tool, dict) and isinstance(tool.get("name"), str)
        for schema in [tool.get("inputSchema") or tool.get("input_schema")]
    ]
