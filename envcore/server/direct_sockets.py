"""Uvicorn's WebSocket protocol, with a way for a route to answer a message as it arrives.

Passing a message through ASGI to the route's task and back takes a tenth of an inbox step.
"""

import time
from collections.abc import Callable
from typing import Any

from starlette.types import Scope
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import State

_EXTENSION = "playthrough.direct"
_POLLS_SECONDS = 0.001


def answer_directly(
    scope: Scope, answer: Callable[[bytes], bytes | None], meanwhile: Callable[[], None]
) -> None:
    """Under any other server this does nothing.

    `answer` gives a reply's text, or None for the route to receive the message as usual.
    `meanwhile` is called once such a reply has been sent.
    """
    if (offer := scope.get("extensions", {}).get(_EXTENSION)) is not None:
        offer.update(answer=answer, meanwhile=meanwhile)


class DirectSocket(WebSocketsSansIOProtocol):
    _route_is_waiting = _has_answered = _is_polling = False
    _polls_until = 0.0

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        self._offer: dict[str, Any] = {}
        if self.response.status_code == 101:
            self.scope["extensions"][_EXTENSION] = self._offer  # type: ignore[assignment]

    async def receive(self) -> Any:
        self._route_is_waiting = True
        try:
            return await super().receive()
        finally:
            self._route_is_waiting = False

    def send_receive_event_to_app(self) -> None:
        came_soon = time.monotonic() < self._polls_until
        if self._is_free() and (reply := self._offer["answer"](b"".join(self.frames))):
            self.frames, self._has_answered = [], True
            self.conn.send_text(reply)
            self.transport.write(b"".join(self.conn.data_to_send()))
            self.loop.call_soon(self._after_a_reply, came_soon)
        else:
            super().send_receive_event_to_app()

    def _is_free(self) -> bool:
        """Replies keep their order, and a client that reads none is not answered for ever."""
        return (
            bool(self._offer)
            and self._route_is_waiting
            and self.queue.empty()
            and self.writable.is_set()
            and self.conn.state is State.OPEN
            # Of messages that arrive together, the route takes all but the first.
            and not self._has_answered
        )

    def _after_a_reply(self, came_soon: bool) -> None:
        self._has_answered = False
        self._offer["meanwhile"]()
        self._polls_until = time.monotonic() + _POLLS_SECONDS
        if came_soon and not self._is_polling:
            self._poll()

    def _poll(self) -> None:
        """Keep the loop awake. On a virtual machine, waking up takes a sixth of an inbox step."""
        self._is_polling = time.monotonic() < self._polls_until
        if self._is_polling:
            self.loop.call_soon(self._poll)
