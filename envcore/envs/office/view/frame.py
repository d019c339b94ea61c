"""Replay's picture of a step: the part of the office that it concerned."""

from zoneinfo import ZoneInfo

from envcore.core.episode import Episode
from envcore.envs.calendar.view.step_frame import step_grid
from envcore.envs.office.tools import CALENDAR_TOOLS
from envcore.envs.office.view import things
from envcore.envs.office.view.browsers import BROWSERS
from envcore.ui.shared.markup import Content, tag


def frame(episode: Episode, position: int) -> Content:
    count = min(position, len(episode.steps))
    shown = _concerned(episode, position, count)
    return tag("div.stack.short-week.office-frame", things.request(episode, count), shown)


def _concerned(episode: Episode, position: int, count: int) -> Content:
    steps, world = episode.steps[:count], episode.world_after(count)
    step = steps[-1] if position == count else None
    name, changes = (step.action["tool_name"], step.changes) if step else ("", {})
    if name == "search_directory":
        found = (step.observation["result"] or {}).get("items", ()) if step else ()
        return things.single_pane(things.directory(found))
    if name in CALENDAR_TOOLS:
        return step_grid(episode, position, ZoneInfo(episode.scenario.brief["timeZone"]))
    for browser in BROWSERS.values():
        if name in (browser.search_tool, browser.open_tool):
            return browser.markup(steps, world)
    for browser in BROWSERS.values():
        if changed := [one for one in changes.get(browser.table, {}).values() if one]:
            return browser.markup(steps, world, changed[0])
    return things.single_pane(things.conversation(episode, world.get("chat", {})))
