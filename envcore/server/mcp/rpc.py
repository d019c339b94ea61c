"""JSON-RPC messages, whatever carries them."""

from collections.abc import Callable

from envcore.core.data import Json, object_or_empty, plain, quoted
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.runtime.client_session import ClientSession, StoredClientSession
from envcore.runtime.error_reports import told
from envcore.runtime.service import EpisodeService
from envcore.server.mcp import revisions, tools
from envcore.server.wire import RELEASE

CHANNEL = "mcp"
PARSE_ERROR, INVALID_REQUEST, NO_SUCH_METHOD = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR = revisions.INVALID_PARAMS, -32603
DISCOVER = "server/discover"


def failure(code: int, message: str, request_id: object = None) -> Json:
    return refusal({"code": code, "message": message}, request_id)


def refusal(error: Json, request_id: object) -> Json:
    is_an_id = isinstance(request_id, str | int)
    return {"jsonrpc": "2.0", "id": plain(request_id) if is_an_id else None, "error": error}


def only_reads(message: object) -> bool:
    """Given that its client has a session already."""
    return object_or_empty(message).get("method") in ("ping", "tools/list")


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
    if wrong := revisions.error_in(message):
        return refusal(wrong, request_id)
    try:
        params = plain(message.get("params") or {})
        if not isinstance(params, dict):
            raise InvalidInputError("params should be an object.")
        if revisions.is_stateless(message):
            result = _stateless_result(env, message["method"], params, own_client)
        else:
            result = _result(service, env, message["method"], params, own_client)
    except Exception as error:
        is_callers = isinstance(error, InvalidInputError | NotFoundError)
        return failure(INVALID_PARAMS if is_callers else INTERNAL_ERROR, told(error), request_id)
    if result is None:
        return failure(
            NO_SUCH_METHOD, f"There is no method {quoted(message['method'])}.", request_id
        )
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def _stateless_result(
    env: str, method: str, params: Json, own_client: Callable[[], ClientSession]
) -> Json | None:
    # The tools depend on the caller's collection, so nothing may be kept.
    uncached = {"cacheScope": "private", "ttlMs": 0}
    if method == DISCOVER:
        own_client().check_options()
        result = {"supportedVersions": [revisions.STATELESS], **_offer(), **uncached}
    elif method == "tools/list":
        result = {"tools": tools.list_tools(own_client(), with_episode_id=True), **uncached}
    elif method == "tools/call":
        result = tools.call_tool(own_client(), *_call_in(params), with_episode_id=True)
    else:
        return None
    return {**result, "resultType": "complete", "_meta": {revisions.SERVER_INFO: _server(env)}}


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
            version = asked if asked in revisions.WITH_HANDSHAKE else revisions.WITH_HANDSHAKE[-1]
            return {"protocolVersion": version, "serverInfo": _server(env), **_offer()}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": tools.list_tools(client())}
        case "tools/call":
            return tools.call_tool(client(), *_call_in(params))
        case "openenv/session/create":
            return {"session_id": StoredClientSession.open(service, env, CHANNEL, {}).session_id}
        case "openenv/session/close":
            named_client().close()
            return {"session_id": params["session_id"], "closed": True}
    return None


def _call_in(params: Json) -> tuple[str, object]:
    if not isinstance(name := params.get("name"), str):
        raise InvalidInputError("params.name should be a tool's name.")
    return name, params.get("arguments") or {}


def _server(env: str) -> Json:
    return {"name": f"playthrough-{env}", "version": RELEASE}


def _offer() -> Json:
    return {"capabilities": {"tools": {}}, "instructions": tools.INSTRUCTIONS}
