"""The shift's clock, in minutes from its start."""

from functools import cache

from envcore.core.paths import DATA

OPENING, LOOKING_UP, DECIDING = 1, 2, 3
IDLING = 5
"""A wait when nothing is on its way."""
UNTIL_IT_COMES_BACK = 15
"""From a wrong decision to its follow-up."""
DEADLINES = {
    "standard": {"high": 45, "medium": 90, "low": 240},
    "key": {"high": 30, "medium": 60, "low": 180},
}
TODAY = "Tuesday 2 March 2027"
_START = 9 * 60


def time_of_day(minute: int) -> str:
    return "{:02}:{:02}".format(*divmod((_START + minute) % (24 * 60), 60))


@cache
def shift_guidelines() -> str:
    rows = (
        f"| {priority} | {minutes} | {DEADLINES['key'][priority]} |"
        for priority, minutes in DEADLINES["standard"].items()
    )
    table = "\n".join(("| Priority | Minutes | For a key account |", "|---|---|---|", *rows))
    text = (DATA / "email" / "shift" / "guidelines.md").read_text(encoding="utf-8")
    minutes = {"open": OPENING, "look_up": LOOKING_UP, "decide": DECIDING}
    return text.format(**minutes, today=TODAY, deadlines=table)
