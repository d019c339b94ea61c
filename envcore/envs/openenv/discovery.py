"""Asking an OpenEnv server what it is."""

import json
import re
from contextlib import suppress
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from envcore.core.data import Json, parse_json, plain
from envcore.core.errors import InvalidInputError, ServerError

_TIMEOUT_SECONDS = 20
_MOST_BYTES = 4 * 1024 * 1024
# The action types of servers that are played by calling tools.
_CALLS_TOOLS = ("CallToolAction", "ListToolsAction", "Action")


def server_name(typed: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name := typed.strip().lower()):
        raise InvalidInputError("Name a server with up to 40 letters, digits, - or _.")
    return name


def discover(typed_url: str) -> Json:
    url = _base(typed_url)
    schema = _ask(f"{url}/schema").get("action")
    if not isinstance(schema, dict):
        raise ServerError(f"{url}/schema has no action schema, so this is no OpenEnv server.")
    metadata: Json = {}
    tools = []
    with suppress(ServerError):
        metadata = _ask(f"{url}/metadata")
    if schema.get("title") in _CALLS_TOOLS:
        with suppress(ServerError):
            tools = _tools(_ask(f"{url}/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}))
    description = str(metadata.get("description") or "")
    return {"url": url, "description": description, "action_schema": schema, "tools": tools}


def _base(typed: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(typed.strip())
        # It is stored and shown, so it may hold no secret.
        is_plain = parts.username is None and not parts.query
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
    raise InvalidInputError(
        "Give a URL such as http://127.0.0.1:8000, without credentials or query."
    )


def _ask(url: str, body: Json | None = None) -> Json:
    data = json.dumps(body).encode() if body else None
    request = Request(url, data, {"Content-Type": "application/json"})
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            reply = plain(parse_json(response.read(_MOST_BYTES)))
    except (OSError, HTTPException) as error:
        raise ServerError(f"{url} does not answer as OpenEnv does: {error}.") from None
    except InvalidInputError:
        reply = None
    if not isinstance(reply, dict):
        raise ServerError(f"{url} gives no JSON object, so this is no OpenEnv server.")
    return reply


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
