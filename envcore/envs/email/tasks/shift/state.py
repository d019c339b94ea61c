"""A shift in play: the clock, the queue, and what each action does to them.

The world holds only what the player has seen. Its tables are `desk`, `mail` (all that has arrived)
and `returning` (follow-ups on their way).
"""

from envcore.core.contract.connection import Outcome
from envcore.core.data import Json, quoted
from envcore.core.rewards.rules import Finding
from envcore.core.world import Tables, World
from envcore.envs.email import actions
from envcore.envs.email.look_ups import use_tool
from envcore.envs.email.models import LABELS, ObservedEmail
from envcore.envs.email.tasks.shift import consequences, timing

_HISTORY_KEPT = 5


class ShiftState:
    def __init__(self, hidden: Json, world: World) -> None:
        self._hidden, self._plans, self._world = hidden, hidden["mail"], world
        self._progress: Json = dict(world["desk"]["shift"])
        self._found: list[Finding] = []
        self._index = 0

    @classmethod
    def at_the_start(cls, hidden: Json) -> Tables:
        progress: Json = {"clock": 0, "open": None, "acted_on": None, "history": []}
        state = cls(hidden, world := World({"desk": {"shift": progress}}))
        state._deliver()
        return world.snapshot()

    @property
    def is_clear(self) -> bool:
        return not self._waiting() and not self._coming()

    def observation(self, count: int, result: Json | None = None, error: str | None = None) -> Json:
        clock, queue = self._progress["clock"], self._waiting()
        opened = self._plans.get(self._progress["open"])
        return {
            "current_email": opened and {name: opened[name] for name in ObservedEmail.model_fields},
            "inbox_summary": [f"{key}: {mail['subject']}" for key, mail in queue.items()],
            "remaining_emails": len(queue),
            "history": self._progress["history"],
            "step_count": count,
            "tool_result": result,
            "clock": timing.time_of_day(clock),
            "queue": [
                {
                    "email_id": key,
                    **{name: mail[name] for name in ("sender", "subject")},
                    "age_minutes": clock - mail["arrived"],
                }
                for key, mail in queue.items()
            ],
            "error": error and {"error_type": "invalid_args", "message": error},
        }

    def step(self, action: Json, index: int) -> Outcome:
        """An action counts from when it is begun, and the clock then moves on."""
        self._found, self._index = [consequences.ACTION], index
        result, error = None, self._obstacle(action)
        self._progress["acted_on"] = None if error or "wait" in action else self._progress["open"]
        if error:
            self._found.append(Finding(kind="invalid", reason=error, mistake=True))
            minutes = timing.OPENING
        elif "open" in action:
            minutes = self._open(action["open"])
        elif "wait" in action:
            self._progress["open"] = None
            minutes = self._until_the_next_arrival()
        else:
            result = self._look_up(action) if "use_tool" in action else None
            minutes = timing.LOOKING_UP * (result is not None)
            minutes += self._decide(action) if actions.labels_in(action) else 0
        about = f" {self._progress['acted_on']}:" * bool(
            self._progress["acted_on"] and "open" not in action
        )
        entry = f"{timing.time_of_day(self._progress['clock'])}{about} {actions.describe(action)}"
        self._progress["history"] = [*self._progress["history"], entry][-_HISTORY_KEPT:]
        self._progress["clock"] += minutes
        self._pass_deadlines()
        self._deliver()
        self._world.put("desk", "shift", dict(self._progress))
        return Outcome(self.observation(index + 1, result, error), self._found, self.is_clear)

    def _obstacle(self, action: Json) -> str | None:
        if "open" in action and action["open"] not in self._waiting():
            return f"{quoted(action['open'])} is not in the queue."
        if actions.labels_in(action) and self._progress["open"] is None:
            return "No email is open. Open one from the queue first."
        return None

    def _open(self, email_id: str) -> int:
        self._progress["open"] = self._progress["acted_on"] = email_id
        plan = self._plans[email_id]
        self._change(email_id, email_text=plan["email_text"], attachments=plan["attachments"])
        return timing.OPENING

    def _look_up(self, action: Json) -> Json:
        result = use_tool(self._hidden["records"], action["use_tool"], action.get("tool_input", {}))
        if email_id := self._progress["open"]:
            self._change(email_id, results=[*self._world["mail"][email_id]["results"], result])
        return result

    def _decide(self, action: Json) -> int:
        email_id, self._progress["open"] = self._progress["open"], None
        plan, gold = self._plans[email_id], self._hidden["gold"][email_id]
        tools = [result["tool"] for result in self._world["mail"][email_id]["results"]]
        self._found += consequences.of_decision(action, plan, gold, tools)
        self._world.put("answers", email_id, {field: action[field] for field in LABELS})
        self._change(email_id, state="decided", step=self._index)
        if not consequences.mishandling(action, gold):
            self._settle_outage(plan.get("outage"))
        elif "follow_up" in plan:
            self._send_back(
                plan, self._progress["clock"] + timing.UNTIL_IT_COMES_BACK, "mishandled"
            )
        return timing.DECIDING

    def _settle_outage(self, outage: str | None) -> None:
        unsettled = [*self._waiting(), *self._coming()] if outage else []
        for email_id in unsettled:
            if (plan := self._plans[email_id]).get("outage") == outage:
                if email_id not in self._world["mail"]:
                    self._arrive(email_id, self._progress["clock"])
                self._change(email_id, state="settled", step=self._index)
                self._found += consequences.of_settling(plan)

    def _pass_deadlines(self) -> None:
        """An overdue email gives way to its follow-up, but not while it is being read."""
        for email_id, mail in self._waiting().items():
            plan = self._plans[email_id]
            if (
                plan["within"] is None
                or self._progress["clock"] <= mail["arrived"] + plan["within"]
            ):
                continue
            if not mail["overdue"]:
                self._change(email_id, overdue=True)
                self._found += consequences.of_lateness(plan, self._hidden["gold"][email_id])
            if "follow_up" in plan and email_id != self._progress["open"]:
                self._change(email_id, state="missed", step=self._index)
                self._send_back(plan, self._progress["clock"], "missed")

    def _send_back(self, plan: Json, minute: int, why: str) -> None:
        cause = {"email_id": plan["email_id"], "why": why, "step": self._index}
        self._world.put("returning", plan["follow_up"], {"at": minute, "cause": cause})
        self._found.append(consequences.returning(self._plans[plan["follow_up"]]))

    def _deliver(self) -> None:
        for email_id, minute in self._coming().items():
            if minute <= self._progress["clock"]:
                self._arrive(email_id, minute)

    def _arrive(self, email_id: str, minute: int) -> None:
        plan, returning = self._plans[email_id], self._world["returning"].get(email_id, {})
        seen = {name: plan[name] for name in ("sender", "sender_name", "subject")}
        mail = {**seen, "arrived": minute, "state": "waiting", "overdue": False, "results": []}
        self._world.put("mail", email_id, {**mail, "cause": returning.get("cause")})
        self._world.put("returning", email_id, None)

    def _until_the_next_arrival(self) -> int:
        overdue = (
            mail["arrived"] + plan["within"] + 1
            for email_id, mail in self._waiting().items()
            if "follow_up" in (plan := self._plans[email_id])
        )
        clock: int = self._progress["clock"]
        soonest: int = min((*self._coming().values(), *overdue), default=clock + timing.IDLING)
        return max(soonest - clock, 1)

    def _waiting(self) -> dict[str, Json]:
        """The oldest first."""
        mail = self._world["mail"]
        queue = sorted(
            (one["arrived"], key) for key, one in mail.items() if one["state"] == "waiting"
        )
        return {key: mail[key] for _, key in queue}

    def _coming(self) -> dict[str, int]:
        arrived = self._world["mail"]
        coming = {key: record["at"] for key, record in self._world["returning"].items()} | {
            key: plan["arrives"]
            for key, plan in self._plans.items()
            if plan["arrives"] is not None and key not in arrived
        }
        return dict(sorted(coming.items()))

    def _change(self, email_id: str, **fields: object) -> None:
        self._world.put("mail", email_id, {**self._world["mail"][email_id], **fields})
