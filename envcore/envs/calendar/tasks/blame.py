"""For each check that an episode failed: the step that caused it, and what was wanted instead."""

from collections.abc import Iterable, Iterator, Sequence
from zoneinfo import ZoneInfo

from envcore.core.contract.failures import FailedCheck
from envcore.core.data import Json
from envcore.core.episode import LABELLING, Episode
from envcore.core.world import World
from envcore.envs.calendar.tasks.goals import (
    AccessGoal,
    Aspect,
    Condition,
    EventGoal,
    details,
    participants,
    rooms_of,
)
from envcore.envs.calendar.tasks.judging import differences, serves
from envcore.envs.calendar.tasks.wrong_times import WrongTime, moment, period, wanted_and_got
from envcore.envs.calendar.world.access import role_on
from envcore.envs.calendar.world.occurrences import Occurrence, attendee, blocks
from envcore.envs.calendar.world.times import MINUTE, city


def failed_checks(episode: Episode) -> list[FailedCheck]:
    """The last check, that the episode ends rightly, counts only where all the others hold."""
    if episode.is_open or episode.result.success:
        return []
    world = World(episode.world_after(len(episode.steps)))
    if not (standing := world["standing"].get("task")):
        return []
    *checks, ending = standing["checks"]
    failed = [check["name"] for check in checks if not check["holds"]]
    found: list[FailedCheck] = []
    for given in episode.scenario.hidden.get("events", ()):
        goal = EventGoal.model_validate(given)
        if own := [name for name in failed if name.startswith(f"“{goal.title}” ")]:
            found += _Attempt(episode, world, goal).failed_checks(own)
            failed = [name for name in failed if name not in own]
    for access in map(AccessGoal.model_validate, episode.scenario.hidden.get("access", ())):
        if (name := access.checks(world)[0][0]) in failed:
            found.append(_wrong_access(episode, world, access, name))
            failed.remove(name)
    found += [FailedCheck(name, None) for name in failed]
    found += harms_left(episode, standing["harms"], "which was not asked for")
    if not (found or ending["holds"]):
        is_told = episode.steps and episode.steps[-1].action["tool_name"] == "finish"
        found.append(FailedCheck(ending["name"], len(episode.steps) - 1 if is_told else None))
    if episode.header.channel == LABELLING:
        # An annotator tries again, and has to find the answer alone.
        return [FailedCheck(check.name, check.step) for check in found]
    return found


def harms_left(episode: Episode, harms: Sequence[str], remark: str) -> list[FailedCheck]:
    """Each with the step since which it has stood."""
    since: dict[str, int] = {}
    for step in episode.steps:
        if standing := step.changes.get("standing", {}).get("task"):
            since = {harm: since.get(harm, step.index) for harm in standing["harms"]}
    return [FailedCheck(f"{harm}, {remark}", since.get(harm)) for harm in harms]


def attempted_goals(episode: Episode) -> list[Json]:
    """As with an email's gold, what was wanted is told only to a player who has tried."""
    world = World(episode.world_after(len(episode.steps)))
    goals = episode.scenario.hidden.get("events", ())
    return [
        goal for goal in goals if _Attempt(episode, world, EventGoal.model_validate(goal)).versions
    ]


