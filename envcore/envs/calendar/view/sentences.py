"""The request, a tool call with its result, and the checks, in words."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from markupsafe import Markup

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.envs.calendar.tasks.blame import failed_checks
from envcore.envs.calendar.view.error_wording import for_a_person
from envcore.envs.calendar.world.times import city, instant_of, local, parse_instant
from envcore.ui.shared import endings, words
from envcore.ui.shared.markup import Content, Tone, chip, tag

_MOST_LINES = 40
_DONE = {
    "delete_event": "The event was deleted.",
    "delete_calendar": "The calendar was deleted.",
    "clear_calendar": "The calendar was emptied.",
    "delete_acl_rule": "The rule was removed.",
    "remove_calendar_from_list": "The calendar left the list.",
    "refresh_token": "The token was renewed.",
}
_STATUS_TONES: dict[str, Tone] = {"success": "good", "denied": "warn", "failed": "bad"}


def request(episode: Episode) -> Markup:
    brief = episode.scenario.brief
    name = episode.scenario.world["users"][brief["user"]]["name"]
    now = local(parse_instant(brief["now"], "now"), ZoneInfo(brief["timeZone"]))
    asked = f" {name} in {city(brief['timeZone'])}, on {now:%a} {now.day} {now:%b %Y}"
    return tag("div.notice.accent", brief["task"], tag("span.quiet", " —", asked))


def call_in_words(episode: Episode, step: Step) -> Content:
    observation = step.observation
    status = chip(observation["status"], _STATUS_TONES[observation["status"]])
    if observation["tool_name"] == "finish" and not observation["failure"]:
        # Any finish is a call that succeeds, which says nothing of the task.
        status = chip("ends the episode")
    title = tag("div.row", tag("b", words.sentence_case(observation["tool_name"])), status)
    if failure := observation["failure"]:
        message, tone = observation["error"]["message"], _STATUS_TONES[observation["status"]]
        told = (
            tag("summary", "As an agent is told it"),
            tag("div.quiet", message, " ", failure["hint"]),
        )
        said = for_a_person(failure, message, episode.scenario.world["users"])
        return title, tag(f"div.notice.{tone}", tag("div", said), tag("details.raw", told))
    world = episode.scenario.world
    wording = _Wording(ZoneInfo(episode.scenario.brief["timeZone"]), world["users"])
    done = _DONE.get(observation["tool_name"])
    lines = (
        [done] if done else list(wording.result(observation["result"])) or ["Nothing was found."]
    )
    more = f"And {len(lines) - _MOST_LINES:,} more." if len(lines) > _MOST_LINES else None
    zone = tag("div.quiet", f"Times are in {wording.zone_named}.") if wording.zone_named else None
    return title, tag("div.result", (tag("div", line) for line in lines[:_MOST_LINES]), more), zone


def proposed_call(action: Json) -> Content:
    arguments = action["arguments"] if isinstance(action["arguments"], dict) else {}
    lines = (
        tag("div", tag("span.quiet", f"{words.sentence_case(name)} "), _plainly(value))
        for name, value in arguments.items()
    )
    return tag("b", words.sentence_case(action["tool_name"])), tag("div.result", lines)


def _plainly(value: object) -> str:
    if isinstance(value, dict) and isinstance(value.get("dateTime"), str):
        with suppress(ValueError):
            at = datetime.fromisoformat(value["dateTime"])
            zone = f"in {city(value['timeZone'])}" if value.get("timeZone") else at.tzname() or ""
            return f"{at:%a} {at.day} {at:%b %Y}, {at:%H:%M} {zone}".strip()
    if isinstance(value, dict | list):
        return ", ".join(map(_plainly, value.values() if isinstance(value, dict) else value))
    return str(value)


def checklist(episode: Episode) -> Content:
    standing = episode.world_after(len(episode.steps)).get("standing", {}).get("task")
    if not standing:
        return None
    failed = [endings.failed_check(episode, check) for check in failed_checks(episode)]
    held = [check["name"] for check in standing["checks"] if check["holds"]]
    held += ["Nothing else was harmed"] * (not standing["harms"])
    lines = tag("div.checks", (tag("div.toned.good", f"✓ {name}") for name in held))
    title = "Checks: the score is 1 only if all of them hold"
    return tag("div.stack.verdict", tag("div.label", title), failed, lines)


class _Wording:
    """Times are in the acting user's zone, and people go by name."""

    def __init__(self, zone: ZoneInfo, users: dict[str, Json]) -> None:
        self._zone, self._users = zone, users
        self.zone_named = ""
        """Set once it has written a time of day."""

    def result(self, result: Json) -> Iterator[Content]:
        if "outcome" in result:
            yield f"Finished with “{result['outcome']}”. {result['message']}"
        elif "slots" in result:
            yield from (f"Free {self._period(slot)}" for slot in result["slots"])
        elif "calendars" in result:
            for name, found in result["calendars"].items():
                busy = "; ".join(map(self._period, found["busy"])) or "free throughout"
                yield tag("b", self._name(name)), ": ", "not shared" if "errors" in found else busy
        elif "items" in result:
            yield from map(self._item, result["items"])
        else:
            yield self._item(result)
            yield from self._event_details(result) if "start" in result else ()

    def _item(self, item: Json) -> Content:
        if "start" in item:
            hidden = "organizer" not in item
            title = "Busy" if hidden else item.get("summary", "(no title)")
            notes = (
                " (repeats)" * ("recurrence" in item),
                " (cancelled)" * (item["status"] == "cancelled"),
            )
            return tag("b", title), f" {self._when(item['start'], item['end'])}", notes
        if "scope" in item:
            return tag("b", self._name(item["scope"].get("value", "Everyone"))), f": {item['role']}"
        if "seats" in item:
            return tag("b", item["name"]), f", {item['seats']} seats"
        if "email" in item:
            hours = "{start}–{end}".format(**item["workingHours"])
            return tag("b", item["name"]), f", {item['team']}, {hours} in {city(item['timezone'])}"
        return tag("b", item["summary"]), f", {item.get('accessRole') or city(item['timeZone'])}"

    def _event_details(self, event: Json) -> Iterator[Content]:
        if (own := event["start"].get("timeZone", self._zone.key)) != self._zone.key:
            start = local(instant_of(event["start"], self._zone), ZoneInfo(own))
            yield f"It was set for {start:%H:%M} in {city(own)}."
        yield from (event[field] for field in ("location", "description") if field in event)
        for guest in event.get("attendees", ()):
            reply = guest["responseStatus"].replace("needsAction", "invited")
            tone = "bad" if reply == "declined" else "neutral"
            comment = f" {guest['comment']}" if "comment" in guest else ""
            yield self._name(guest["email"]), ": ", tag(f"span.toned.{tone}", reply, comment)

    def _period(self, period: Json) -> str:
        return self._when({"dateTime": period["start"]}, {"dateTime": period["end"]})

    def _when(self, start: Json, end: Json) -> str:
        first, last = (local(instant_of(when, self._zone), self._zone) for when in (start, end))
        day = f"{first:%a} {first.day} {first:%b}"
        if "date" in start:
            return f"{day}, all day"
        self.zone_named = city(self._zone)
        end_day = f"{last:%a} " if last.date() != first.date() else ""
        return f"{day}, {first:%H:%M}–{end_day}{last:%H:%M}"

    def _name(self, address: str) -> str:
        return str(self._users.get(address, {}).get("name", address))
