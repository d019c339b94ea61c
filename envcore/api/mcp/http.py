"""MCP over streamable HTTP. Every reply is plain JSON: the server never speaks first."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from envcore.api.mcp import rpc
from envcore.api.wire import json_reply, json_value
from envcore.core.data import Json, plain
from envcore.core.environment import Environment
from envcore.core.episode import ANONYMOUS
from envcore.core.errors import InvalidInputError, NotFoundError, TooLargeError
from envcore.play.desk import Desk
from envcore.play.seat import Seat, SessionSeat

_SESSION = "Mcp-Session-Id"


def mcp_routes(env: Environment, desk: Desk) -> APIRouter:
    router = APIRouter(tags=[env.name])

    def session(session_id: str) -> SessionSeat:
        return SessionSeat(desk, env.name, rpc.CHANNEL, session_id)

    def shared_seat() -> Seat:
        """Clients that keep no session are one caller, as they are to the other routes."""
        return SessionSeat.open(desk, env.name, rpc.CHANNEL, {}, f"{ANONYMOUS}/{env.name}")

    def initialize(message: Json, options: Json) -> Response:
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

    def respond(message: object, session_id: str | None, query: Json) -> Response:
        if isinstance(message, dict) and message.get("method") == "initialize":
            return initialize(message, query)
        # An unknown session is 404, which tells a client to initialize again.
        seat = session(session_id) if session_id else None
        reply = rpc.answer(desk, env.name, message, lambda: seat or shared_seat())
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
        session_id, query = request.headers.get(_SESSION), dict(request.query_params)
        return await run_in_threadpool(respond, message, session_id, query)

    @router.delete("/mcp", include_in_schema=False)
    def end_session(request: Request) -> Response:
        session(request.headers.get(_SESSION, "")).close()
        return Response(status_code=204)

    return router
