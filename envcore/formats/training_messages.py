"""An episode as the chat messages that a model is trained on."""

from envcore.core import conversation
from envcore.core.contract.environment import Environment
from envcore.core.contract.reading import LogReader
from envcore.core.data import Json, text_or_json
from envcore.core.episode import Episode, Step

_ROLES = ("system", "user", "assistant", "tool")


def messages(reader: LogReader, episode: Episode, count: int) -> list[Json]:
    """The conversation up to the result of step `count`."""
    if not isinstance(reader, Environment):
        return _recorded(reader, episode, count)
    found = [
        {"role": "system", "content": reader.instructions(episode.scenario.brief)},
        {"role": "user", "content": text_or_json(episode.first_observation)},
    ]
    for step in episode.steps[:count]:
        found += [acting(reader, step.action), _result(reader, step, step.observation)]
    return found


def acting(reader: LogReader, action: Json) -> Json:
    if conversation.is_reply(action) and not isinstance(reader, Environment):
        return {"role": "assistant", "content": action["text"]}
    name, arguments = reader.as_tool_call(action)
    call = {"type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


def has_attachments(episode: Episode) -> bool:
    """Such as images, of which a message's text holds only a mention."""
    seen = [episode.first_observation, *(step.observation for step in episode.steps)]
    heard = [message for one in seen for message in conversation.messages_in(one)]
    told = [step.metadata or {} for step in episode.steps]
    return any("attachments" in holder for holder in (*seen, *heard, *told))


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
