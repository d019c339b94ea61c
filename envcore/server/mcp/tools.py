"""The tools that an MCP client sees: the environment's own, and two for the episode."""

from pydantic_core import to_json

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError, InvalidInputError, PlaythroughError
from envcore.core.tools import tool_call, tool_listing
from envcore.runtime.client_session import ClientSession
from envcore.runtime.reply import latest_reply

BRIEFING = "get_briefing"
START = "start_episode"
INSTRUCTIONS = f"Call {BRIEFING} first. When an episode is done, {START} begins another."


def list_tools(client: ClientSession) -> list[Json]:
    """All of them whatever the task, since clients keep the list from one episode to the next.

    Only a collection's own labels change them.
    """
    env, brief = client.env, client.brief()
    start = tool_listing(START, "Start another episode, and get its briefing.", env.options)
    start["input_schema"]["properties"]["task_id"] = {
        "type": "string",
        **({} if brief else {"enum": [str(task.task_id) for task in env.tasks]}),
    }
    briefing = {
        "name": BRIEFING,
        "description": "The task, the rules, and where the episode stands. It costs nothing.",
        "input_schema": {"type": "object", "properties": {}},
    }
    return [
        {
            "name": tool["name"],
            "description": tool["description"],
            "inputSchema": tool["input_schema"],
        }
        for tool in (briefing, *env.tools(brief), start)
    ]


def call_tool(client: ClientSession, name: str, arguments: object) -> Json:
    """What a model can correct comes back as a result with `isError`, not as a protocol error."""
    try:
        data = _called(client, name, arguments)
    except PlaythroughError as error:
        advice = f" Call {START}." if isinstance(error, ConflictError) and name != START else ""
        data = {"error": f"{error}{advice}"}
    return {
        "content": [{"type": "text", "text": to_json(data).decode()}],
        "structuredContent": data,
        "isError": bool(data.get("observation", data).get("error")) and name != BRIEFING,
        # Where OpenEnv's client looks.
        "data": data,
    }


def _called(client: ClientSession, name: str, arguments: object) -> Json:
    if name == BRIEFING:
        return _briefing(client, client.service.episode(client.started()))
    if name == START:
        if not isinstance(arguments, dict):
            raise InvalidInputError("arguments should be an object of reset options.")
        # The same kind of episode as the session began with, but not the very same one.
        options = client.first_options(arguments)
        usual = {k: v for k, v in options.items() if k not in ("seed", "episode_id")}
        return _briefing(client, client.reset(usual | arguments))
    return vars(latest_reply(client.service.step(client.started(), tool_call(name, arguments))))


def _briefing(client: ClientSession, episode: Episode) -> Json:
    count = len(episode.steps)
    return {
        "episode_id": episode.id,
        "instructions": client.env.instructions(episode.scenario.brief),
        "tool_names": [tool["name"] for tool in client.env.tools(episode.scenario.brief)],
        **({"first_observation": episode.first_observation} if count else {}),
        "observation": episode.observation_after(count),
        "step_count": count,
        "done": not episode.is_open,
    }