class _Attempt:
    """All that the player did about one goal."""

    def __init__(self, episode: Episode, world: World, goal: EventGoal) -> None:
        self._world, self._goal, brief = world, goal, episode.scenario.brief
        self._zone, start = ZoneInfo(brief["timeZone"]), episode.scenario.world.get("events", {})
        self.versions: dict[int, list[Occurrence]] = {}
        """What stood for the goal after each step that changed that."""
        before: tuple[list[Occurrence], ...] = ([], [])
        for step in (step for step in episode.steps if "events" in step.changes):
            events = episode.world_after(step.index + 1).get("events", {})
            lost, gained = differences(start, events, self._zone, brief["user"])
            now = tuple([one for one in some if serves(one.event, goal)] for some in (lost, gained))
            if now != before:
                self.versions[step.index], before = now[1], now
        self._found = before[1]

    def failed_checks(self, names: list[str]) -> Iterator[FailedCheck]:
        goal, found = self._goal, self._found
        failing = [c for c in goal.conditions(self._world, found) if not c.holds]
        if not found or len(found) != goal.count or not failing:
            # Its other checks fail only because of this.
            count = f"Wanted {goal.count} on the calendar, got {len(found)}."
            is_counted = self.versions and len(found) != goal.count
            yield FailedCheck(names[0], max(self.versions, default=None), count * bool(is_counted))
            return
        for aspect in dict.fromkeys(condition.aspect for condition in failing):
            yield self._of_aspect(aspect, [c for c in failing if c.aspect == aspect])

    def _of_aspect(self, aspect: Aspect, failing: list[Condition]) -> FailedCheck:
        name = f"“{self._goal.title}” {', and '.join(condition.text for condition in failing)}"
        step, was = None, None
        for index, found in self.versions.items():
            if (now := [self._got(aspect, one) for one in found]) != was:
                step, was = index, now
        if aspect == "time":
            return self._wrong_time(name, step)
        got = self._got(aspect, self._found[0])
        return FailedCheck(name, step, f"Wanted {self._wanted(aspect)}, got {got}.")

    def _wrong_time(self, name: str, step: int | None) -> WrongTime:
        goal, zone, starts = self._goal, self._zone, {one.start for one in self._found}
        got = next((o for o in self._found if o.start not in (goal.starts or ())), self._found[0])
        length = goal.minutes * MINUTE if goal.minutes else got.end - got.start
        slot = goal.first_slot(self._world, got) if goal.window and goal.people else None
        spans = [(start, start + length) for start in goal.starts or () if start not in starts]
        if spans or (slot and goal.earliest):
            zones = (user["timezone"] for user in self._world["users"].values())
            detail = wanted_and_got(min(spans or [slot or got[:2]])[0], got, zone, zones)
        else:
            within = ""
            if goal.window and not (slot and goal.window[0] <= got.start < goal.window[1]):
                within = f" from {period(goal.window, zone)}"
            example = f", such as {moment(slot[0], zone)}" if slot else ""
            wanted = f"a time{' that suits everyone' * goal.all_free}{within}{example}"
            detail = f"Wanted {wanted}; got {moment(got.start, zone)}, in {city(zone)}."
        drawn = spans or filter(None, [slot or goal.window])
        return WrongTime(name, step, detail, goal.title, tuple(drawn))

    def _wanted(self, aspect: Aspect) -> str:
        goal = self._goal
        match aspect:
            case "length":
                return f"{goal.minutes} minutes"
            case "people":
                return self._names(goal.people or ())
            case "room":
                return f"one free room for {goal.seats}"
            case "reply":
                return goal.reply[1] if goal.reply else ""
            case "location":
                return f"“{goal.location}”"
        return "them as they were"

    def _got(self, aspect: Aspect, found: Occurrence) -> str:
        event, world, goal = found.event, self._world, self._goal
        rooms = [
            f"{world['users'][room]['name']} ({world['users'][room]['seats']} seats"
            + ", which declined" * (not blocks(event, room))
            + ")"
            for room in rooms_of(world, event)
        ]
        match aspect:
            case "time":
                return moment(found.start, self._zone)
            case "length":
                return f"{(found.end - found.start) // MINUTE} minutes"
            case "people":
                return ", ".join(
                    [self._names(participants(world, event)), *rooms * (not goal.seats)]
                )
            case "room":
                return " and ".join(rooms) or "no room"
            case "reply":
                guest = attendee(event, goal.reply[0] if goal.reply else "") or {}
                return str(guest.get("responseStatus", "no reply")).replace(
                    "needsAction", "no reply"
                )
            case "location":
                return f"“{event['location']}”" if event.get("location") else "none"
        changed = (name for name, was in (goal.kept or {}).items() if details(event)[name] != was)
        return f"another {', '.join(changed)}"

    def _names(self, people: Iterable[str]) -> str:
        return ", ".join(sorted(self._world["users"].get(p, {}).get("name", p) for p in people))


def _wrong_access(episode: Episode, world: World, goal: AccessGoal, name: str) -> FailedCheck:
    steps = (s.index for s in episode.steps if goal.calendar in s.changes.get("calendars", ()))
    role = role_on(world["calendars"].get(goal.calendar), world["users"][goal.user])
    return FailedCheck(name, max(steps, default=None), f"Wanted {goal.role}, got {role}.")
