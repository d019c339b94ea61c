"""An episode's log as chat messages. With no memory of its own, a model can join anywhere."""

import json
from collections.abc import Sequence

from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.episode import Episode, Refusal

# Ever shorter forms for a full context: steps kept, and characters of earlier results and the last.
SHORTENINGS = ((None, None, None), (None, 400, None), (4, 200, 6000), (1, 200, 1500))


def conversation(
    env: Environment, episode: Episode, refused: Sequence[Refusal], shortening: int = 0
) -> list[Json]:
    kept, earlier, latest = SHORTENINGS[shortening]
    steps = episode.steps[-kept:] if kept else episode.steps
    opening = _text(episode.first_observation, latest)
    if left_out := len(episode.steps) - len(steps):
        opening += f"\n\n[Your first {left_out} steps are left out to save room.]"
    messages: list[Json] = [
        {"role": "system", "content": env.instructions(episode.scenario.brief)},
        {"role": "user", "content": opening},
    ]
    for step in steps:
        name, arguments = env.as_tool_call(step.action)
        # Nine letters and digits, which is what the strictest endpoints take.
        call_id = f"call{step.index:05}"
        function = {
            "name": name,
            "arguments": _text(arguments if isinstance(arguments, dict) else {}),
        }
        call = {"id": call_id, "type": "function", "function": function}
        result = _text(step.observation, latest if step is steps[-1] else earlier)
        messages += [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": result},
        ]
    for refusal in refused:
        said = refusal.reasoning if refusal.attempt is None else _text(refusal.attempt)
        messages += [
            {"role": "assistant", "content": (said or "(nothing)")[: latest or 4000]},
            {
                "role": "user",
                "content": f"That was refused: {refusal.reason} Call one of the tools.",
            },
        ]
    return messages


def _text(value: object, limit: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if limit is None or len(text) <= limit else f"{text[:limit]}… [cut to save room]"
