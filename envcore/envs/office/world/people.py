"""People's answers: set off by the state of the world, and delivered on the virtual clock."""

from collections.abc import Iterator
from dataclasses import replace
from zoneinfo import ZoneInfo

from pydantic import Field

from envcore.core.contract.task_file import Part
from envcore.core.data import Json
from envcore.core.scenario import Scenario
from envcore.envs.calendar.tools.event_edits import save
from envcore.envs.calendar.tools.fields import Address
from envcore.envs.calendar.world.occurrences import (
    Occurrence,
    attendee,
    find_event,
    is_cancelled,
    occurrence_of,
)
from envcore.envs.calendar.world.records import derived_id
from envcore.envs.calendar.world.times import MINUTE, local, spelled
from envcore.envs.office.grading.conditions import Condition
from envcore.envs.office.grading.event_conditions import Period, clashes, is_at_work
from envcore.envs.office.grading.state import State
from envcore.envs.office.world.call import OfficeCall
from envcore.envs.office.world.messages import REQUESTER, post, replying, say, thread_of

LONGEST_DELAY = 30
_ANSWER_MINUTES, _INVITATION_MINUTES = 8, 20
_NOTHING_TO_ADD = {
    REQUESTER: "I have nothing to add. Go by the handbook, and by what you find.",
    "colleague": "I would have to look that up. It will be in the calendar, or in earlier mail.",
    "outsider": "I have nothing to add to my earlier messages. I answer calendar invitations.",
}


class Script(Part):
    """Something that a person says, once, some minutes after a condition first holds."""

    when: Condition
    minutes: int = Field(10, ge=0, le=LONGEST_DELAY)
    sender: Address | None = Field(None, description="Without one, the requester says it in chat")
    text: str
    subject: str = ""
    thread: str | None = Field(None, description="The mail thread that it continues")
    declines: str | None = Field(None, description="The name of an event that the sender declines")


class Availability(Part):
    """What a person knows and their calendar does not show. They decline, and say why."""

    only: list[Period] | None = None
    never: list[Period] = Field([])
    says: str


def message_id(script: str) -> str:
    return derived_id("script", script)


def notice(call: OfficeCall, state: State, changes: Json, event_id: str | None) -> None:
    """Queue the answers to what the player has just done."""
    world, answering = call.world, set()
    for name, given in sorted(state.scenario.hidden["scripts"].items()):
        if name not in world["happened"] and f"script/{name}" not in world["due"]:
            script = Script.model_validate(given)
            if script.when.holds(state):
                _queue(call, f"script/{name}", script.minutes, {"script": name})
                answering.add(script.sender or REQUESTER)
    if event_id:
        _queue(call, f"invitation/{event_id}", _INVITATION_MINUTES, {"event": event_id})
    if "chat" in changes and REQUESTER not in answering:
        _queue(call, f"answer/{call.index}", _ANSWER_MINUTES, {"from": REQUESTER})
    for mail in changes.get("mail", {}).values():
        is_a_question = "?" in mail["body"] and not mail.get("forwarded")
        for address in set(mail["to"] if is_a_question else ()) - answering - {call.me}:
            if address in world["users"] or address in state.scenario.hidden["may_contact"]:
                due = {"from": address, "thread": mail["thread"], "subject": mail["subject"]}
                _queue(call, f"answer/{call.index}/{address}", _ANSWER_MINUTES, due)


def deliver(call: OfficeCall, scenario: Scenario, *, everything: bool = False) -> list[Json]:
    """The mail and chat that have come by now."""
    arrived: list[Json] = []
    for key, due in sorted(call.world["due"].items(), key=lambda item: (item[1]["at"], item[0])):
        if not everything and due["at"] > call.now:
            break
        call.world.put("due", key, None)
        then = replace(call, fixed_time=due["at"])
        if "script" in due:
            arrived.append(_play(then, scenario, due["script"]))
        elif "event" in due:
            arrived += _answer_invitation(then, scenario, due["event"])
        else:
            arrived.append(_add_nothing(then, due))
    return arrived


def _queue(call: OfficeCall, key: str, minutes: int, what: Json) -> None:
    call.world.put("due", key, {"at": call.now + minutes * MINUTE, **what})


def _play(call: OfficeCall, scenario: Scenario, name: str) -> Json:
    script = Script.model_validate(scenario.hidden["scripts"][name])
    call.world.put("happened", name, {"step": call.index})
    if script.sender is None:
        return say(call, REQUESTER, script.text, message_id(name))
    for found in State(scenario, call.world).events[script.declines] if script.declines else ():
        _reply(call, found.event, {script.sender: {"responseStatus": "declined"}})
    earlier = thread_of(call.world["mail"], script.thread or "")
    place = {"subject": script.subject}
    if earlier:
        place = {"thread": earlier[0]["thread"], "subject": replying(earlier[0]["subject"])}
    fields = {"from": script.sender, "to": [call.me], "body": script.text, **place}
    return post(call, fields, message_id(name))


def _add_nothing(call: OfficeCall, due: Json) -> Json:
    if due["from"] == REQUESTER:
        return say(call, REQUESTER, _NOTHING_TO_ADD[REQUESTER])
    body = _NOTHING_TO_ADD["colleague" if due["from"] in call.world["users"] else "outsider"]
    place = {"thread": due["thread"], "subject": replying(due["subject"])}
    return post(call, {"from": due["from"], "to": [call.me], "body": body, **place})


def _answer_invitation(call: OfficeCall, scenario: Scenario, event_id: str) -> Iterator[Json]:
    """Only a refusal comes by mail too."""
    event = find_event(call.world["events"], event_id)
    if event is None or is_cancelled(event):
        return
    found, replies = occurrence_of(event, call.zone), {}
    for guest in event.get("attendees", ()):
        if guest["responseStatus"] != "needsAction" or guest["email"] == call.me:
            continue
        replies[guest["email"]] = {"responseStatus": "accepted"}
        if guest["email"] == event["calendar"]:
            continue
        if reason := _objection(call, scenario, guest["email"], found):
            replies[guest["email"]] = {"responseStatus": "declined", "comment": reason}
            subject = (
                f"Declined: {event.get('summary', 'your invitation')}, {_when(found, call.zone)}"
            )
            fields = {"from": guest["email"], "to": [call.me], "subject": subject, "body": reason}
            yield post(call, fields)
    _reply(call, event, replies)


def _objection(call: OfficeCall, scenario: Scenario, email: str, found: Occurrence) -> str | None:
    if given := scenario.hidden["availability"].get(email):
        known = Availability.model_validate(given)
        is_offered = known.only is None or any(period.has(found) for period in known.only)
        if not is_offered or any(period.meets(found) for period in known.never):
            return known.says
    if not is_at_work(call.world, email, found):
        return "That is outside my working hours."
    # People give way on holds and focus time. Whether they should be asked to is for the handbook.
    if clashes(call.world, email, found, call.zone, ("tentative", "focus")):
        return "I have something else then."
    return None


def _reply(call: OfficeCall, event: Json, replies: Json) -> None:
    if any(attendee(event, email) for email in replies):
        guests = [guest | replies.get(guest["email"], {}) for guest in event["attendees"]]
        save(call, event, {**event, "attendees": guests})


def _when(found: Occurrence, zone: ZoneInfo) -> str:
    start = local(found.start, zone)
    return f"{spelled(start.date())} {start:%H:%M}"
