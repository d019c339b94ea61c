"""The tools that an MCP client sees: the environment's own, and two for the episode."""

from pydantic_core import to_json

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.errors import ConflictError, InvalidInputError, PlaythroughError
from envcore.core.tools import Effect, tool_call, tool_listing
from envcore.runtime.client_session import ClientSession
from envcore.runtime.error_reports import told
from envcore.runtime.reply import latest_reply

BRIEFING = "get_briefing"
START = "start_episode"
INSTRUCTIONS = f"Call {BRIEFING} first. When an episode is done, {START} begins another."

_EPISODE_ID = "episode_id"
_WHICH_EPISODE = {"type": "string", "description": "As the briefing gave it."}


def list_tools(client: ClientSession, *, with_episode_id: bool = False) -> list[Json]:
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
        _listed(briefing, "reads", with_episode_id),
        *(_listed(tool, env.effect_of(tool["name"]), with_episode_id) for tool in env.tools(brief)),
        _listed(start, "adds", False),
    ]


def _listed(tool: Json, effect: Effect, with_episode_id: bool) -> Json:
    """With no session, a client says in each call which episode it means."""
    schema = tool["input_schema"]
    if with_episode_id:
        schema = schema | {
            "properties": {_EPISODE_ID: _WHICH_EPISODE, **schema.get("properties", {})}
        }
    return {
        "name": tool["name"],
        "description": tool["description"],
        "inputSchema": schema,
        "annotations": {
            "readOnlyHint": effect == "reads",
            "destructiveHint": effect in ("changes", "unknown"),
            "openWorldHint": effect == "unknown",
        },
    }


def call_tool(
    client: ClientSession, name: str, arguments: object, *, with_episode_id: bool = False
) -> Json:
    """What a model can correct comes back as a result with `isError`, not as a protocol error."""
    try:
        if (
            with_episode_id
            and isinstance(arguments, dict)
            and _names_an_episode(client, name, arguments)
        ):
            arguments = dict(arguments)
            client = ClientSession(client.service, client.env.name, client.channel)
            client.resume(str(arguments.pop(_EPISODE_ID)))
        data = _called(client, name, arguments)
    except PlaythroughError as error:
        advice = f" Call {START}." if isinstance(error, ConflictError) and name != START else ""
        data = {"error": told(error) + advice}
    return {
        "content": [{"type": "text", "text": to_json(data).decode()}],
        "structuredContent": data,
        "isError": bool(data.get("observation", data).get("error")) and name != BRIEFING,
        # Where OpenEnv's client looks.
        "data": data,
    }


def _names_an_episode(client: ClientSession, name: str, arguments: Json) -> bool:
    """A tool's own argument of that name is left to it."""
    if name == START or _EPISODE_ID not in arguments:
        return False
    own = (tool["input_schema"] for tool in client.env.tools(None) if tool["name"] == name)
    return not any(_EPISODE_ID in schema.get("properties", ()) for schema in own)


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
