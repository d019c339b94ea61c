"""A step in words: what was called, what it changed, and what arrived meanwhile."""

from collections.abc import Iterator

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.world import Tables
from envcore.envs.calendar.view.sentences import call_in_words
from envcore.envs.office.tools import CALENDAR_TOOLS
from envcore.envs.office.view import things
from envcore.envs.office.world.messages import name_of, recipients
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, tag


def in_a_line(step: Step) -> str:
    given, result = step.action["arguments"], step.observation["result"] or {}
    given = given if isinstance(given, dict) else {}
    named = (
        source.get(f)
        for source in (result, given)
        for f in ("subject", "title", "summary", "query", "orderId", "id")
    )
    about = next(filter(None, named), None)
    return words.shortened(
        step.action["tool_name"].replace("_", " ") + f": {about}" * bool(about), 200
    )


def in_words(episode: Episode, step: Step) -> Content:
    name, seen = step.action["tool_name"], step.observation
    before = episode.world_after(step.index)
    if name in CALENDAR_TOOLS or seen["failure"]:
        did = call_in_words(episode, step)
    else:
        lines = (
            tag("div", line)
            for line in _result(before, name, step.action["arguments"], seen["result"])
        )
        did = tag("b", words.sentence_case(name)), tag("div.result", lines)
    # A call that timed out may have changed something too, and that is for its player to find out.
    changes = () if seen["failure"] and episode.is_open else list(_changes(episode, before, step))
    stale = (seen["result"] or {}).get("servedFromCopyOf")
    return (
        did,
        tag("div.notice.warn", f"Served from a copy of {things.moment(stale)}.") if stale else None,
        (tag("div.label", "What changed"), (tag("div", line) for line in changes))
        if changes
        else None,
        (tag("div.notice.accent", _arrival(one)) for one in seen["arrived"]),
    )


def _result(world: Tables, name: str, given: Json, result: Json) -> Iterator[Content]:
    if name.startswith("search_"):
        query = f" for “{given['query']}”" if given.get("query") else ""
        yield f"{result['total']} found{query}."
    elif name in ("read_thread", "read_document"):
        yield result.get("subject") or result.get("title")
    elif name == "get_record":
        yield f"{result['record']['id']}: {things.in_short(world, result['record'])}"
    elif name == "ask":
        yield given["question"]
    elif name == "wait":
        yield f"{result['waited']} minutes passed."
    elif name == "archive":
        yield f"{words.counted(len(result['archived']), 'thread')} left the inbox."
    elif name == "finish":
        yield f"Finished with “{result['outcome']}”. {result['message']}"
        for title, ids in (("Done", result["done"]), ("Not done", result["notDone"])):
            if ids:
                yield tag("b", f"{title}: "), ", ".join(named(world, key) for key in ids)


def named(world: Tables, key: str) -> str:
    event = world.get("events", {}).get(key.partition("_")[0], {})
    title = event.get("summary") or world.get("mail", {}).get(key, {}).get("subject")
    return f"“{title}”" if title else key


def _changes(episode: Episode, before: Tables, step: Step) -> Iterator[str]:
    me = episode.scenario.brief["user"]

    def who(address: str) -> str:
        return name_of(before, address) or address

    for key, mail in step.changes.get("mail", {}).items():
        if mail and key not in before.get("mail", {}) and mail["from"] == me:
            yield f"“{mail['subject']}” went to {', '.join(map(who, recipients(mail)))}."
    for key, record in step.changes.get("records", {}).items():
        if (was := before.get("records", {}).get(key)) is None:
            yield f"{key} was added: {things.in_short(before, record or {})}."
        for field, now in (record or {}).items() if was else ():
            if was and now != was.get(field):
                old = f" from {who(str(was[field]))}" if field in was else ""
                yield (
                    f"{key} got a note."
                    if field == "notes"
                    else f"{key}: {field} went{old} to {who(str(now))}."
                )
    for key, event in step.changes.get("events", {}).items():
        earlier = {
            g["email"]: g["responseStatus"]
            for g in before.get("events", {}).get(key, {}).get("attendees", ())
        }
        for guest in (event or {}).get("attendees", ()):
            if earlier.get(guest["email"]) == "needsAction" != guest["responseStatus"]:
                yield f"{who(guest['email'])} {guest['responseStatus']} {named(before, key)}."


def _arrival(one: Json) -> Content:
    if "text" in one:
        return tag("b", "In chat: "), one["text"]
    return tag("b", "New mail: "), f"{one['subject']}, from {one['from'].partition(' <')[0]}"
