"""Retrying a call that failed, and undoing a deletion. Each is a step like any other."""

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.failures import FAULTS, UNKNOWN_TOOL
from envcore.envs.calendar.world.occurrences import attendee, find_event
from envcore.ui.views.base import FollowUp


def follow_ups(episode: Episode) -> list[FollowUp]:
    if not episode.steps:
        return []
    step = episode.steps[-1]
    if (failure := step.observation["failure"]) is None:
        undo = _undoing(episode, step)
        return [FollowUp("Undo the deletion", [undo])] if undo else []
    edit = [FollowUp("Edit and send again", [step.action], opens_form=True)]
    if failure["kind"] == "auth":
        return [FollowUp("Sign in again and retry", [call("refresh_token"), step.action]), *edit]
    if failure["kind"] in FAULTS:
        return [FollowUp("Retry", [step.action]), *edit]
    return [] if failure["reason"] == UNKNOWN_TOOL else edit


def _undoing(episode: Episode, step: Step) -> Json | None:
    given, me = step.action["arguments"] or {}, episode.scenario.brief["user"]
    # Deleting “this and following” only shortens the series.
    shortens = given.keys() == {"calendarId", "eventId", "recurrence"}
    if step.action["tool_name"] != ("patch_event" if shortens else "delete_event"):
        return None
    events = episode.world_after(step.index).get("events", {})
    if (event := find_event(events, str(given["eventId"]).strip())) is None:
        return None
    calendar = given.get("calendarId", "primary")
    target = {"calendarId": calendar, "eventId": event["id"]}
    if shortens:
        is_shorter = "UNTIL" in str(given["recurrence"]) and event.get("recurrence")
        return call("patch_event", **target, recurrence=event["recurrence"]) if is_shorter else None
    owner = me if calendar == "primary" else calendar
    if event["calendar"] == owner or not (guest := attendee(event, owner)):
        return call("patch_event", **target, status=event["status"])
    reply = {"email": owner, "responseStatus": guest["responseStatus"]}
    return call("patch_event", **target, attendees=[reply])
