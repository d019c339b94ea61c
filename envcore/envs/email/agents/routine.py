"""Working a shift with any way of labelling. It sees only observations."""

from collections.abc import Callable
from dataclasses import dataclass

from envcore.core.data import Json
from envcore.envs.email.look_ups import suggested_inputs

FOLLOW_UP_SUBJECT = "Following up: "
_NEXT_PRIORITY = {"low": "medium", "medium": "high", "high": "high"}


@dataclass(frozen=True)
class Routine:
    """Open what seems most urgent, look something up if that seems useful, and decide."""

    labels: Callable[[Json], Json]
    """From an observation, whose `tool_result` is that of the look-up."""
    urgency: Callable[[Json], float] = lambda row: 0.0
    tool: Callable[[Json], str | None] = lambda email: None

    def __call__(self, observation: Json) -> Json:
        if (email := observation["current_email"]) is None:
            queue = observation["queue"]
            return {"open": max(queue, key=self.urgency)["email_id"]} if queue else {"wait": True}
        if observation["tool_result"] is None and (tool := self.tool(email)):
            return {"use_tool": tool, "tool_input": suggested_inputs(email)[tool]}
        return self.labels(observation)


def as_follow_up(labels: Json) -> Json:
    """What a follow-up needs, given what its first email did."""
    action = "escalate" if labels["priority"] == "high" else labels["action"]
    return {**labels, "priority": _NEXT_PRIORITY[labels["priority"]], "action": action}


def first_email(email: Json) -> Json | None:
    """The email that a follow-up quotes."""
    if not email["subject"].startswith(FOLLOW_UP_SUBJECT):
        return None
    quoted = (line[2:] for line in email["email_text"].splitlines() if line.startswith(">"))
    subject = email["subject"].removeprefix(FOLLOW_UP_SUBJECT)
    return {**email, "subject": subject, "email_text": "\n".join(quoted)}
