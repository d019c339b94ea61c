"""One step: the call, any fault, what people make of it, and how the task then stands."""

from envcore.core.contract.connection import Outcome
from envcore.core.data import Json, quoted, validated
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.calendar.actions import observation
from envcore.envs.calendar.failures import UNKNOWN_TOOL, ToolError, invalid
from envcore.envs.calendar.findings import call_findings
from envcore.envs.office import findings
from envcore.envs.office.grading.state import State
from envcore.envs.office.tools import CALENDAR_TOOLS, TOOLS
from envcore.envs.office.tools.events import briefly
from envcore.envs.office.world import faults, people
from envcore.envs.office.world.call import OfficeCall
from envcore.envs.office.world.messages import SENDING_TOOLS, with_name


def step(scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
    call, name = OfficeCall.at_step(world, scenario.brief, index), action["tool_name"]
    is_graded, start = scenario.brief["graded"], None
    if is_graded and not world["standing"]:
        start = findings.at_the_start(State(scenario, world))
    try:
        result, error = _run(scenario, call, action)
    except ToolError as failure:
        world.rollback()
        result, error = None, failure
    if start:
        world.put("standing", "task", start)
    report = result if name == "finish" else None
    has_written = _note_writes(scenario, call, action)
    arrived = people.deliver(call, scenario, everything=bool(report))
    found = call_findings(name, error)
    if is_graded and (report or has_written or "events" in world.changes()):
        found += findings.task_findings(State(scenario, world, report))
    notices = [] if report else [_notice(world, message) for message in arrived]
    seen = {**observation(name, result, error), "now": call.local_time, "arrived": notices}
    seen["callsLeft"] = scenario.step_limit - index - 1
    return Outcome(seen, found, finished=bool(report))


def _run(
    scenario: Scenario, call: OfficeCall, action: Json
) -> tuple[Json | None, ToolError | None]:
    if (tool := TOOLS.get(action["tool_name"])) is None:
        message = f"There is no tool {quoted(action['tool_name'])} here."
        raise invalid(message, f"The office has: {', '.join(TOOLS)}.", UNKNOWN_TOOL)
    try:
        arguments = validated(tool, tool.own_arguments(call, action["arguments"]))
    except InvalidInputError as error:
        raise invalid(str(error)) from None
    result, fault = faults.run(call, arguments, scenario.hidden["faults"])
    return briefly(result) if result and tool.tool_name in CALENDAR_TOOLS else result, fault


def _note_writes(scenario: Scenario, call: OfficeCall, action: Json) -> bool:
    """Reading and archiving change mail too, and nobody notices those."""
    tables = ("events", "records", "chat", *["mail"] * (action["tool_name"] in SENDING_TOOLS))
    world = call.world
    if not (changes := {name: rows for name, rows in world.changes().items() if name in tables}):
        return False
    for table in changes.keys() - {"chat"}:
        for key in changes[table].keys() - world["touched"].keys():
            world.put("touched", key, {"table": table, "step": call.index})
    event_id = None
    if "events" in changes:
        event_id = action["arguments"].get("eventId", "").strip() or min(changes["events"])
    people.notice(call, State(scenario, world), changes, event_id)
    return True


def _notice(world: World, message: Json) -> Json:
    if "text" in message:
        return {"id": message["id"], "from": "requester", "text": message["text"]}
    return {
        "id": message["id"],
        "from": with_name(world, message["from"]),
        "subject": message["subject"],
    }
