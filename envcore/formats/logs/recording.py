"""A log from elsewhere, on its way to being an episode. What it lacks stays missing."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from envcore.core.contract.reading import RECORDED
from envcore.core.data import Json, parse_json, plain, validated
from envcore.core.episode import TOKEN_COUNTS, Episode, now
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.given import components_of

_NAME_LENGTH = 200
# A log's own nesting lies a few levels down in an episode.
_HEADROOM = -8


@dataclass
class Turn:
    action: Json
    observation: Json = field(default_factory=dict)
    reward: float | None = None
    components: object = None
    error: str | None = None
    reasoning: str | None = None
    usage: Json | None = None
    at: datetime | None = None


@dataclass
class Recording:
    format: str
    player: object = None
    task: object = None
    opening: Json = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)
    score: float | None = None
    success: bool | None = None
    facts: Json = field(default_factory=dict)
    """Whatever else the log says about the whole episode."""
    is_finished: bool = True

    def hear(self, role: str, text: str) -> None:
        """What anyone but the agent says belongs to the result of the agent's last turn."""
        heard = self.turns[-1].observation if self.turns else self.opening
        heard.setdefault("messages", []).append({"role": role, "text": text})

    def episode(self, episode_id: str) -> Episode:
        began = next((turn.at for turn in self.turns if turn.at), None) or now()
        steps = [_step(index, turn, began) for index, turn in enumerate(self.turns)]
        if steps and self.is_finished:
            steps[-1]["done"] = True
        facts = {name: fact for name, fact in self.facts.items() if fact not in (None, {}, [], "")}
        fields = {
            "header": {
                "id": episode_id,
                "player": _name(self.player, "agent"),
                "channel": "import",
                "origin": "foreign",
                "started_at": began.isoformat(),
            },
            "engine_version": 0,
            "scenario": {
                "env": RECORDED,
                "task_id": _name(self.task, self.format),
                "seed": 0,
                "split": "train",
                "step_limit": len(steps) + 1,
                "brief": {"format": self.format, "facts": facts},
                "world": {},
                "hidden": {},
            },
            "rules": {"name": "as recorded"},
            "first_observation": self.opening,
            "steps": steps,
            "status": "finished" if self.is_finished else "interrupted",
            "result": {"score": self.score, "success": self.success},
        }
        return validated(Episode, plain(fields, depth=_HEADROOM))


def message(text: str) -> Json:
    """The action of saying something."""
    return {"type": "message", "text": text}


def moment(value: object) -> datetime | None:
    with suppress(ValueError, OverflowError):
        found = datetime.fromisoformat(str(value))
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    return None


def text_of(content: object) -> str:
    """A string, or a list of parts of which only text can be shown."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict) and isinstance(content.get("type"), str):
        return str(content.get("text") or f"[{content['type']}]")
    return content if isinstance(content, str) else "" if content is None else json.dumps(content)


def decoded(value: Any) -> Any:
    """JSON that was written as a string, even twice over. Other text stays as it is."""
    found = value
    with suppress(InvalidInputError):
        while isinstance(found, str):
            found = plain(parse_json(found))
    return found if isinstance(found, dict | list) else value


def object_in(fields: Json, name: str) -> Json:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def objects_in(fields: Json, name: str) -> list[Json]:
    values = fields.get(name) or []
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise InvalidInputError(f"Its {name} should be a list of objects.")
    return values


def usage_of(metrics: Json) -> Json | None:
    return {name: metrics[name] for name in TOKEN_COUNTS if type(metrics.get(name)) is int} or None


def _step(index: int, turn: Turn, began: datetime) -> Json:
    errors = [{"kind": "error", "reason": turn.error, "mistake": True}] if turn.error else []
    return {
        "index": index,
        "action": turn.action,
        "observation": turn.observation,
        "findings": errors,
        "components": list(map(dict, components_of(turn.reward, turn.components))),
        "reward": turn.reward,
        "done": False,
        "digest": "",
        "changes": {},
        "at": (turn.at or began).isoformat(),
        "by": {"reasoning": turn.reasoning or None, "usage": turn.usage},
    }


def _name(value: object, otherwise: str) -> str:
    words = str(value).split() if isinstance(value, str | int) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:_NAME_LENGTH] or otherwise
