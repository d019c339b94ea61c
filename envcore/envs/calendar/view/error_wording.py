"""A failed call as a person would be told of it, without the API's names."""

import re

from envcore.core.data import Json

_BY_REASON = {
    "authError": "Your sign-in has expired, so nothing was changed.",
    "rateLimitExceeded": "The service is busy, so nothing was changed. Try again.",
    "backendError": "The service had a passing error, so nothing was changed. Try again.",
    "timeout": "The service did not answer in time.",
    "insufficientPermissions": "Your sign-in does not allow this.",
    "forbiddenForNonOrganizer": "Only its organizer can change or move this event. You can reply.",
    "timeRangeEmpty": "The end has to be after the start.",
    "conditionNotMet": "Someone has changed this event meanwhile. Open it again.",
}
_TERMS = {
    "freeBusyReader": "free/busy",
    "writerWithoutPrivateAccess": "edit",
    "calendarId": "calendar",
    "eventId": "event",
    "ruleId": "sharing rule",
    "timeMin": "“From”",
    "timeMax": "“Until”",
    "start.timeZone": "a time zone",
    "dateTime": "a time",
    "summary": "title",
    "attendees": "guests",
    "UNTIL": "The last day",
}
_TERM = re.compile(r"\b(" + "|".join(map(re.escape, _TERMS)) + r")\b")
_ADDRESS = re.compile(r"'?([\w.+-]+@[\w.-]+\w)'?")
_CAMEL_CASE = re.compile(r"\b[a-z]+(?:[A-Z][a-z]+)+\b")


def for_a_person(failure: Json, message: str, users: dict[str, Json]) -> str:
    if known := _BY_REASON.get(failure["reason"]):
        return known
    said = _ADDRESS.sub(lambda found: users.get(found[1], {}).get("name", found[0]), message)
    said = _TERM.sub(lambda found: _TERMS[found[0]], said)
    said = _CAMEL_CASE.sub(lambda found: re.sub("([A-Z])", r" \1", found[0]).lower(), said)
    advice = " You can put it on your own calendar, and invite them." * (
        "'primary'" in failure["hint"] and failure["kind"] == "permission"
    )
    return said[:1].upper() + said[1:] + advice
