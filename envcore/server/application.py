"""The API as an application: alone, or beside the dashboard on its port."""

from functools import cache

from fastapi import FastAPI, Response
from starlette.routing import BaseRoute, Match
from starlette.types import ASGIApp, Receive, Scope, Send

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.errors import NotFoundError, PlaythroughError
from envcore.runtime.service import EpisodeService
from envcore.server.episode_routes import episode_routes
from envcore.server.gate import Gate
from envcore.server.guard import SameSiteGuard
from envcore.server.info_routes import info_routes
from envcore.server.mcp.http import mcp_routes
from envcore.server.request_watch import RequestWatch
from envcore.server.sockets import socket_routes
from envcore.server.task_routes import task_routes
from envcore.server.wire import RELEASE, error_reply, json_reply

# The version of the routes' contract. OpenEnv's validator picks its profile by the first number.
API_VERSION = "1.0.0"


def create_api(service: EpisodeService) -> FastAPI:
    api = _application("Playthrough")
    for env in registry.environments():
        if env.name == registry.DEFAULT:
            _add_routes(api, env, service, served=registry.names())
        else:
            api.include_router(task_routes(env))

    # Made on first use, so that the server's start does not slow with each plug-in.
    @cache
    def application_of(name: str) -> FastAPI:
        env = registry.environment(name)
        if env.name not in registry.names():
            raise NotFoundError(f"{env.title} is played on its own server.")
        own = _application(f"Playthrough: {env.title}")
        _add_routes(own, env, service, served=[name])
        return own

    async def under_envs(scope: Scope, receive: Receive, send: Send) -> None:
        await application_of(scope["path_params"]["env"])(scope, receive, send)

    api.mount("/envs/{env}", under_envs)
    return api


def create_standalone_api(service: EpisodeService) -> ASGIApp:
    api = create_api(service)

    @api.get("/", include_in_schema=False)
    def index() -> Response:
        about = {"name": "playthrough", "status": "healthy", "version": RELEASE}
        return json_reply({**about, "environments": registry.names()})

    return RequestWatch(SameSiteGuard(Gate(api, service)))


class ApiRoutes(BaseRoute):
    """Sends the API its own paths and all of /envs/, and leaves the rest to the dashboard."""

    def __init__(self, api: FastAPI) -> None:
        self._api = api
        self._paths = {*api.openapi()["paths"], api.openapi_url, "/ws"}

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        path = scope["path"].rstrip("/")
        return (Match.FULL if path in self._paths or path.startswith("/envs/") else Match.NONE), {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._api(scope, receive, send)


def _add_routes(api: FastAPI, env: Environment, service: EpisodeService, served: list[str]) -> None:
    routers = [
        episode_routes(env, service),
        socket_routes(env, service),
        mcp_routes(env, service),
        task_routes(env),
    ]
    for router in (*routers, info_routes(env, service, routers, served)):
        api.include_router(router)


def _application(title: str) -> FastAPI:
    # The interactive docs would load their scripts from the internet.
    api = FastAPI(title=title, version=API_VERSION, docs_url=None, redoc_url=None)
    for kind in (PlaythroughError, Exception):
        api.add_exception_handler(kind, error_reply)
    return api
