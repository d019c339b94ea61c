"""One WebSocket to an OpenEnv server, which is one episode there."""

import json
import time
from contextlib import ExitStack, suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from envcore.core.contract.connection import Connection, DisconnectedError, Judged, Outcome, Servers
from envcore.core.data import Json, parse_json, plain
from envcore.core.episode import Episode, Score, Traffic
from envcore.core.errors import InvalidInputError, ServerError
from envcore.core.rewards.given import components_of, number
from envcore.core.rewards.rules import Finding
from envcore.core.scenario import Scenario
from envcore.core.world import World

_CONNECT_SECONDS, _REPLY_SECONDS = 10, 60
_MOST_BYTES = 16 * 1024 * 1024
# A server frees a session a moment after its socket has closed.
_WAITS_FOR_A_SESSION = (0.05, 0.2, 0.5, 1, 0)
_COMPONENT_KEYS = ("components", "reward_components", "reward_breakdown", "rubric")
# After any other error, the session is gone.
_SURVIVABLE = ("VALIDATION_ERROR", "EXECUTION_ERROR", "INVALID_JSON", "UNKNOWN_TYPE")
_BROKEN = (OSError, WebSocketException, InvalidInputError)


class RemoteSession(Connection):
    """It never reconnects: the server would hand it a blank episode."""

    def __init__(self, name: str, servers: Servers) -> None:
        self._name, self._servers = name, servers
        self._socket: ClientConnection | None = None
        self._open = ExitStack()

    def begin(self, episode: Episode) -> Episode:
        about, scenario = self._servers.server(self._name), episode.scenario
        options = {**scenario.brief["reset"], "seed": scenario.seed}
        envelope = self._reset("ws" + about["url"].removeprefix("http") + "/ws", options)
        brief = {**{k: v for k, v in about.items() if k != "url"}, **scenario.brief}
        changes = {
            "header": episode.header.model_copy(update={"origin": "remote"}),
            "scenario": scenario.model_copy(update={"brief": brief}),
            "first_observation": _observation(envelope),
        }
        return episode.model_copy(update=changes)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        began = time.perf_counter()
        try:
            is_error, data = self._exchange("step", action)
        except _BROKEN:
            raise DisconnectedError(f"The connection to {self._name} was lost.") from None
        traffic = Traffic.since(began, requests=1)
        if is_error and data.get("code") not in _SURVIVABLE:
            raise DisconnectedError(f"{self._name} ended the session: {_complaint(data)}")
        if is_error:
            data = {
                "observation": {"error": {"error_type": data["code"], "message": _complaint(data)}}
            }
        observation = _observation(data)
        findings = []
        if error := observation.get("error"):
            reason = str(error.get("message", error) if isinstance(error, dict) else error)
            findings.append(Finding(kind="error", reason=reason, mistake=True))
        return Outcome(observation, findings, data.get("done") is True, traffic, _judged(data))

    def end(self) -> None:
        if socket := self._socket:
            self._socket = None
            with suppress(*_BROKEN):
                socket.send(json.dumps({"type": "close"}))
            self._open.close()

    def release(self) -> None:
        self.end()

    def _reset(self, url: str, options: Json) -> Json:
        for seconds in _WAITS_FOR_A_SESSION:
            try:
                self._socket = self._open.enter_context(
                    connect(
                        url, open_timeout=_CONNECT_SECONDS, close_timeout=1, max_size=_MOST_BYTES
                    )
                )
                is_error, data = self._exchange("reset", options)
            except _BROKEN as error:
                self.end()
                raise ServerError(f"{self._name} does not answer: {error}.") from None
            if not is_error:
                return data
            self.end()
            if data.get("code") != "CAPACITY_REACHED":
                raise ServerError(f"{self._name} refused the reset: {_complaint(data)}")
            time.sleep(seconds)
        raise ServerError(f"{self._name} has no free session. Stop an episode that is open on it.")

    def _exchange(self, kind: str, data: Json) -> tuple[bool, Json]:
        if self._socket is None:
            raise ConnectionError
        # A server that turns a session away says why and closes, perhaps before this is sent.
        with suppress(WebSocketException):
            self._socket.send(json.dumps({"type": kind, "data": data}))
        reply = plain(parse_json(self._socket.recv(_REPLY_SECONDS)))
        if not isinstance(reply, dict) or not isinstance(reply.get("data"), dict):
            raise InvalidInputError("its reply is not OpenEnv's")
        return reply.get("type") == "error", reply["data"]


def _observation(envelope: Json) -> Json:
    found = envelope.get("observation")
    if not isinstance(found, dict):
        return {"observation": found}
    return {name: part for name, part in found.items() if name != "metadata"}


def _judged(envelope: Json) -> Judged:
    inner = _object(envelope.get("observation"))
    told = _object(inner.get("metadata")) | _object(envelope.get("metadata"))
    anywhere = inner | told
    given = envelope.get("reward")
    reward = float(given) if isinstance(given, bool) else number(given)
    parts = next((anywhere[key] for key in _COMPONENT_KEYS if key in anywhere), None)
    score, success = number(told.get("score")), told.get("success")
    result = Score(
        score=score if score is not None and 0 <= score <= 1 else None,
        success=success if isinstance(success, bool) else None,
    )
    return Judged(reward, components_of(reward, parts), result)


def _complaint(error: Json) -> str:
    details = error.get("errors")
    faults = [
        f"{'.'.join(map(str, detail.get('loc') or ()))}: {detail.get('msg')}."
        for detail in (details if isinstance(details, list) else ())
        if isinstance(detail, dict)
    ]
    return " ".join(faults) or str(error.get("message"))


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}
