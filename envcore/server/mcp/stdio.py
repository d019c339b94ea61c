"""MCP over standard input and output: one message a line."""

import sys

from pydantic_core import to_json

from envcore.core.data import Json, parse_json
from envcore.core.errors import InvalidInputError
from envcore.runtime.client_session import ClientSession
from envcore.server.mcp import rpc
from envcore.server.wire import MAX_BODY_BYTES


def serve_stdio(client: ClientSession) -> None:
    for line in sys.stdin.buffer:
        if line.strip() and (reply := _reply(client, line)):
            sys.stdout.buffer.write(to_json(reply) + b"\n")
            sys.stdout.buffer.flush()


def _reply(client: ClientSession, line: bytes) -> Json | None:
    if len(line) > MAX_BODY_BYTES:
        return rpc.failure(rpc.INVALID_REQUEST, f"The limit is {MAX_BODY_BYTES:,} bytes a message.")
    try:
        message = parse_json(line)
    except InvalidInputError as error:
        return rpc.failure(rpc.PARSE_ERROR, str(error))
    return rpc.answer(client.service, client.env.name, message, lambda: client)
