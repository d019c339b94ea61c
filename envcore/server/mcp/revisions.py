"""MCP's revisions. The newest has no handshake and no session: each request says who is asking."""

from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress

from envcore.core.data import Json, object_or_empty, plain

WITH_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS = "2026-07-28"
VERSION_HEADER = "mcp-protocol-version"
SERVER_INFO = "io.modelcontextprotocol/serverInfo"
INVALID_PARAMS, HEADER_MISMATCH, UNSUPPORTED_VERSION = -32602, -32020, -32022

_VERSION, _CAPABILITIES, _CLIENT = (
    f"io.modelcontextprotocol/{name}"
    for name in ("protocolVersion", "clientCapabilities", "clientInfo")
)
_LONGEST_NAME = 60


def is_stateless(message: object) -> bool:
    return _VERSION in _meta(message)


def client_name(message: object) -> str | None:
    client = _params(message).get("clientInfo") or _meta(message).get(_CLIENT)
    name = object_or_empty(client).get("name")
    return (" ".join(name.split())[:_LONGEST_NAME] or None) if isinstance(name, str) else None


def error_in(message: object) -> Json | None:
    """As JSON-RPC's `error`, for a request in the newest form that cannot be served."""
    meta = _meta(message)
    if not is_stateless(message):
        return None
    if not isinstance(meta[_VERSION], str) or not isinstance(meta.get(_CAPABILITIES), dict):
        return _lacks_meta()
    return None if meta[_VERSION] == STATELESS else _unsupported(meta[_VERSION])


def error_in_headers(message: object, headers: Mapping[str, str]) -> Json | None:
    """Over HTTP the newest revision repeats the version, the method and the tool in headers."""
    version, sent = headers.get(VERSION_HEADER), object_or_empty(message)
    if not is_stateless(message):
        if version == STATELESS:
            return _lacks_meta() if "id" in sent else None
        return None if version is None or version in WITH_HANDSHAKE else _unsupported(version)
    expected = {VERSION_HEADER: _meta(message)[_VERSION], "mcp-method": sent.get("method")}
    if sent.get("method") == "tools/call":
        expected["mcp-name"] = _params(message).get("name")
    for name, value in expected.items():
        if _decoded(headers.get(name)) != value:
            return {"code": HEADER_MISMATCH, "message": f"The {name} header differs from the body."}
    return error_in(message)


def _lacks_meta() -> Json:
    return {
        "code": INVALID_PARAMS,
        "message": f"params._meta needs {_VERSION} and {_CAPABILITIES}.",
    }


def _unsupported(version: str) -> Json:
    data = {"supported": [STATELESS, *reversed(WITH_HANDSHAKE)], "requested": plain(version[:100])}
    return {"code": UNSUPPORTED_VERSION, "message": "Unsupported protocol version.", "data": data}


def _decoded(header: str | None) -> str | None:
    """A value that a header cannot hold is sent as =?base64?...?=."""
    if header and header.startswith("=?base64?") and header.endswith("?="):
        with suppress(ValueError):
            return b64decode(header[9:-2], validate=True).decode()
    return header


def _params(message: object) -> Json:
    return object_or_empty(object_or_empty(message).get("params"))


def _meta(message: object) -> Json:
    return object_or_empty(_params(message).get("_meta"))
