"""Compare: two episodes step by step, or two runs scenario by scenario."""

from envcore.ui import address
from envcore.ui.comparing.episodes import compare_episodes
from envcore.ui.comparing.runs import compare_runs
from envcore.ui.context import may
from envcore.ui.demo import end_demo

end_demo()
kinds = {"episodes": "Two episodes", **({"runs": "Two runs"} if may("inspect") else {})}
if address.tabs("compare", "of", kinds) == "runs":
    compare_runs()
else:
    compare_episodes()
