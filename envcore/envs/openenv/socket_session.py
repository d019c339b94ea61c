"""One WebSocket to an OpenEnv server, which is one episode there."""

import json
import time
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import ClientConnection, connect

from envcore.core.contract.connection import Connection, DisconnectedError, Outcome
from envcore.core.data import Json, nearest_json, parse_json, plain
from envcore.core.episode import Episode, Traffic
from envcore.core.errors import InvalidInputError, ServerError, TooLargeError
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.openenv import replies
from envcore.envs.openenv.http_client import (
    MOST_BYTES,
    LargeReplyError,
    refusal_of_sign_in,
    sign_in_headers,
    without_the_token,
)

_CONNECT_SECONDS, _REPLY_SECONDS = 10, 60
_CLOSE = json.dumps({"type": "close"})
# A server frees a session a moment after its socket has closed.
_WAITS_FOR_A_SESSION = (0.05, 0.2, 0.5, 1, 0)
# After any other error, the session is gone.
_SURVIVABLE = ("VALIDATION_ERROR", "EXECUTION_ERROR", "INVALID_JSON", "UNKNOWN_TYPE")
_BROKEN = (OSError, WebSocketException, InvalidInputError)


class SocketSession(Connection):
    def __init__(self, name: str, about: Json) -> None:
        self._name, self._about = name, about
        self._socket: ClientConnection | None = None
        self._open = ExitStack()

    def begin(self, episode: Episode) -> Episode:
        options = {**episode.scenario.brief["reset"], "seed": episode.scenario.seed}
        return replies.begun(episode, self._about, self._reset(options))

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        began = time.perf_counter()
        try:
            is_error, data = self._exchange("step", action)
        except LargeReplyError as error:
            raise DisconnectedError(str(error)) from None
        except _BROKEN:
            raise DisconnectedError(f"The connection to {self._name} was lost.") from None
        traffic = Traffic.since(began, requests=1)
        if is_error and data.get("code") not in _SURVIVABLE:
            raise DisconnectedError(f"{self._name} ended the session: {self._complaint(data)}")
        if is_error:
            data = replies.refusal(data["code"], self._complaint(data))
        return replies.outcome(data, traffic)

    def end(self) -> None:
        if socket := self._socket:
            self._socket = None
            with suppress(*_BROKEN):
                socket.send(_CLOSE)
            self._open.close()

    def release(self) -> None:
        self.end()

    def _reset(self, options: Json) -> Json:
        for seconds in _WAITS_FOR_A_SESSION:
            try:
                self._socket = self._open.enter_context(_connect(self._name, self._about["url"]))
                is_error, data = self._exchange("reset", options)
            except LargeReplyError:
                self.end()
                raise
            except _BROKEN as error:
                self.end()
                if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
                    raise refusal_of_sign_in(self._name) from None
                raise ServerError(f"{self._name} does not answer: {error}.") from None
            if not is_error:
                return data
            self.end()
            if data.get("code") != "CAPACITY_REACHED":
                raise ServerError(f"{self._name} refused the reset: {self._complaint(data)}")
            time.sleep(seconds)
        raise ServerError(f"{self._name} has no free session. Stop an episode that is open on it.")

    def _complaint(self, error: Json) -> str:
        text = replies.complaint(error.get("errors"), error.get("message"))
        return without_the_token(self._name, text)

    def _exchange(self, kind: str, data: Json) -> tuple[bool, Json]:
        if self._socket is None:
            raise ConnectionError
        # A server that turns a session away says why and closes, perhaps before this is sent.
        with suppress(WebSocketException):
            self._socket.send(json.dumps({"type": kind, "data": data}))
        try:
            reply = plain(parse_json(self._socket.recv(_REPLY_SECONDS)), convert=nearest_json)
        except TooLargeError:
            raise LargeReplyError(self._name) from None
        except ConnectionClosed as error:
            # A server that finds our message too big closes first, and with the same code.
            if (
                error.sent
                and error.sent.code == CloseCode.MESSAGE_TOO_BIG
                and not error.rcvd_then_sent
            ):
                raise LargeReplyError(self._name) from None
            raise
        if not isinstance(reply, dict) or not isinstance(reply.get("data"), dict):
            raise InvalidInputError("its reply is not OpenEnv's")
        return reply.get("type") == "error", reply["data"]


def has_a_socket(name: str, url: str) -> bool:
    try:
        with _connect(name, url) as socket, suppress(*_BROKEN):
            socket.send(_CLOSE)
    except _BROKEN:
        return False
    return True


def _connect(name: str, url: str) -> ClientConnection:
    return connect(
        "ws" + url.removeprefix("http") + "/ws",
        additional_headers=sign_in_headers(name),
        open_timeout=_CONNECT_SECONDS,
        close_timeout=1,
        max_size=MOST_BYTES,
    )
