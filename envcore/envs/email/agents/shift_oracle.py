"""The reference policy: the nearest deadline first, and a look-up where words leave doubt."""

from math import inf

from envcore.core.data import Json
from envcore.core.scenario import Scenario
from envcore.envs.email.look_ups import suggested_inputs
from envcore.envs.email.models import LABELS


class ShiftOracle:
    """It knows the gold, and still pays for the look-ups that a player would need."""

    def __init__(self, scenario: Scenario) -> None:
        self.plans, self.gold = scenario.hidden["mail"], scenario.hidden["gold"]

    def __call__(self, observation: Json) -> Json:
        if (email := observation["current_email"]) is None:
            queue = observation["queue"]
            return (
                {"open": min(queue, key=self.minutes_left)["email_id"]} if queue else {"wait": True}
            )
        if (tool := self.tool_for(email["email_id"])) and observation["tool_result"] is None:
            return {"use_tool": tool, "tool_input": suggested_inputs(email)[tool]}
        return self.labels_for(email["email_id"])

    def minutes_left(self, row: Json) -> float:
        within: int | None = self.plans[row["email_id"]]["within"]
        return inf if within is None else within - int(row["age_minutes"])

    def tool_for(self, email_id: str) -> str | None:
        tool: str | None = self.gold[email_id]["tool"]
        return tool

    def labels_for(self, email_id: str) -> Json:
        return {field: self.gold[email_id][field] for field in LABELS}
