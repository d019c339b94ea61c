"""The shift's oracle, with something taken away."""

from envcore.envs.email.agents.shift_oracle import ShiftOracle
from envcore.envs.email.models import LABELS
from envcore.envs.email.tasks.shift.templates import templates

STRENGTHS = ["archive", "reply", "forward", "escalate"]


class InArrivalOrder(ShiftOracle):
    def minutes_left(self, row):
        return -row["age_minutes"]


class WithoutRecords(ShiftOracle):
    """It knows both answers of a twin, and bets on one. Its follow-up it then gets right."""

    def __init__(self, scenario, bet):
        super().__init__(scenario)
        self.twins, self.bet = {t["id"]: t for t in templates("twins", scenario.split)}, bet

    def tool_for(self, email_id):
        return None

    def labels_for(self, email_id):
        plan = self.plans[email_id]
        if "twin" not in plan or "follows" in plan:
            return super().labels_for(email_id)
        sides = self.twins[plan["twin"]]["sides"]
        side = self.bet(sides, key=lambda side: STRENGTHS.index(side["action"]))
        return {field: side[field] for field in LABELS}
