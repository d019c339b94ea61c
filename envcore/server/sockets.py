"""WebSocket connections: one client session each, whose messages are answered in turn."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic_core import from_json, to_json

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, parse_json
from envcore.core.errors import InvalidInputError, NotFoundError, PlaythroughError, SignInError
from envcore.runtime.client_session import ClientSession, StoredClientSession
from envcore.runtime.error_reports import told
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.direct_sockets import answer_directly
from envcore.server.inline_work import InlineWork
from envcore.server.request_watch import log_request
from envcore.server.socket_messages import (
    ClosedError,
    answer,
    answer_mcp,
    error_message,
    only_reads,
)
from envcore.server.threads import READING, WRITING
from envcore.server.wire import MAX_BODY_BYTES
from envcore.store.waiting import Deadline, Moment, WouldWaitError

CHANNEL = "websocket"
_A_MESSAGE = "a message over WebSocket"

Handler = Callable[[ClientSession, object], Json | None]


def socket_routes(env: Environment, shared_service: EpisodeService) -> APIRouter:
    router, inline = APIRouter(), InlineWork(shared_service.store.database)

    @router.websocket("/ws")
    async def openenv(socket: WebSocket) -> None:
        with inline.connected():
            await _Conversation(socket, env, shared_service, answer, inline).hold()

    @router.websocket("/mcp")
    async def mcp(socket: WebSocket) -> None:
        await _Conversation(socket, env, shared_service, answer_mcp).hold()

    return router


class _Conversation:
    def __init__(
        self,
        socket: WebSocket,
        env: Environment,
        shared_service: EpisodeService,
        handle: Handler,
        inline: InlineWork | None = None,
    ) -> None:
        self.socket, self.env, self.handle = socket, env, handle
        self.inline = (
            inline if env.runs_inline and shared_service.store.database.is_sqlite else None
        )
        # Asked at each message, since a token may have been revoked. A dict is quicker to ask.
        self._service = partial(service_for, shared_service, dict(socket.headers))

    async def hold(self) -> None:
        await self.socket.accept()
        with suppress(WebSocketDisconnect):
            try:
                # In a task of its own, or each message would wake all the layers around the route.
                await asyncio.create_task(self._answer_each())
            except PlaythroughError as error:
                refusal = error_message("SESSION_ERROR", told(error))
                await self.socket.send_text(to_json(refusal).decode())
                await self.socket.close()
            except ClosedError:
                await self.socket.close()

    async def _answer_each(self) -> None:
        socket, client = self.socket, await READING.run(self._client)
        if self.inline:
            reply_at_once = partial(self._reply_at_once, client)
            answer_directly(socket.scope, reply_at_once, client.next_episode.work_a_little)
        while (frame := await socket.receive())["type"] != "websocket.disconnect":
            content = frame.get("bytes") or (frame.get("text") or "").encode()
            if reply := await self._reply_to(client, content):
                await socket.send_text(to_json(reply).decode())

    def _client(self) -> ClientSession:
        headers, query = self.socket.headers, self.socket.query_params
        service, session_id = self._service(), query.get("session_id")
        if session_id and service.store.sessions.find(session_id):
            return StoredClientSession(service, self.env.name, CHANNEL, session_id)
        client = ClientSession(service, self.env.name, CHANNEL)
        if episode_id := query.get("episode_id") or headers.get("x-episode-id") or session_id:
            client.resume(episode_id)
        return client

    async def _reply_to(self, client: ClientSession, content: bytes) -> Json | None:
        if len(content) > MAX_BODY_BYTES:
            return error_message(
                "VALIDATION_ERROR", f"The limit is {MAX_BODY_BYTES:,} bytes a message."
            )
        try:
            message = parse_json(content)
        except InvalidInputError as error:
            return error_message("INVALID_JSON", error)
        began = time.monotonic()
        try:
            return await self._answer_soon(client, message)
        except (SignInError, ClosedError):
            raise
        except Exception as error:
            return _refusal(error)
        finally:
            log_request(_A_MESSAGE, time.monotonic() - began)

    def _reply_at_once(self, client: ClientSession, content: bytes) -> bytes | None:
        """None, with nothing done, for all that has to go through `_reply_to`."""
        if not (self.inline and self.inline.has_one_client) or len(content) > MAX_BODY_BYTES:
            return None
        try:
            message = from_json(content)
        except ValueError:
            return None
        if not _is_brief(client, message):
            return None
        began = time.monotonic()
        try:
            with Moment():
                reply = self._answer(client, message)
        except (WouldWaitError, SignInError):
            return None
        except Exception as error:
            reply = _refusal(error)
        log_request(_A_MESSAGE, time.monotonic() - began)
        return to_json(reply)

    async def _answer_soon(self, client: ClientSession, message: object) -> Json | None:
        if self.inline and _is_brief(client, message):
            with suppress(WouldWaitError):
                return await self.inline.run(partial(self._answer, client, message))
        with Deadline():
            threads = READING if only_reads(message) else WRITING
            return await threads.run(self._answer, client, message)

    def _answer(self, client: ClientSession, message: object) -> Json | None:
        client.use(self._service())
        return self.handle(client, message)


def _refusal(error: Exception) -> Json:
    is_callers = isinstance(error, InvalidInputError | NotFoundError)
    return error_message("VALIDATION_ERROR" if is_callers else "EXECUTION_ERROR", told(error))


def _is_brief(client: ClientSession, message: object) -> bool:
    """Such a message also writes only once, so it can be tried again if it could not."""
    return (
        not isinstance(client, StoredClientSession)
        and isinstance(message, dict)
        and message.get("type") in ("step", "reset")
    )
