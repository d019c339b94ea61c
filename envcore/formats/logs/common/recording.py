"""A log from elsewhere, on its way to being an episode. What it lacks stays missing."""

from dataclasses import dataclass, field
from datetime import datetime

from envcore.core import conversation
from envcore.core.contract.files import Problem
from envcore.core.contract.reading import REAL_TASK, RECORDED
from envcore.core.data import Json, content_hash, nearest_json, plain, validated
from envcore.core.episode import Episode, now
from envcore.core.rewards.given import components_of
from envcore.formats.logs.common.fields import others_in

NO_NUMBER = "A value that is no number is kept, and counts in no reward."

_NAME_LENGTH = 200
_QUOTED_LENGTH = 40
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
    latency_ms: float | None = None
    metadata: Json = field(default_factory=dict)
    findings: list[Json] = field(default_factory=list)


@dataclass
class Recording:
    format: str
    player: object = None
    task: object = None
    real_task: object = None
    """Where its content shows that `task` is not the one that it played."""
    benchmark: object = None
    """The set that the task is from."""
    opening: Json = field(default_factory=dict)
    tools: object = None
    turns: list[Turn] = field(default_factory=list)
    reward: float | None = None
    """Of the whole episode. It is paid at the last step, unless steps have their own."""
    components: object = None
    measures: dict[str, float] = field(default_factory=dict)
    """Figures of which some, under weights that the log does not give, make up the reward."""
    score: float | None = None
    success: bool | None = None
    checks: list[Json] = field(default_factory=list)
    """Each has a `name`, and may say whether it `passed` and give an `explanation`."""
    usage: Json | None = None
    """Of the whole episode, for a log that has none for its steps."""
    metadata: Json = field(default_factory=dict)
    facts: Json = field(default_factory=dict)
    """Whatever else the log says about the whole episode."""
    at: datetime | None = None
    is_finished: bool = True
    error: str | None = None
    warnings: list[Problem] = field(default_factory=list)

    @property
    def result(self) -> float | None:
        return self.reward if self.score is None else self.score

    def hear(self, role: str, text: str, **more: object) -> None:
        """What anyone but the agent says belongs to the result of the agent's last turn."""
        heard = self.turns[-1].observation if self.turns else self.opening
        heard.setdefault("messages", []).append({"role": role, "text": text, **others_in(more)})

    def warn(self, reason: str, detail: str = "") -> None:
        self.warnings.append(Problem("", reason, detail))

    def last_turn(self) -> Turn:
        """An agent that never answered gets an empty reply, which can carry its result."""
        if not self.turns:
            self.turns.append(Turn(conversation.reply("")))
        return self.turns[-1]

    def episode(self, episode_id: str, run_id: str | None = None) -> Episode:
        self._place_totals()
        began = self.at or next((turn.at for turn in self.turns if turn.at), None) or now()
        steps = [step_fields(index, turn, began) for index, turn in enumerate(self.turns)]
        status = "finished" if self.is_finished else "interrupted"
        if self.error and self.result is None:
            status = "errored"
        if steps and status == "finished":
            steps[-1]["done"] = True
        brief = {"format": self.format, "facts": others_in(self.facts)}
        brief |= others_in({REAL_TASK: as_name(self.real_task)})
        fields = {
            "header": {
                "id": episode_id,
                "player": as_name(self.player) or run_id or "agent",
                "channel": "import",
                "run_id": run_id,
                "origin": "foreign",
                "started_at": began.isoformat(),
                "metadata": others_in(self.metadata) or None,
            },
            "engine_version": 0,
            "scenario": {
                "env": RECORDED,
                "task_id": as_name(self.task) or self._task_by_its_opening(),
                "seed": 0,
                "split": "train",
                "collection": as_name(self.benchmark),
                "step_limit": len(steps) + 1,
                "brief": brief | others_in({"tools": self.tools, "checks": self.checks}),
                "world": {},
                "hidden": {},
            },
            "rules": {"name": "as recorded"},
            "first_observation": self.opening,
            "steps": steps,
            "status": status,
            "end_reason": self.error,
            "result": {"score": self.score, "success": self.success},
        }
        return validated(Episode, plain(fields, _HEADROOM, nearest_json))

    def _place_totals(self) -> None:
        if self.reward is not None and all(turn.reward is None for turn in self.turns):
            self.last_turn().reward, self.last_turn().components = self.reward, self.components
        if self.usage and self.turns and not any(turn.usage for turn in self.turns):
            self.turns[-1].usage = self.usage
            self.turns[-1].metadata["usage"] = "That of the whole episode."
        if self.error and self.turns:
            self.turns[-1].findings.append({"kind": "error", "reason": self.error})

    def _task_by_its_opening(self) -> str:
        """With no id, the same request is the same task."""
        if not (opening := conversation.opening_words(self.opening).strip()):
            return self.format
        start = as_name(opening[: _QUOTED_LENGTH * 4]) or ""
        more = "…" * (len(start) > _QUOTED_LENGTH)
        return f"{start[:_QUOTED_LENGTH].rstrip()}{more} ({content_hash(opening)[:8]})"


def step_fields(index: int, turn: Turn, began: datetime) -> Json:
    errors = [{"kind": "error", "reason": turn.error, "mistake": True}] if turn.error else []
    spent = {"usage": turn.usage, "latency_ms": turn.latency_ms}
    return {
        "index": index,
        "action": turn.action,
        "observation": turn.observation,
        "findings": errors + turn.findings,
        "components": list(map(dict, components_of(turn.reward, turn.components))),
        "reward": turn.reward,
        "done": False,
        "digest": "",
        "changes": {},
        "at": (turn.at or began).isoformat(),
        "by": {"reasoning": turn.reasoning or None, **spent},
        "metadata": others_in(turn.metadata) or None,
    }


def as_name(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    words = str(value).split() if isinstance(value, str | int) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:_NAME_LENGTH] or None
