"""MCP over streamable HTTP. Every reply is plain JSON: the server never speaks first."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, plain
from envcore.core.errors import InvalidInputError, NotFoundError, TooLargeError
from envcore.runtime.client_session import Seat, SessionSeat
from envcore.runtime.service import Desk
from envcore.runtime.visitors import desk_for
from envcore.server.mcp import rpc
from envcore.server.wire import json_reply, json_value

_SESSION = "Mcp-Session-Id"


def mcp_routes(env: Environment, shared_desk: Desk) -> APIRouter:
    router = APIRouter(tags=[env.name])

    def session(desk: Desk, session_id: str) -> SessionSeat:
        return SessionSeat(desk, env.name, rpc.CHANNEL, session_id)

    def shared_seat(desk: Desk) -> Seat:
        """A caller's clients that keep no session share one, as on the other routes."""
        return SessionSeat.open(desk, env.name, rpc.CHANNEL, {}, f"{desk.caller.name}/{env.name}")

    def initialize(desk: Desk, message: Json, options: Json) -> Response:
        """The URL's query chooses the first episode, so a wrong one is reported at once."""
        params = message.get("params")
        client = params.get("clientInfo") if isinstance(params, dict) else None
        if isinstance(client, dict) and isinstance(name := client.get("name"), str):
            options = {"player": " ".join(name.split())[:60] or None, **options}
        try:
            Seat(desk, env.name, rpc.CHANNEL, plain(options)).check_options()
        except (InvalidInputError, NotFoundError) as error:
            return json_reply(rpc.failure(rpc.INVALID_PARAMS, str(error), plain(message.get("id"))))
        opened = SessionSeat.open(desk, env.name, rpc.CHANNEL, plain(options))
        reply = json_reply(rpc.answer(desk, env.name, message, lambda: opened))
        reply.headers[_SESSION] = opened.session_id
        return reply

    def respond(request: Request, message: object) -> Response:
        desk, session_id = desk_for(shared_desk, request.headers), request.headers.get(_SESSION)
        if isinstance(message, dict) and message.get("method") == "initialize":
            return initialize(desk, message, dict(request.query_params))
        # An unknown session is 404, which tells a client to initialize again.
        seat = session(desk, session_id) if session_id else None
        reply = rpc.answer(desk, env.name, message, lambda: seat or shared_seat(desk))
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
        session(desk_for(shared_desk, request.headers), request.headers.get(_SESSION, "")).close()
        return Response(status_code=204)

    return router
