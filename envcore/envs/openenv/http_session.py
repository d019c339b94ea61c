"""An episode on a server that has only POST /reset and /step."""

import time

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_cache_path

from envcore.core import json_schema
from envcore.core.contract.connection import Connection, DisconnectedError, Outcome
from envcore.core.data import Json, content_hash, object_or_empty
from envcore.core.episode import Episode, Traffic
from envcore.core.errors import ServerError
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.openenv import openapi, replies
from envcore.envs.openenv.http_client import Answer, HttpClient, without_the_token

_REPLY_SECONDS = 60
_SECONDS_FOR_A_TURN = 3
_PLACES = ("body", "query", "header")
_GYMNASIUM = {
    2: ("observation", "info"),
    4: ("observation", "reward", "done", "info"),
    5: ("observation", "reward", "terminated", "truncated", "info"),
}


class HttpSession(Connection):
    """Such a server mostly has one state, so a lock keeps this machine's episodes in turn."""

    def __init__(self, name: str, about: Json) -> None:
        self._name, self._about, self._shape = name, about, about["http"]
        self._client = HttpClient(name, about["url"], _REPLY_SECONDS)
        self._places = list(self._shape["places"])
        self._turn: BaseFileLock | None = None
        self._session: dict[str, Json] = {}

    def begin(self, episode: Episode) -> Episode:
        self._take_the_turn()
        try:
            answer = self._reset(episode.scenario)
            if not answer.is_ok:
                raise ServerError(f"{self._name} refused the reset: {self._complaint(answer)}")
            if (reply := _as_a_reply(answer.body)) is None:
                raise ServerError(f"{self._name} answers /reset with something other than JSON.")
            self._session = _session_in(reply, self._shape["step"])
            return replies.begun(episode, self._about, reply)
        except BaseException:
            self.end()
            raise

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        began = time.perf_counter()
        try:
            answers = self._send(action)
        except ServerError as error:
            raise DisconnectedError(str(error)) from None
        answer = answers[-1] if answers[-1].is_ok else answers[0]
        reply = _as_a_reply(answer.body)
        if answer.status in (502, 503, 504) or (answer.is_ok and reply is None):
            raise DisconnectedError(f"{self._name} gave no reply to a step (HTTP {answer.status}).")
        if reply is None or not answer.is_ok:
            reply = replies.refusal(f"HTTP {answer.status}", self._complaint(answer))
        return replies.outcome(reply, Traffic.since(began, requests=len(answers)))

    def end(self) -> None:
        if turn := self._turn:
            self._turn = None
            turn.release()

    def release(self) -> None:
        self.end()

    def _take_the_turn(self) -> None:
        """The system frees the lock of a process that dies."""
        folder = user_cache_path("playthrough", appauthor=False)
        turn = FileLock(
            folder / f"server-{content_hash(self._client.url)[:16]}.lock", thread_local=False
        )
        try:
            turn.acquire(timeout=_SECONDS_FOR_A_TURN)
        except Timeout:
            raise ServerError(
                f"{self._name} plays one episode at a time. Stop the one that is open on it."
            ) from None
        except OSError as error:
            raise ServerError(f"The lock for {self._name} cannot be made: {error}.") from None
        self._turn = turn

    def _reset(self, scenario: Scenario) -> Answer:
        """It gets the seed unless it declares that it takes none, or turns it down."""
        request = self._shape["reset"] or {"body": {}, "query": {}}
        query, body = (
            json_schema.fields(request[place], request[place]) for place in ("query", "body")
        )
        options = dict(scenario.brief["reset"])
        if isinstance(task := options.get("task_id"), str):
            declared = query | body
            name = next((n for n in ("task_id", "task", "task_name") if n in declared), "task_id")
            is_text = declared.get(name, ({}, False))[0].get("type") == "string"
            del options["task_id"]
            options[name] = int(task) if task.isdecimal() and not is_text else task

        def ask(given: Json) -> Answer:
            in_query = {name: value for name, value in given.items() if name in query}
            in_body = {
                name: value for name, value in given.items() if name in body or name not in query
            }
            return self._client.ask("/reset", in_body, in_query)

        if body and "seed" not in query | body:
            return ask(options)
        answer = ask(options | {"seed": scenario.seed})
        is_declared = "seed" in query | body
        return ask(options) if answer.status in (400, 422) and not is_declared else answer

    def _send(self, action: Json) -> list[Answer]:
        """Where the server does not say how it wants an action, the first way that it takes."""
        body, query, header = (self._session.get(place, {}) for place in _PLACES)
        answers = []
        for place in self._places:
            given = {"flat": action, "wrapped": {"action": action}, "query": {}}[place]
            asked = query | (action if place == "query" else {})
            answers.append(self._client.ask("/step", given | body, asked, header))
            if answers[-1].is_ok:
                self._places = [place]
            if answers[-1].status not in (400, 422, 500):
                break
        return answers

    def _complaint(self, answer: Answer) -> str:
        said = object_or_empty(answer.body)
        detail = said.get("detail") or said.get("error") or said.get("message")
        text = replies.complaint(detail, detail or f"It answers with error {answer.status}.")
        return without_the_token(self._name, text)


def _as_a_reply(body: object) -> Json | None:
    """An object with an `observation`, which a server may also send bare or as a tuple."""
    if isinstance(body, list) and len(body) in _GYMNASIUM and isinstance(body[-1], dict):
        return dict(zip(_GYMNASIUM[len(body)], body, strict=True))
    if not isinstance(body, dict):
        return None if body is None else {"observation": body}
    for name in ("observation", "obs", *["state"] * isinstance(body.get("state"), dict)):
        if name in body:
            inner = object_or_empty(body[name])
            told: Json = {key: inner[key] for key in ("reward", "done") if key in inner}
            return told | {
                ("observation" if key == name else key): part for key, part in body.items()
            }
    told = {key: body[key] for key in (*_GYMNASIUM[5], "done") if key in body}
    return told | {"observation": {key: part for key, part in body.items() if key not in told}}


def _session_in(reply: Json, step: Json | None) -> dict[str, Json]:
    """An id that the reset gave, in each place where a step takes one."""
    given = object_or_empty(reply.get("observation")) | object_or_empty(reply.get("info")) | reply
    found: dict[str, Json] = {place: {} for place in _PLACES}
    for place in _PLACES if step else ():
        for name in openapi.names_in(object_or_empty(step)[place]):
            key = name.lower().removeprefix("x-").replace("-", "_")
            if name.lower() in openapi.SESSION_FIELDS and given.get(key) is not None:
                found[place][name] = str(given[key]) if place == "header" else given[key]
    if not step and "session_id" in reply:
        found["body"]["session_id"] = reply["session_id"]
    return found
