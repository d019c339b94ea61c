"""MCP over streamable HTTP. Every reply is plain JSON: the server never speaks first."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, plain
from envcore.core.errors import InvalidInputError, NotFoundError, TooLargeError
from envcore.runtime.client_session import ClientSession, StoredClientSession
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.mcp import rpc
from envcore.server.wire import json_reply, json_value

_SESSION = "Mcp-Session-Id"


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
        params = message.get("params")
        client = params.get("clientInfo") if isinstance(params, dict) else None
        if isinstance(client, dict) and isinstance(name := client.get("name"), str):
            options = {"player": " ".join(name.split())[:60] or None, **options}
        try:
            ClientSession(service, env.name, rpc.CHANNEL, plain(options)).check_options()
        except (InvalidInputError, NotFoundError) as error:
            return json_reply(rpc.failure(rpc.INVALID_PARAMS, str(error), plain(message.get("id"))))
        opened = StoredClientSession.open(service, env.name, rpc.CHANNEL, plain(options))
        reply = json_reply(rpc.answer(service, env.name, message, lambda: opened))
        reply.headers[_SESSION] = opened.session_id
        return reply

    def respond(request: Request, message: object) -> Response:
        service, session_id = (
            service_for(shared_service, request.headers),
            request.headers.get(_SESSION),
        )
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
        return await run_in_threadpool(respond, request, message)

    @router.delete("/mcp", include_in_schema=False)
    def end_session(request: Request) -> Response:
        session(
            service_for(shared_service, request.headers), request.headers.get(_SESSION, "")
        ).close()
        return Response(status_code=204)

    return router
