"""One tool call: running it on a world, and what the step then comes to."""

from collections.abc import Sequence

from envcore.core.contract.connection import Outcome
from envcore.core.data import Json, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.calendar import findings
from envcore.envs.calendar.actions import observation
from envcore.envs.calendar.failures import UNKNOWN_TOOL, ToolError, invalid
from envcore.envs.calendar.faults import raise_any_fault
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.tools.base import Call

_JUDGED_TABLES = ("events", "calendars", "list")


def run(scenario: Scenario, call: Call, action: Json) -> Json | None:
    name = action["tool_name"]
    if name not in scenario.brief["tools"]:
        hint = f"This task offers: {', '.join(scenario.brief['tools'])}."
        raise invalid(f"There is no tool {quoted(name)} here.", hint, UNKNOWN_TOOL)
    tool = TOOLS[name]
    if tool.accepts:
        if scenario.brief["faults"]:
            raise_any_fault(call, scenario.brief["faults"])
        _require_scope(scenario.hidden["scopes"], tool.accepts)
    try:
        arguments = validated(tool, tool.own_arguments(call, action["arguments"]))
    except InvalidInputError as error:
        raise invalid(str(error)) from None
    if rival := due_rival(scenario, call.world, name):
        call.world.put("events", rival["id"], rival)
    return arguments.run(call)


def due_rival(scenario: Scenario, world: World, tool_name: str) -> Json | None:
    """A colleague's event, which gets in just before the player's first booking."""
    rival: Json | None = scenario.hidden.get("rival")
    is_due = rival and tool_name == "create_event" and rival["id"] not in world["events"]
    return rival if is_due else None


def outcome(
    scenario: Scenario, world: World, name: str, result: Json | None, error: ToolError | None
) -> Outcome:
    said = result["outcome"] if result and name == "finish" else None
    found = findings.call_findings(name, error)
    if scenario.brief["graded"] and (said or world.changes().keys() & _JUDGED_TABLES):
        found += findings.task_findings(scenario, world, said)
    return Outcome(observation(name, result, error), found, finished=said is not None)


def _require_scope(held: Sequence[str], accepted: Sequence[str]) -> None:
    covers_all = "calendar" in held and accepted[0].startswith("calendar.")
    if not covers_all and not set(held).intersection(accepted):
        raise ToolError(
            "permission",
            403,
            "insufficientPermissions",
            f"This episode's token lacks the scope {accepted[-1]}.",
            f"It has {', '.join(held)}. Renewing it adds none.",
            recoverable=False,
        )
