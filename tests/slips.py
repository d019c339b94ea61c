"""Episodes that go wrong in a known way."""

from datetime import datetime
from zoneinfo import ZoneInfo

from envcore.core.tools import tool_call
from envcore.evaluation.agents.autoplay import dry_run


def in_the_wrong_zone(service, task="book_meeting", seed=1, channel="dashboard", env="calendar"):
    """The oracle's play, but its last booking has the right clock time in another zone.

    Gives the episode, the index of that step, and the wanted start.
    """
    episode = service.start(env, {"task_id": task, "seed": seed}, channel)
    actions = [step.action for step in dry_run("oracle", episode.scenario, episode.rules).steps]
    index = max(
        n for n, action in enumerate(actions) if "dateTime" in action["arguments"].get("start", ())
    )
    own, arguments = ZoneInfo(episode.scenario.brief["timeZone"]), dict(actions[index]["arguments"])
    other = "Europe/London" if own.key == "America/New_York" else "America/New_York"
    for edge in ("end", "start"):
        wanted = datetime.fromisoformat(arguments[edge]["dateTime"])
        wanted = wanted.replace(tzinfo=wanted.tzinfo or ZoneInfo(arguments[edge]["timeZone"]))
        clock = wanted.astimezone(own).replace(tzinfo=None)
        arguments[edge] = {"dateTime": clock.isoformat(), "timeZone": other}
    actions[index] = tool_call(actions[index]["tool_name"], arguments)
    actions.insert(index + 1, tool_call("search_directory", {}))
    for action in actions:
        episode = service.step(episode.id, action) if episode.is_open else episode
    return episode, index, wanted.astimezone(own)
