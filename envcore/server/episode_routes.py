"""The routes that play an episode: reset, step, stop, state and the log."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, quoted, storable
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.runtime.reply import (
    Reply,
    asks_for_tools,
    episode_log,
    latest_reply,
    state,
    stop_reply,
    tools_reply,
)
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.threads import READING, WRITING
from envcore.server.wire import STORE, documented_body, expected_step, json_body, json_reply

CHANNEL = "http"

_NAMES_EPISODE = {
    "parameters": [
        {"name": "X-Episode-Id", "in": "header", "schema": {"type": "string"}},
        {"name": "episode_id", "in": "query", "schema": {"type": "string"}},
    ]
}
# OpenEnv's HTTP clients may send these beside a wrapped action.
_BESIDE_AN_ACTION = ("action", "timeout_s", "request_id")


def episode_routes(env: Environment, shared_service: EpisodeService) -> APIRouter:
    router = APIRouter(tags=[env.name])

    def latest(service: EpisodeService) -> str | None:
        return service.store.listings.latest_id(env.name, service.caller.name, CHANNEL)

    def resolve(service: EpisodeService, named: str | None) -> str:
        if named is None:
            if found := latest(service):
                return found
            raise ConflictError("There is no episode yet. POST /reset first.")
        if (actual := service.last_known(named).scenario.env) != env.name:
            raise NotFoundError(f"Episode {quoted(named)} is under /envs/{actual}.")
        return named

    def act(
        service: EpisodeService, named: str | None, action: object, expected: int | None
    ) -> Json:
        if not asks_for_tools(action):
            service.caller.require("play")
            return _envelope(service.step(resolve(service, named), action, expected))
        if named is None and not latest(service):
            return vars(tools_reply(env, None))
        return _envelope(
            service.view(resolve(service, named)), lambda episode: tools_reply(env, episode)
        )

    async def answer(request: Request, work: Callable[[EpisodeService], Json]) -> Response:
        threads = READING if request.method == "GET" else WRITING
        reply = await threads.run(lambda: work(service_for(shared_service, request.headers)))
        return json_reply(reply)

    @router.post("/reset", openapi_extra=documented_body(env.options.model_json_schema()))
    async def reset(request: Request) -> Response:
        """Start an episode."""
        options = await json_body(request)
        if twice := options.keys() & request.query_params.keys():
            raise InvalidInputError(f"{min(twice)} is given in both the query and the body.")
        options |= request.query_params
        if STORE in options and STORE not in env.options.model_fields:
            raise InvalidInputError(
                f"{STORE} works over WebSocket (/ws), where the connection holds the episode."
            )
        return await answer(
            request, lambda service: _envelope(service.start(env.name, options, CHANNEL))
        )

    @router.post("/step", openapi_extra=_NAMES_EPISODE | documented_body(env.schemas({})["action"]))
    async def step(request: Request) -> Response:
        """Take a step. The action is the body, or under `action`; `step` makes a retry safe."""
        body = await json_body(request)
        named, expected = _named(request, body), expected_step(body)
        action = _unwrapped(body)
        return await answer(request, lambda service: act(service, named, action, expected))

    @router.post("/stop", openapi_extra=_NAMES_EPISODE)
    async def stop(request: Request) -> Response:
        """End the episode where it stands, and score it."""
        named = _named(request, await json_body(request))
        return await answer(
            request, lambda service: _envelope(service.stop(resolve(service, named)), stop_reply)
        )

    @router.get("/state", openapi_extra=_NAMES_EPISODE)
    async def get_state(request: Request) -> Response:
        """Progress so far."""
        return await answer(
            request, lambda service: state(service.view(resolve(service, _named(request, {}))))
        )

    @router.get("/instructions", openapi_extra=_NAMES_EPISODE)
    async def get_instructions(request: Request) -> Response:
        """The rules of the episode as a system prompt; before any reset, the default task's."""

        def instructions(service: EpisodeService) -> Json:
            if named := _named(request, {}) or latest(service):
                scenario = service.last_known(resolve(service, named)).scenario
            else:
                scenario = env.scenario(env.task(None), 0, env.options(), None)
            return {"episode_id": named, "instructions": env.instructions(scenario.brief)}

        return await answer(request, instructions)

    @router.get("/episode_log", openapi_extra=_NAMES_EPISODE)
    async def get_log(request: Request) -> Response:
        """The whole trajectory."""
        return await answer(
            request,
            lambda service: episode_log(service.view(resolve(service, _named(request, {})))),
        )

    return router


def _envelope(episode: Episode, reply: Callable[[Episode], Reply] = latest_reply) -> Json:
    return {**vars(reply(episode)), "state": state(episode)}


def _named(request: Request, body: Json) -> str | None:
    places = (
        request.headers.get("x-episode-id"),
        request.query_params.get("episode_id"),
        body.pop("episode_id", None),
    )
    names = {storable(str(name)) for name in places if name is not None}
    if len(names) > 1:
        raise InvalidInputError("The request names two different episodes.")
    return next(iter(names), None)


def _unwrapped(body: Json) -> object:
    if not isinstance(body.get("action"), dict):
        return body
    if stray := [key for key in body if key not in _BESIDE_AN_ACTION]:
        raise InvalidInputError(f"{quoted(stray[0])} belongs inside action, not beside it.")
    return body["action"]
