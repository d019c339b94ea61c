"""JSON-RPC messages, whatever carries them."""

from collections.abc import Callable

from envcore.core.data import Json, plain, quoted
from envcore.core.errors import InvalidInputError, NotFoundError, PlaythroughError
from envcore.runtime.client_session import ClientSession, StoredClientSession
from envcore.runtime.service import EpisodeService
from envcore.server.mcp import tools
from envcore.server.wire import RELEASE

CHANNEL = "mcp"
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR = -32602, -32603

_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")


def failure(code: int, message: str, request_id: object = None) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}


def answer(
    service: EpisodeService, env: str, message: object, own_client: Callable[[], ClientSession]
) -> Json | None:
    """None for a notification. `own_client` serves a message that names no session."""
    if not isinstance(message, dict) or not isinstance(message.get("method"), str):
        return failure(INVALID_REQUEST, "A request is one JSON object with a method.")
    if "id" not in message:
        return None
    request_id = message["id"]
    if not isinstance(request_id, str | int | None):
        return failure(INVALID_REQUEST, "id should be a string or an integer.")
    request_id = plain(request_id)
    try:
        params = plain(message.get("params") or {})
        if not isinstance(params, dict):
            raise InvalidInputError("params should be an object.")
        result = _result(service, env, message["method"], params, own_client)
    except PlaythroughError as error:
        is_callers = isinstance(error, InvalidInputError | NotFoundError)
        return failure(INVALID_PARAMS if is_callers else INTERNAL_ERROR, str(error), request_id)
    if result is None:
        return failure(
            NO_SUCH_METHOD, f"There is no method {quoted(message['method'])}.", request_id
        )
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def _result(
    service: EpisodeService,
    env: str,
    method: str,
    params: Json,
    own_client: Callable[[], ClientSession],
) -> Json | None:
    def named_client() -> StoredClientSession:
        return StoredClientSession(service, env, CHANNEL, str(params.get("session_id")))

    def client() -> ClientSession:
        return named_client() if params.get("session_id") else own_client()

    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            return {
                "protocolVersion": asked if asked in _VERSIONS else _VERSIONS[-1],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": f"playthrough-{env}", "version": RELEASE},
                "instructions": tools.INSTRUCTIONS,
            }
        case "ping":
            return {}
        case "tools/list":
            return {"tools": tools.list_tools(client())}
        case "tools/call":
            if not isinstance(name := params.get("name"), str):
                raise InvalidInputError("params.name should be a tool's name.")
            return tools.call_tool(client(), name, params.get("arguments") or {})
        case "openenv/session/create":
            return {"session_id": StoredClientSession.open(service, env, CHANNEL, {}).session_id}
        case "openenv/session/close":
            named_client().close()
            return {"session_id": params["session_id"], "closed": True}
    return None
