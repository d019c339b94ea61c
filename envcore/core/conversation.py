"""How a conversation lies in a recorded episode.

A step is a tool call or a reply. What others say next is in its observation, under `messages`,
and a tool's answer under `result`.
"""

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.tools import is_tool_call

SAID = "said"
"""In a step's metadata: what the agent said along with a tool call. Its reasoning ends with it."""
JOINED = "joined"
"""In a step's metadata: the call was made in one message with the step before."""


def is_conversation(episode: Episode) -> bool:
    """As against the log of a game, whose observations may hold anything."""
    seen = (episode.first_observation, *(step.observation for step in episode.steps))
    return all(one.keys() <= {"messages", "result", "attachments"} for one in seen) and all(
        is_reply(step.action) or is_tool_call(step.action) for step in episode.steps
    )


def reply(text: str) -> Json:
    """The action of saying something."""
    return {"type": "message", "text": text}


def is_reply(action: Json) -> bool:
    return action.get("type") == "message" and isinstance(action.get("text"), str)


def messages_in(observation: Json) -> list[Json]:
    """Each has a `role` and a `text`, and may have `attachments`."""
    said = observation.get("messages")
    return said if isinstance(said, list) and all(map(_is_message, said)) else []


def beside_messages(observation: Json) -> Json:
    is_heard = bool(messages_in(observation))
    return {name: part for name, part in observation.items() if name != "messages" or not is_heard}


def opening_words(observation: Json) -> str:
    """All that the user says before the agent's first step."""
    said = (message["text"] for message in messages_in(observation) if message["role"] == "user")
    return "\n".join(said)


def said_with(step: Step) -> str:
    said = (step.metadata or {}).get(SAID)
    return said if isinstance(said, str) else ""


def thoughts_of(step: Step) -> str:
    return (step.by.reasoning or "").removesuffix(said_with(step)).strip()


def is_joined(step: Step) -> bool:
    return (step.metadata or {}).get(JOINED) is True


def _is_message(message: object) -> bool:
    return isinstance(message, dict) and all(
        isinstance(message.get(key), str) for key in ("role", "text")
    )
