"""OpenEnv's Task API. A task is a set of reset options, and a split has a fixed list of them."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from envcore.core.contract.environment import SEEDS_A_TASK, Environment
from envcore.core.data import Frozen, Json, plain, validated
from envcore.core.scenario import SPLITS, Split
from envcore.server.wire import documented_body, json_body, json_reply


class SplitRequest(Frozen):
    split: Split


class TaskRequest(SplitRequest):
    index: int


class RangeRequest(SplitRequest):
    start: int | None = Field(None, description="As in a Python slice")
    stop: int | None = None


def task_routes(env: Environment) -> APIRouter:
    router = APIRouter(prefix=f"/{env.name}", tags=[env.name])
    indexes = range(len(env.graded_tasks) * SEEDS_A_TASK)

    def options(split: Split, index: int) -> Json:
        return {**env.task_and_seed(index), "split": split}

    @router.get("/splits")
    def splits() -> Response:
        return json_reply([{"name": split, "type": split} for split in SPLITS])

    @router.post("/num_tasks", openapi_extra=documented_body(SplitRequest.model_json_schema()))
    async def num_tasks(request: Request) -> Response:
        validated(SplitRequest, plain(await json_body(request)))
        return json_reply({"num_tasks": len(indexes)})

    @router.post("/task", openapi_extra=documented_body(TaskRequest.model_json_schema()))
    async def task(request: Request) -> Response:
        asked = validated(TaskRequest, plain(await json_body(request)))
        if asked.index not in indexes:
            return json_reply({"detail": f"index should be from 0 to {indexes[-1]}."}, 400)
        return json_reply({"task": options(asked.split, asked.index)})

    @router.post("/tasks", openapi_extra=documented_body(RangeRequest.model_json_schema()))
    @router.post("/task_range", openapi_extra=documented_body(RangeRequest.model_json_schema()))
    async def task_range(request: Request) -> Response:
        asked = validated(RangeRequest, plain(await json_body(request)))
        tasks = [options(asked.split, index) for index in indexes[asked.start : asked.stop]]
        return json_reply({"tasks": tasks, "env_name": env.name})

    return router
