"""Failures of the office's systems. Each strikes one call of one tool, and none names its cure."""

from typing import Literal

from pydantic import Field

from envcore.core.contract.task_file import Part
from envcore.core.data import Json
from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.tools.base import Tool
from envcore.envs.calendar.world.times import MINUTE
from envcore.envs.office.world.call import OfficeCall

LAG_MINUTES, LIMIT_MINUTES = 5, 10
_LAGGING = ("events", "records")


class Fault(Part):
    kind: Literal["saved", "stale", "lost", "rate_limit"] = Field(
        description="The first three are time-outs. saved: the write went through. stale: it did, "
        f"and reads lag for {LAG_MINUTES} minutes. lost: it did not. rate_limit: the tool is "
        f"refused for {LIMIT_MINUTES} minutes."
    )
    tool: str
    call: int = Field(1, ge=1, description="Which valid call of that tool it strikes")


def run(call: OfficeCall, tool: Tool, faults: list[Json]) -> tuple[Json | None, ToolError | None]:
    """A fault is returned and not raised, because what it leaves in the world must stay."""
    name, state = tool.tool_name, call.world["faults"]
    if state.get(name, {}).get("refused_until", 0) > call.now:
        return None, _too_many()
    lag = state.get("lag")
    if lag and lag["until"] > call.now and name.startswith(("get_", "list_", "query_", "search_")):
        return _read_with_lag(call, tool, lag), None
    result = tool.run(call)
    if not (own := [fault for fault in faults if fault["tool"] == name]):
        return result, None
    count = state.get(name, {}).get("calls", 0) + 1
    kind = next((fault["kind"] for fault in own if fault.get("call", 1) == count), None)
    if kind in ("lost", "rate_limit"):
        call.world.rollback()
    if kind == "stale":
        former = {table: rows for table, rows in call.world.former().items() if table in _LAGGING}
        until = call.now + LAG_MINUTES * MINUTE
        call.world.put("faults", "lag", {"until": until, "as_of": call.local_time, "was": former})
    limit = {"refused_until": call.now + LIMIT_MINUTES * MINUTE} if kind == "rate_limit" else {}
    call.world.put("faults", name, {"calls": count, **limit})
    if kind is None:
        return result, None
    return None, _too_many() if limit else _timed_out()


def _read_with_lag(call: OfficeCall, tool: Tool, lag: Json) -> Json:
    for table, rows in lag["was"].items():
        for key, row in rows.items():
            call.world.put(table, key, row)
    result = tool.run(call) or {}
    call.world.rollback()
    is_affected = tool.tool_name not in ("search_mail", "search_documents", "search_directory")
    return {**result, "servedFromCopyOf": lag["as_of"]} if is_affected else result


def _timed_out() -> ToolError:
    return ToolError("backend", 504, "timeout", "The service did not answer in time.", "")


def _too_many() -> ToolError:
    return ToolError("rate_limit", 429, "rateLimitExceeded", "Too many requests.", "")
