"""Harbor's Agent Trajectory Interchange Format, in and out."""

import json
from importlib.metadata import version

from envcore import registry
from envcore.core import conversation
from envcore.core.contract.environment import Environment
from envcore.core.contract.reading import LogReader
from envcore.core.data import Json, text_or_json
from envcore.core.episode import Episode, Step, tokens_in
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.given import number
from envcore.core.tools import function_tools
from envcore.formats.logs.common.content import Content
from envcore.formats.logs.common.fields import decoded, object_in, objects_in, others_in
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording
from envcore.runtime.player_names import model_in

SCHEMA_VERSION = "ATIF-v1.8"


def is_atif(fields: Json) -> bool:
    """The version may be left out, and then means the newest."""
    if "schema_version" in fields:
        return str(fields["schema_version"]).startswith("ATIF")
    return isinstance(fields.get("agent"), dict) and "steps" in fields


def read_atif(fields: Json) -> Recording:
    agent, extra = object_in(fields, "agent"), object_in(fields, "extra")
    names = dict.fromkeys(str(agent[key]) for key in ("name", "model_name") if agent.get(key))
    kept = ("session_id", "notes", "final_metrics", "continued_trajectory_ref")
    recording = Recording(
        "ATIF",
        player=" · ".join(names),
        task=extra.get("task_id"),
        tools=agent.get("tool_definitions"),
        score=number(extra.get("score")),
        success=extra["success"] if isinstance(extra.get("success"), bool) else None,
        facts={name: fields.get(name) for name in kept},
    )
    if not (steps := objects_in(fields, "steps")):
        raise InvalidInputError("An ATIF trajectory has one or more steps.")
    talk = Conversation(recording)
    for step in steps:
        results = objects_in(object_in(step, "observation"), "results")
        if step.get("source") == "agent":
            _add_agents(talk, step, results)
            continue
        said = [step.get("message"), *(result.get("content") for result in results)]
        parts = [part for one in said for part in (one if isinstance(one, list) else [one])]
        talk.add({"role": step.get("source"), "content": parts})
    if subagents := fields.get("subagent_trajectories"):
        recording.facts["subagent_trajectories"] = subagents
        recording.warn("Subagents' trajectories are kept as they came, and are not steps.")
    return recording


def _add_agents(talk: Conversation, step: Json, results: list[Json]) -> None:
    calls = objects_in(step, "tool_calls")
    said = {name: step.get(name) for name in ("reasoning_content", "timestamp")}
    said |= {"role": "assistant", "content": step.get("message"), "usage": step.get("metrics")}
    said["tool_calls"] = [
        {
            "id": c.get("tool_call_id"),
            "name": c.get("function_name"),
            "arguments": c.get("arguments"),
        }
        for c in calls
    ]
    turns, positions = talk.add(said), dict[str, int]()
    for position, call in enumerate(calls):
        positions.setdefault(repr(call.get("tool_call_id")), position)
    contents: dict[int, Content] = {}
    for result in results:
        position = min(
            positions.get(repr(result.get("source_call_id")), len(turns)), len(turns) - 1
        )
        contents.setdefault(position, Content()).add(result.get("content"))
    for position, content in contents.items():
        seen = {"result": decoded(content.text)} | others_in({"attachments": content.attachments})
        turns[position].observation |= seen
    extra = object_in(step, "extra")
    turns[-1].reward, turns[-1].components = number(extra.get("reward")), extra.get("components")


def atif_text(episode: Episode) -> str:
    """On one line, so that several make a JSON Lines file."""
    return json.dumps(_as_atif(episode)) + "\n"


def _as_atif(episode: Episode) -> Json:
    """ATIF has no field for rewards, so they go under `extra`."""
    scenario, player = episode.scenario, episode.header.player
    reader = registry.reader(scenario.env)
    agent: Json = {"name": player, "version": f"playthrough {version('playthrough')}"}
    steps = _heard(episode.first_observation) if episode.header.origin == "foreign" else []
    if not steps:
        steps = [{"source": "user", "message": text_or_json(episode.first_observation)}]
    if isinstance(reader, Environment):
        agent["tool_definitions"] = function_tools(reader.tools(scenario.brief))
        steps.insert(0, {"source": "system", "message": reader.instructions(scenario.brief)})
    if (named := model_in(player)) and named.model:
        agent["model_name"] = named.model
    for step in episode.steps:
        steps.append(_agent_step(reader, episode, step))
        steps += _heard(step.observation) if episode.header.origin == "foreign" else []
    totals = {f"total_{name}": count for name, count in episode.token_counts.items()}
    facts = scenario.model_dump(include={"env", "task_id", "seed", "split", "collection"})
    return {
        "schema_version": SCHEMA_VERSION,
        "session_id": episode.id,
        "trajectory_id": episode.id,
        "agent": agent,
        "steps": [{"step_id": count, **step} for count, step in enumerate(steps, start=1)],
        "final_metrics": {**totals, "total_steps": len(steps)},
        "extra": {**facts, "rules": episode.rules.name, "status": episode.status}
        | dict(episode.result),
    }


def _agent_step(reader: LogReader, episode: Episode, step: Step) -> Json:
    is_foreign = episode.header.origin == "foreign"
    result = {
        k: v
        for k, v in step.observation.items()
        if k != "messages" or not (is_foreign and _heard(step.observation))
    }
    content = {"content": text_or_json(result["result"] if set(result) == {"result"} else result)}
    written: Json = {
        "source": "agent",
        "timestamp": step.at.isoformat(),
        "message": conversation.said_with(step),
    }
    if is_foreign and conversation.is_reply(step.action):
        written["message"] = step.action["text"]
    else:
        name, arguments = reader.as_tool_call(step.action)
        # ATIF takes only an object, and a model's broken arguments are worth keeping.
        arguments = arguments if isinstance(arguments, dict) else {"malformed": arguments}
        content["source_call_id"] = call_id = f"call_{step.index + 1}"
        call = {"tool_call_id": call_id, "function_name": name, "arguments": arguments}
        written["tool_calls"] = [call]
    optional = {
        "observation": result and {"results": [content]},
        "reasoning_content": conversation.thoughts_of(step),
        "metrics": tokens_in([step.by.usage, *(refusal.usage for refusal in step.by.refused)]),
        # A fork's first steps are its parent's, and belong in no training set twice.
        "is_copied_context": step.index < (episode.header.fork_step or 0),
    }
    extra = step.model_dump(mode="json", include={"reward", "components", "done"})
    written["extra"] = {**extra, "actor": episode.actor(step)}
    return written | {name: value for name, value in optional.items() if value}


def _heard(observation: Json) -> list[Json]:
    return [
        {"source": "user" if said["role"] == "user" else "system", "message": said["text"]}
        for said in conversation.messages_in(observation)
    ]
