"""Routes that our browser components call over plain HTTP, without a rerun."""

from collections.abc import Callable

from fastapi import Request, Response
from starlette.routing import Route

from envcore.core.data import Json, plain
from envcore.core.errors import PlaythroughError
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.threads import WRITING
from envcore.server.wire import error_reply, json_body, json_reply


def direct_route(path: str, shared_service: EpisodeService, answer: Callable[..., Json]) -> Route:
    """`answer` is given the caller's service, the body, and the parameters in the path."""

    def answered(request: Request, body: Json) -> Json:
        return answer(
            service_for(shared_service, request.headers), plain(body), **request.path_params
        )

    async def endpoint(request: Request) -> Response:
        try:
            return json_reply(await WRITING.run(answered, request, await json_body(request)))
        except PlaythroughError as error:
            return await error_reply(request, error)

    return Route(path, endpoint, methods=["POST"])
