"""OpenEnv's WebSocket protocol: one connection, one client session, one reply to each frame."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic_core import to_json

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, object_or_empty, parse_json, quoted, storable
from envcore.core.errors import InvalidInputError, NotFoundError, PlaythroughError, SignInError
from envcore.runtime.client_session import ClientSession, StoredClientSession
from envcore.runtime.error_reports import told
from envcore.runtime.reply import Reply, latest_reply, state, stop_reply
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.mcp import rpc
from envcore.server.request_watch import log_request
from envcore.server.threads import READING, WRITING
from envcore.server.wire import MAX_BODY_BYTES, STORE, expected_step
from envcore.store.waiting import Deadline, Moment, WouldWaitError

CHANNEL = "websocket"
# Its own, since a plug-in may seed the shared one at each reset.
_DRAWS = random.Random()

Handler = Callable[[ClientSession, object], Json | None]


class _ClosedError(Exception):
    """The client said goodbye."""


def socket_routes(env: Environment, shared_service: EpisodeService) -> APIRouter:
    router = APIRouter()

    @router.websocket("/ws")
    async def openenv(socket: WebSocket) -> None:
        await _Conversation(socket, env, shared_service, _openenv_message).hold()

    @router.websocket("/mcp")
    async def mcp(socket: WebSocket) -> None:
        await _Conversation(socket, env, shared_service, _mcp_message).hold()

    return router


@dataclass(frozen=True)
class _Conversation:
    socket: WebSocket
    env: Environment
    shared_service: EpisodeService
    handle: Handler

    async def hold(self) -> None:
        socket = self.socket
        await socket.accept()
        with suppress(WebSocketDisconnect):
            try:
                client = await READING.run(self._client)
                while (frame := await socket.receive())["type"] != "websocket.disconnect":
                    content = frame.get("bytes") or (frame.get("text") or "").encode()
                    if reply := await self._reply_to(client, content):
                        await socket.send_text(to_json(reply).decode())
            except PlaythroughError as error:
                await socket.send_text(to_json(_error("SESSION_ERROR", told(error))).decode())
                await socket.close()
            except _ClosedError:
                await socket.close()

    def _client(self) -> ClientSession:
        headers, query = self.socket.headers, self.socket.query_params
        service, session_id = service_for(self.shared_service, headers), query.get("session_id")
        if session_id and service.store.sessions.find(session_id):
            return StoredClientSession(service, self.env.name, CHANNEL, session_id)
        client = ClientSession(service, self.env.name, CHANNEL)
        if episode_id := query.get("episode_id") or headers.get("x-episode-id") or session_id:
            client.resume(episode_id)
        return client

    async def _reply_to(self, client: ClientSession, content: bytes) -> Json | None:
        if len(content) > MAX_BODY_BYTES:
            return _error("VALIDATION_ERROR", f"The limit is {MAX_BODY_BYTES:,} bytes a message.")
        try:
            message = parse_json(content)
        except InvalidInputError as error:
            return _error("INVALID_JSON", error)
        began = time.monotonic()
        try:
            return await self._answer_soon(client, message)
        except (SignInError, _ClosedError):
            raise
        except Exception as error:
            is_callers = isinstance(error, InvalidInputError | NotFoundError)
            return _error("VALIDATION_ERROR" if is_callers else "EXECUTION_ERROR", told(error))
        finally:
            log_request("a message over WebSocket", time.monotonic() - began)

    async def _answer_soon(self, client: ClientSession, message: object) -> Json | None:
        # Handing a brief step to a thread costs a third of its time. Whatever may be slow, or has
        # to wait for the store, stays off the event loop, which the dashboard shares.
        if self._is_brief(client, message):
            with suppress(WouldWaitError), Moment():
                return self._answer(client, message)
        with Deadline():
            threads = READING if _only_reads(message) else WRITING
            return await threads.run(self._answer, client, message)

    def _is_brief(self, client: ClientSession, message: object) -> bool:
        """Such a message also writes only once, so it can be tried again if it could not."""
        return (
            self.env.runs_inline
            and self.shared_service.store.database.is_sqlite
            and self.handle is _openenv_message
            and not isinstance(client, StoredClientSession)
            and isinstance(message, dict)
            and message.get("type") in ("step", "reset")
        )

    def _answer(self, client: ClientSession, message: object) -> Json | None:
        client.use(service_for(self.shared_service, self.socket.headers))
        return self.handle(client, message)


def _only_reads(message: object) -> bool:
    fields = object_or_empty(message)
    is_wrapped = fields.get("type") == "mcp"
    return fields.get("type") in ("state", "close") or rpc.only_reads(
        fields.get("data") if is_wrapped else message
    )


def _mcp_message(client: ClientSession, message: object) -> Json | None:
    return rpc.answer(client.service, client.env.name, message, lambda: client)


def _openenv_message(client: ClientSession, message: object) -> Json:
    if not isinstance(message, dict) or not isinstance(data := message.get("data") or {}, dict):
        raise InvalidInputError("A message is an object with a type, and an object as its data.")
    match message.get("type"):
        case "step":
            # A copy, as the message may be tried again.
            expected = expected_step(action := dict(data))
            return _observation(client, client.act(action, expected))
        case "reset":
            return _observation(client, _reset(client, data))
        case "state":
            return {"type": "state", "data": state(client.service.episode(client.playing()))}
        case "stop":
            return _observation(client, stop_reply(client.service.stop(client.playing())))
        case "mcp":
            return {"type": "mcp", "data": _mcp_message(client, data)}
        case "close":
            raise _ClosedError
    known = "reset, step, state, stop, mcp or close"
    return _error("UNKNOWN_TYPE", f"type should be {known}, not {quoted(message.get('type'))}.")


def _reset(client: ClientSession, options: Json) -> Reply:
    """With only the id of an episode, this carries it on: stock clients have no other way."""
    options = dict(options)
    share = None if STORE in client.env.options.model_fields else options.pop(STORE, None)
    is_stored = share is None or _is_drawn(share)
    given = {name: value for name, value in options.items() if value is not None}
    if list(given) == ["episode_id"] and isinstance(given["episode_id"], str):
        with suppress(NotFoundError):
            episode = client.resume(storable(given["episode_id"]))
            if share is not None and is_stored:
                client.keep()
            ended_early = not episode.is_open and episode.status != "finished"
            return stop_reply(episode) if ended_early else latest_reply(episode)
    return latest_reply(client.reset(options) if is_stored else client.reset_unstored(options))


def _is_drawn(share: object) -> bool:
    if not isinstance(share, int | float) or not 0 <= share <= 1:
        raise InvalidInputError(
            f"{STORE} should be true, false or a share from 0 to 1, not {quoted(share)}."
        )
    return _DRAWS.random() < share


def _observation(client: ClientSession, reply: Reply) -> Json:
    envelope = {"observation": reply.observation, "reward": reply.reward, "done": reply.done}
    metadata = {**reply.info, "episode_id": reply.episode_id}
    if not client.is_stored:
        metadata["stored"] = False
    return {"type": "observation", "data": {**envelope, "metadata": metadata}}


def _error(code: str, cause: object) -> Json:
    return {"type": "error", "data": {"code": code, "message": storable(str(cause))}}
