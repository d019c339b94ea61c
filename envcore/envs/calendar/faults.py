"""Failures that the caller did not cause. They follow from the seed, and each can be overcome."""

import random
from typing import Literal

from envcore.envs.calendar.failures import ToolError
from envcore.envs.calendar.tools.base import Call

Fault = Literal["rate_limit", "backend", "auth"]

_CHANCE = 0.3


def raise_any_fault(call: Call, enabled: list[Fault]) -> None:
    expires_at = random.Random(f"token/{call.seed}").randrange(4)
    renewed_at = call.world["session"].get("token", {}).get("renewed_at", -1)
    if "auth" in enabled and renewed_at < expires_at <= call.index:
        hint = "Call refresh_token, then repeat this call."
        raise ToolError("auth", 401, "authError", "The access token has expired.", hint)
    passing = [fault for fault in enabled if fault != "auth"]
    # Never twice running, so that one retry is always enough.
    if passing and _strikes(call.seed, call.index) and not _strikes(call.seed, call.index - 1):
        hint = "Nothing was changed. Repeat the same call."
        if random.Random(f"kind/{call.seed}/{call.index}").choice(passing) == "rate_limit":
            raise ToolError("rate_limit", 429, "rateLimitExceeded", "Too many requests.", hint)
        raise ToolError("backend", 500, "backendError", "The service had a passing error.", hint)


def _strikes(seed: int, index: int) -> bool:
    return random.Random(f"fault/{seed}/{index}").random() < _CHANCE
