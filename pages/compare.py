"""Compare: two episodes step by step, or two runs scenario by scenario."""

from envcore.ui.compare.episodes import compare_episodes
from envcore.ui.compare.runs import compare_runs
from envcore.ui.home.demo import end_demo
from envcore.ui.shared import address
from envcore.ui.shared.context import may

end_demo()
kinds = {"episodes": "Two episodes", **({"runs": "Two runs"} if may("inspect") else {})}
if address.tabs("compare", "of", kinds) == "runs":
    compare_runs()
else:
    compare_episodes()
