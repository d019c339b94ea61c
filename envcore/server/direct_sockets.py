"""Uvicorn's WebSocket protocol, with a way for a route to answer a message as it arrives.

Passing a message through ASGI to the route's task and back takes a tenth of an inbox step.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from starlette.types import Scope
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import State

Answer = Callable[[bytes], bytes | None]
"""Gives the text of the reply. With None, the route receives the message as usual."""

_EXTENSION = "playthrough.direct"
_POLLS_SECONDS = 0.001


def answer_directly(scope: Scope, answer: Answer) -> None:
    """Under any other server this does nothing."""
    if socket := scope.get("extensions", {}).get(_EXTENSION):
        socket["answer"] = answer


class DirectSocket(WebSocketsSansIOProtocol):
    _route_is_waiting = _has_answered = False

    def data_received(self, data: bytes) -> None:
        self._has_answered = False
        super().data_received(data)

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        self._offer: dict[str, Any] = {"answer": None}
        self._polling = _Polling(self.loop)
        if self.response.status_code == 101:
            self.scope["extensions"][_EXTENSION] = self._offer  # type: ignore[assignment]

    async def receive(self) -> Any:
        self._route_is_waiting = True
        try:
            return await super().receive()
        finally:
            self._route_is_waiting = False

    def send_receive_event_to_app(self) -> None:
        arrived, answer = time.monotonic(), self._offer["answer"]
        if answer and self._is_free() and (reply := answer(b"".join(self.frames))):
            self.frames, self._has_answered = [], True
            self.conn.send_text(reply)
            self.transport.write(b"".join(self.conn.data_to_send()))
            self._polling.after_a_reply(arrived)
        else:
            super().send_receive_event_to_app()

    def _is_free(self) -> bool:
        """Replies keep their order, and a client that reads none is not answered for ever."""
        return (
            self._route_is_waiting
            and self.queue.empty()
            and self.writable.is_set()
            and self.conn.state is State.OPEN
            # Messages that were sent ahead would hold up the loop for all of their time.
            and not self._has_answered
        )


class _Polling:
    """Keeps the loop awake for a client that answers at once.

    On a virtual machine, going to sleep and waking up again takes a sixth of an inbox step.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._until, self._is_on = loop, 0.0, False

    def after_a_reply(self, arrived: float) -> None:
        came_soon, self._until = arrived < self._until, time.monotonic() + _POLLS_SECONDS
        if came_soon and not self._is_on:
            self._poll()

    def _poll(self) -> None:
        self._is_on = time.monotonic() < self._until
        if self._is_on:
            self._loop.call_soon(self._poll)
