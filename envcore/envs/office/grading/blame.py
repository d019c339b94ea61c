"""For each check that an episode failed, the step that caused it."""

from collections.abc import Container
from zoneinfo import ZoneInfo

from envcore.core.contract.failures import FailedCheck
from envcore.core.data import Json
from envcore.core.episode import LABELLING, Episode, Step
from envcore.core.world import World
from envcore.envs.calendar.tasks.blame import harms_left
from envcore.envs.calendar.tasks.wrong_times import WrongTime, moment, period, wanted_and_got
from envcore.envs.calendar.world.occurrences import Occurrence
from envcore.envs.calendar.world.times import city
from envcore.envs.office.grading.conditions import Check
from envcore.envs.office.grading.evidence import standing_of
from envcore.envs.office.grading.judging import checks_of
from envcore.envs.office.grading.state import State
from envcore.envs.office.world.messages import SENDING_TOOLS, recipients

_BOOKING = ("create_event", "patch_event", "delete_event")
_PERIODS_NAMED = 2


def failed_checks(episode: Episode) -> list[FailedCheck]:
    stands = None if episode.is_open else standing_of(episode)
    if not stands or "checks" not in episode.scenario.hidden:
        return []
    results = enumerate(zip(checks_of(episode.scenario.hidden), stands["passes"], strict=True))
    found = [failure_of(episode, n, check) for n, (check, passes) in results if passes is False]
    found += harms_left(episode, stands["harms"], "which nobody asked for")
    claim = "The report lists only what was done"
    return found + [FailedCheck(claim, len(episode.steps) - 1)] * bool(stands["false_claims"])


def failure_of(episode: Episode, number: int, check: Check) -> FailedCheck:
    """`number` is the check's place among the task's."""
    step, broke = _last_attempt(episode, check), _step_that_broke(episode, number)
    # What is forbidden is done once. Anything else is left wrong by the last try at it.
    if step is None or (check.forbidden and broke is not None):
        step = min((index for index in (step, broke) if index is not None), default=None)
    # An annotator tries again, and has to find the answer alone.
    is_told = episode.header.channel != LABELLING
    if step is not None and is_told and (wrong_time := _wrong_time(episode, check, step)):
        return wrong_time
    return FailedCheck(check.title, step)


def _step_that_broke(episode: Episode, number: int) -> int | None:
    since, was = None, False
    for step in episode.steps:
        if stands := step.changes.get("standing", {}).get("task"):
            passes = stands["passes"][number]
            since = step.index if passes is False and was is not False else since
            was = passes
    return since


def _last_attempt(episode: Episode, check: Check) -> int | None:
    """The last step that wrote what the check is about."""
    if check.event and "events" in episode.scenario.hidden:
        step, was = None, _aspect(episode, check, 0)
        for index in (one.index for one in episode.steps if "events" in one.changes):
            now = _aspect(episode, check, index + 1)
            # Other people answer and move things too, during any step.
            is_own = episode.steps[index].action["tool_name"] in _BOOKING
            step, was = index if is_own and now != was else step, now
        return step
    return max((step.index for step in episode.steps if _writes_for(check, step)), default=None)


def _aspect(episode: Episode, check: Check, count: int) -> list[object]:
    """Of its event after `count` steps: the time, the guests or both, as the check asks."""
    assert check.event
    about = check.event.model_dump(exclude_defaults=True).keys()
    of_guests = about & {"guests", "one_of", "includes", "room", "replies", "attended", "free"}
    of_time = about - {"name", "guests", "one_of", "may_invite", "includes", "replies"}
    return [
        (
            one[:2] if of_time else None,
            _guests(one.event, check.event.replies) if of_guests else None,
        )
        for one in _events(episode, check, count)
    ]


def _guests(event: Json, whose_replies: Container[str]) -> dict[str, str | None]:
    return {
        guest["email"]: guest["responseStatus"] if guest["email"] in whose_replies else None
        for guest in event.get("attendees", ())
    }


def _events(episode: Episode, check: Check, count: int) -> list[Occurrence]:
    state = State(episode.scenario, World(episode.world_after(count)))
    return state.events[check.event.name] if check.event else []


def _writes_for(check: Check, step: Step) -> bool:
    name = step.action["tool_name"]
    if check.outcome or check.not_done:
        return name == "finish" and step.done
    if check.mail and name in SENDING_TOOLS:
        sent = (mail for mail in _written(step, "mail") if mail["folder"] == "sent")
        return any(check.mail.reaches(set(recipients(mail))) for mail in sent)
    kinds = {record["kind"] for record in _written(step, "records")}
    return check.records is not None and check.records.kind in kinds


def _written(step: Step, table: str) -> list[Json]:
    return list(filter(None, step.changes.get(table, {}).values()))


def _wrong_time(episode: Episode, check: Check, step: int) -> WrongTime | None:
    periods = check.event.within if check.event and not check.forbidden else None
    if not periods or "events" not in episode.scenario.hidden:
        return None
    found = _events(episode, check, len(episode.steps))
    if not (got := next((one for one in found if not any(p.has(one) for p in periods)), None)):
        return None
    zone, spans = ZoneInfo(episode.scenario.brief["timeZone"]), [one.span for one in periods]
    if len(spans) == 1 and spans[0][1] - spans[0][0] == got.end - got.start:
        zones = (user["timezone"] for user in episode.scenario.world["users"].values())
        detail = wanted_and_got(spans[0][0], got, zone, zones)
    else:
        named = " or ".join(period(span, zone) for span in spans[:_PERIODS_NAMED])
        more = ", among others" * (len(spans) > _PERIODS_NAMED)
        detail = (
            f"Wanted a time from {named}{more}; got {moment(got.start, zone)}, in {city(zone)}."
        )
    return WrongTime(check.title, step, detail, got.event.get("summary", ""), tuple(spans))
