"""An episode's log as a conversation. With no memory of its own, a model can join anywhere."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from envcore.core.contract.environment import Environment
from envcore.core.data import Json, object_or_empty
from envcore.core.episode import Episode, Refusal, Step
from envcore.core.prompting import REPLY_AS_JSON, Prompting
from envcore.evaluation.agents.llm.replies import Reply, reply_among

# Ever shorter forms for a full context: steps kept, and characters of earlier results and the last.
SHORTENINGS = ((None, None, None), (None, 400, None), (4, 200, 6000), (1, 200, 1500))


@dataclass(frozen=True)
class PlayedCall:
    id: str
    name: str
    arguments: str
    result: str
    original: Json
    """As the model wrote it. Empty if someone else took the step."""


@dataclass(frozen=True)
class Message:
    """The results of an assistant's calls follow it."""

    role: str
    text: str = ""
    calls: list[PlayedCall] = field(default_factory=list)
    reply: Reply | None = None
    """Where the model that is now asked wrote it."""


def conversation(
    env: Environment,
    episode: Episode,
    refused: Sequence[Refusal],
    player: str,
    prompting: Prompting,
    shortening: int = 0,
) -> list[Message]:
    kept, earlier, latest = SHORTENINGS[shortening]
    first = prompting.first_shown(env, episode.scenario.brief, episode.steps)
    steps = episode.steps[first:][-kept:] if kept else episode.steps[first:]
    opening = _text(prompting.seen(env, episode, first), latest)
    if left_out := len(episode.steps) - first - len(steps):
        opening += f"\n\n[Your first {left_out} steps are left out to save room.]"
    messages = [
        Message("system", prompting.system_prompt(env, episode.scenario.brief)),
        Message("user", opening),
    ]
    results = [
        _text(
            prompting.seen(env, episode, step.index + 1), latest if step is steps[-1] else earlier
        )
        for step in steps
    ]
    if prompting.style == "text":
        for step, result in zip(steps, results, strict=True):
            messages += [Message("assistant", _text(step.action)), Message("user", result)]
    else:
        messages += _calling(env, steps, results, player)
    advice = REPLY_AS_JSON if prompting.style == "text" else "Call one of the tools."
    for refusal in refused:
        if not refusal.is_error:
            messages += _refused(refusal, advice, latest or 4000)
    return messages


def _calling(
    env: Environment, steps: Sequence[Step], results: Sequence[str], player: str
) -> Iterator[Message]:
    """Calls that came in one reply go back in one message, as Gemini demands."""
    message, unplayed, used_ids = None, list[Json](), set[str]()
    for step, result in zip(steps, results, strict=True):
        is_own = step.by.actor == player
        if message is None or step.by.calls or not (is_own and unplayed):
            if message:
                yield message
            reply = reply_among(step.by.calls) if is_own else None
            message, unplayed = Message("assistant", reply=reply), [*(reply or Reply()).tool_calls]
        original = unplayed.pop(0) if unplayed else {}
        call_id = original.get("id")
        if not call_id or not isinstance(call_id, str) or call_id in used_ids:
            # Nine letters and digits, which is what the strictest endpoints take.
            call_id = f"call{step.index:05}"
        used_ids.add(call_id)
        name, arguments = env.as_tool_call(step.action)
        written = _text(object_or_empty(arguments))
        message.calls.append(PlayedCall(call_id, name, written, result, original))
    if message:
        yield message


def _refused(refusal: Refusal, advice: str, limit: int) -> list[Message]:
    reply = reply_among(refusal.calls)
    said = reply.text if reply else refusal.reasoning
    said = said if refusal.attempt is None else _text(refusal.attempt)
    return [
        Message("assistant", (said or "(nothing)")[:limit], reply=reply),
        Message("user", f"That was refused: {refusal.reason} {advice}"),
    ]


def _text(value: object, limit: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if limit is None or len(text) <= limit else f"{text[:limit]}… [cut to save room]"
