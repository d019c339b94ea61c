"""Reading request bodies, and writing replies and errors."""

from importlib.metadata import version
from typing import Any

from fastapi import Request, Response
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from envcore.core import errors
from envcore.core.data import Json, parse_json, quoted, storable
from envcore.runtime.error_reports import told

RELEASE = version("playthrough")
MAX_BODY_BYTES = 1024 * 1024
STORE = "store"
"""The reset option that says whether an episode over WebSocket is stored."""

# The first that matches counts.
_STATUSES = (
    (errors.TooLargeError, 413),
    (errors.InvalidInputError, 422),
    (errors.NotFoundError, 404),
    (errors.ConflictError, 409),
    (errors.NotSetUpError, 409),
    (errors.SignInError, 401),
    (errors.ForbiddenError, 403),
    (errors.TooFastError, 429),
    (errors.PluginError, 500),
    (errors.PlaythroughError, 503),
)


async def body_of(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                limit = f"{MAX_BODY_BYTES:,} bytes"
                raise errors.TooLargeError(f"The body is over the limit of {limit}.")
    except ClientDisconnect:
        raise errors.InvalidInputError("The client hung up half-way through the body.") from None
    return bytes(body)


async def json_value(request: Request) -> object:
    """The body, whatever its Content-Type says. An empty one is None."""
    body = await body_of(request)
    return parse_json(body) if body.strip() else None


async def json_body(request: Request) -> Json:
    value = await json_value(request)
    if not isinstance(value, dict | None):
        raise errors.InvalidInputError(f"The body should be a JSON object, not {quoted(value)}.")
    return value or {}


def expected_step(action: Json) -> int | None:
    """Take `step`, the step count that an action is meant for, out of it."""
    expected = action.pop("step", None)
    if expected is None or (type(expected) is int and expected >= 0):
        return expected
    raise errors.InvalidInputError(f"step should be a whole number from 0, not {quoted(expected)}.")


def json_reply(content: Any, status: int = 200) -> Response:
    return Response(to_json(content), status, media_type="application/json")


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


async def error_reply(request: Request, error: Exception) -> Response:
    return json_reply({"detail": storable(told(error))}, status_of(error))


def documented_body(schema: Json) -> Json:
    """OpenAPI for a route that reads its own body."""
    return {"requestBody": {"content": {"application/json": {"schema": _inlined(schema, schema)}}}}


def _inlined(node: Any, root: Json) -> Any:
    """Inside an OpenAPI document, a schema's own `$defs` cannot be referred to."""
    if isinstance(node, list):
        return [_inlined(item, root) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _inlined(root["$defs"][node["$ref"].rpartition("/")[2]], root)
    return {key: _inlined(value, root) for key, value in node.items() if key != "$defs"}
