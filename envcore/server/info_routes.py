"""The routes that describe an environment and change nothing."""

from collections.abc import Sequence

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.errors import ForbiddenError
from envcore.core.scenario import Task
from envcore.evaluation.runs.baseline import baseline
from envcore.runtime.grader import grade
from envcore.runtime.guest_quota import START
from envcore.runtime.service import EpisodeService
from envcore.runtime.stored_data import find_collection_task
from envcore.runtime.visitors import service_for
from envcore.server.threads import READING, WRITING
from envcore.server.wire import RELEASE, documented_body, json_body, json_reply

_STATE_SCHEMA = {
    "title": "State",
    "type": "object",
    "properties": {"episode_id": {"type": "string"}, "step_count": {"type": "integer"}},
    "required": ["episode_id", "step_count"],
}


def info_routes(
    env: Environment, service: EpisodeService, others: Sequence[APIRouter], served: Sequence[str]
) -> APIRouter:
    router = APIRouter(tags=[env.name])
    about = {"name": env.name, "description": env.description, "version": RELEASE}

    usual_agent = "heuristic" if "heuristic" in env.agents else "random"

    def catalogue() -> Json:
        return {**_listed(env.tasks), **env.catalogue()}

    def task_of(request: Request, collection: str | None) -> Task | None:
        return find_collection_task(service_for(service, request.headers), env, collection)

    @router.get("/health")
    async def health() -> Response:
        return json_reply({"status": "healthy", "ready": True, "version": RELEASE})

    @router.get("/metadata")
    def metadata() -> Response:
        return json_reply(about)

    @router.get("/schema")
    def schema(request: Request, collection: str | None = None) -> Response:
        """JSON schemas of the action, the observations and the state."""
        task = task_of(request, collection)
        return json_reply({**env.schemas(task.details if task else {}), "state": _STATE_SCHEMA})

    @router.get("/tasks")
    def tasks(request: Request, collection: str | None = None) -> Response:
        """The tasks and a summary of the built-in data, or the task of a collection's labels."""
        task = task_of(request, collection)
        return json_reply(_listed([task]) if task else catalogue())

    @router.get("/manifest")
    def manifest() -> Response:
        routes = (route for group in (*others, router) for route in group.routes)
        paths = sorted({route.path for route in routes if isinstance(route, APIRoute)})
        return json_reply({**about, **catalogue(), "api_endpoints": paths})

    @router.get("/sample_action")
    def sample_action(request: Request, collection: str | None = None) -> Response:
        """One fixed, valid action."""
        task = task_of(request, collection)
        return json_reply(env.sample_action(task.details if task else {}))

    @router.get("/baseline", name="baseline")
    async def get_baseline(request: Request, agent: str = usual_agent) -> Response:
        """A built-in agent's measured score on each task; with `llm`, the configured model's."""
        if agent == "llm":
            (await READING.run(service_for, service, request.headers)).caller.require("use_model")
        if agent == "llm" and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise ForbiddenError("A link from another site cannot spend the model's key.")
        return json_reply(await WRITING.run(baseline, service, env.name, agent))

    @router.get("/list_environments")
    def list_environments() -> Response:
        return json_reply(served)

    @router.post("/grader", openapi_extra=documented_body(env.grader_schema()))
    async def grader(request: Request) -> Response:
        """Score actions without starting an episode. The test split is refused."""
        body = await json_body(request)

        def graded() -> Json:
            theirs = service_for(service, request.headers)
            theirs.caller.require("grade")
            theirs.spend(START)
            return grade(env, body, theirs)

        return json_reply(await READING.run(graded))

    return router


def _listed(tasks: Sequence[Task]) -> Json:
    listed = [{**task.model_dump(exclude={"details"}), **task.details} for task in tasks]
    return {"task_count": len(listed), "tasks": listed}
