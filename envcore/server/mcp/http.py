"""MCP over streamable HTTP. Every reply is plain JSON: the server never speaks first."""

from fastapi import APIRouter, Request, Response

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, content_hash, object_or_empty, plain
from envcore.core.episode import new_id
from envcore.core.errors import InvalidInputError, NotFoundError, TooLargeError
from envcore.runtime.client_session import ClientSession, StoredClientSession
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.mcp import revisions, rpc
from envcore.server.threads import READING, WRITING
from envcore.server.wire import json_reply, json_value

_SESSION = "Mcp-Session-Id"
_CLIENT_COOKIE = "playthrough_mcp"
_STATUSES = {rpc.INVALID_REQUEST: 400, rpc.INVALID_PARAMS: 400, rpc.NO_SUCH_METHOD: 404}


def mcp_routes(env: Environment, shared_service: EpisodeService) -> APIRouter:
    router = APIRouter(tags=[env.name])

    def session(service: EpisodeService, session_id: str) -> StoredClientSession:
        return StoredClientSession(service, env.name, rpc.CHANNEL, session_id)

    def shared_client(service: EpisodeService) -> ClientSession:
        """A caller's clients that keep no session share one, as on the other routes."""
        return StoredClientSession.open(
            service, env.name, rpc.CHANNEL, {}, f"{service.caller.name}/{env.name}"
        )

    def initialize(service: EpisodeService, message: Json, options: Json) -> Response:
        """The URL's query chooses the first episode, so a wrong one is reported at once."""
        options = _with_player(message, options)
        try:
            ClientSession(service, env.name, rpc.CHANNEL, plain(options)).check_options()
        except (InvalidInputError, NotFoundError) as error:
            return json_reply(rpc.failure(rpc.INVALID_PARAMS, str(error), message.get("id")))
        opened = StoredClientSession.open(service, env.name, rpc.CHANNEL, plain(options))
        reply = json_reply(rpc.answer(service, env.name, message, lambda: opened))
        reply.headers[_SESSION] = opened.session_id
        return reply

    def stateless(service: EpisodeService, request: Request, message: Json) -> Response:
        """A call that names no episode goes on with the one that its client played last.

        Clients are told apart by a cookie if they keep one, and else by their name and the query.
        """
        is_new = message.get("method") == rpc.DISCOVER
        cookie = new_id() if is_new else request.cookies.get(_CLIENT_COOKIE, "")
        options = _with_player(message, dict(request.query_params))

        def own_client() -> ClientSession:
            if is_new:
                return ClientSession(service, env.name, rpc.CHANNEL, plain(options))
            key = content_hash([service.caller.name, env.name, options, cookie])
            return StoredClientSession.open(service, env.name, rpc.CHANNEL, plain(options), key)

        if (answered := rpc.answer(service, env.name, message, own_client)) is None:
            return Response(status_code=202)
        reply = json_reply(answered, _STATUSES.get(answered.get("error", {}).get("code"), 200))
        if is_new:
            reply.set_cookie(_CLIENT_COOKIE, cookie, path=request.url.path, httponly=True)
        return reply

    def respond(request: Request, message: object) -> Response:
        if error := revisions.error_in_headers(message, request.headers):
            return json_reply(rpc.refusal(error, object_or_empty(message).get("id")), 400)
        service, session_id = (
            service_for(shared_service, request.headers),
            request.headers.get(_SESSION),
        )
        if isinstance(message, dict) and revisions.is_stateless(message):
            return stateless(service, request, message)
        if isinstance(message, dict) and message.get("method") == "initialize":
            return initialize(service, message, dict(request.query_params))
        # An unknown session is 404, which tells a client to initialize again.
        client = session(service, session_id) if session_id else None
        reply = rpc.answer(service, env.name, message, lambda: client or shared_client(service))
        return json_reply(reply) if reply else Response(status_code=202)

    @router.post("/mcp")
    async def mcp(request: Request) -> Response:
        """One JSON-RPC message of MCP, or of OpenEnv's dialect."""
        try:
            message = await json_value(request)
        except TooLargeError:
            raise
        except InvalidInputError as error:
            return json_reply(rpc.failure(rpc.PARSE_ERROR, str(error)))
        is_read = _SESSION in request.headers and rpc.only_reads(message)
        return await (READING if is_read else WRITING).run(respond, request, message)

    @router.delete("/mcp", include_in_schema=False)
    async def end_session(request: Request) -> Response:
        named = request.headers.get(_SESSION, "")
        await WRITING.run(
            lambda: session(service_for(shared_service, request.headers), named).close()
        )
        return Response(status_code=204)

    return router


def _with_player(message: Json, options: Json) -> Json:
    name = revisions.client_name(message)
    return {"player": name, **options} if name else options
