"""An episode as the chat messages that a model is trained on."""

from envcore.core import conversation
from envcore.core.contract.environment import Environment
from envcore.core.contract.reading import LogReader
from envcore.core.data import Json, text_or_json
from envcore.core.episode import Episode, Step
from envcore.core.prompting import Prompting, Style

_ROLES = ("system", "user", "assistant", "tool")


def messages(reader: LogReader, episode: Episode, count: int, prompting: Prompting) -> list[Json]:
    """The conversation up to the result of step `count`."""
    brief = episode.scenario.brief
    if not isinstance(reader, Environment):
        said = _recorded(reader, episode, count)
        if prompting.style == "tools" or not said:
            return said
        told = said.pop(0)["content"] if said[0]["role"] == "system" else ""
        told = prompting.with_actions(told, reader, brief)
        return [*[{"role": "system", "content": told}] * bool(told), *_as_text(reader, said)]
    first = prompting.first_shown(reader, brief, episode.steps[:count])
    found = [
        {"role": "system", "content": prompting.system_prompt(reader, brief)},
        {"role": "user", "content": text_or_json(prompting.seen(reader, episode, first))},
    ]
    for step in episode.steps[first:count]:
        result = _result(reader, step, prompting.seen(reader, episode, step.index + 1))
        heard = (
            result if prompting.style == "tools" else {"role": "user", "content": result["content"]}
        )
        found += [acting(reader, step.action, prompting.style), heard]
    return found


def acting(reader: LogReader, action: Json, style: Style = "tools") -> Json:
    if conversation.is_reply(action) and not isinstance(reader, Environment):
        return {"role": "assistant", "content": action["text"]}
    if style == "text":
        return {"role": "assistant", "content": text_or_json(action)}
    name, arguments = reader.as_tool_call(action)
    call = {"type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


def has_attachments(episode: Episode) -> bool:
    """Such as images, of which a message's text holds only a mention."""
    seen = [episode.first_observation, *(step.observation for step in episode.steps)]
    heard = [message for one in seen for message in conversation.messages_in(one)]
    told = [step.metadata or {} for step in episode.steps]
    return any("attachments" in holder for holder in (*seen, *heard, *told))


def _as_text(reader: LogReader, said: list[Json]) -> list[Json]:
    """The two sides take turns, since some chat templates raise where they do not."""
    found: list[Json] = []
    for message in said:
        role = "assistant" if message["role"] == "assistant" else "user"
        calls = (call["function"] for call in message.get("tool_calls", ()))
        actions = (
            text_or_json(reader.as_action(call["name"], call["arguments"])) for call in calls
        )
        parts = [message["content"], *actions]
        if found and found[-1]["role"] == role:
            parts.insert(0, found.pop()["content"])
        found.append({"role": role, "content": "\n\n".join(filter(None, parts))})
    return found


def _recorded(reader: LogReader, episode: Episode, count: int) -> list[Json]:
    found, turn = _heard(reader, None, episode.first_observation), Json()
    for step in episode.steps[:count]:
        message = acting(reader, step.action)
        if conversation.is_joined(step) and "tool_calls" in turn.keys() & message.keys():
            turn["tool_calls"] += message["tool_calls"]
        else:
            turn = message | {"content": message["content"] or conversation.said_with(step)}
            found.append(turn)
        found += _heard(reader, step, step.observation)
    return found


def _heard(reader: LogReader, step: Step | None, observation: Json) -> list[Json]:
    rest = conversation.beside_messages(observation)
    rest.pop("attachments", None)
    given, found = rest["result"] if rest.keys() == {"result"} else rest, []
    if rest and step and not conversation.is_reply(step.action):
        found.append(_result(reader, step, given))
    elif rest:
        found.append({"role": "user", "content": text_or_json(given)})
    return found + [
        {"role": said["role"] if said["role"] in _ROLES else "user", "content": said["text"]}
        for said in conversation.messages_in(observation)
        if not said.get("unseen")
    ]


def _result(reader: LogReader, step: Step, given: object) -> Json:
    return {
        "role": "tool",
        "name": reader.as_tool_call(step.action)[0],
        "content": text_or_json(given),
    }
