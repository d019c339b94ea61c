"""OpenEnv's WebSocket protocol: the one reply to each message."""

import random
from contextlib import suppress

from envcore.core.data import Json, object_or_empty, quoted, storable
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.runtime.client_session import ClientSession
from envcore.runtime.reply import Reply, latest_reply, state, stop_reply
from envcore.server.mcp import rpc
from envcore.server.wire import STORE, expected_step

# Its own, since a plug-in may seed the shared one at each reset.
_DRAWS = random.Random()


class ClosedError(Exception):
    """The client said goodbye."""


def only_reads(message: object) -> bool:
    fields = object_or_empty(message)
    is_wrapped = fields.get("type") == "mcp"
    return fields.get("type") in ("state", "close") or rpc.only_reads(
        fields.get("data") if is_wrapped else message
    )


def answer_mcp(client: ClientSession, message: object) -> Json | None:
    return rpc.answer(client.service, client.env.name, message, lambda: client)


def answer(client: ClientSession, message: object) -> Json:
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
            return {"type": "mcp", "data": answer_mcp(client, data)}
        case "close":
            raise ClosedError
    known = "reset, step, state, stop, mcp or close"
    return error_message(
        "UNKNOWN_TYPE", f"type should be {known}, not {quoted(message.get('type'))}."
    )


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


def error_message(code: str, cause: object) -> Json:
    return {"type": "error", "data": {"code": code, "message": storable(str(cause))}}
