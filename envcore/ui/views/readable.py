"""Any action or observation as text and lists, for logs that have no view of their own."""

import json
from collections.abc import Callable
from itertools import islice

from markupsafe import Markup

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, tag

_MOST_ITEMS = 60
_MOST_LEVELS = 5
_LONGEST_TEXT = 20_000
_FOLDED_FROM = 700


def exchange(episode: Episode, position: int, draw: Callable[[Json], Content]) -> Markup:
    """What the player had just been shown, what it did, and what came of that."""
    before = episode.observation_after(min(position - 1, len(episode.steps)))
    parts = [_part("Start", "neutral", draw(before))]
    if position > 1:
        # What someone has just said is needed to follow the reply. The rest was the last frame.
        opened = {"open": ""} if "messages" in before or position > len(episode.steps) else {}
        earlier = tag("details", tag("summary.label", "Before"), draw(before), **opened)
        parts = [tag("div.notice.neutral", earlier) if before else None]
    for step in episode.steps[position - 1 : position]:
        parts.append(_part(episode.actor(step), "accent", action(step.action)))
        nothing = tag("span.quiet", "Not recorded.")
        parts.append(_part("Result", "neutral", draw(step.observation) or nothing))
    return tag("div.stack.exchange", parts, tabindex="0")


def action(taken: Json) -> Content:
    if taken.get("type") == "call_tool":
        return tag("b", tag("code", str(taken.get("tool_name")))), value(taken.get("arguments"))
    return value(taken["text"] if taken.keys() - {"type"} == {"text"} else taken)


def observation(seen: Json) -> Content:
    said = seen.get("messages")
    if not (isinstance(said, list) and all(_is_message(message) for message in said)):
        said = []
    rest = {name: part for name, part in seen.items() if name != "messages" or not said}
    shown = [value(rest["result"] if rest.keys() == {"result"} else rest)] if rest else []
    return shown + [_message(message["role"], message["text"]) for message in said]


def first_words(opening: Json) -> str:
    """What the user first said, if the log is a conversation."""
    said = opening.get("messages")
    messages = filter(_is_message, said if isinstance(said, list) else ())
    text = next((message["text"] for message in messages if message["role"] == "user"), "")
    return words.shortened(" ".join(text.split()), 70)


def facts(episode: Episode) -> Content:
    """What a foreign log says about the whole episode."""
    known = episode.scenario.brief.get("facts") if episode.header.origin == "foreign" else None
    return tag("div.quiet", value(known)) if known else None


def value(found: object, level: int = 0) -> Content:
    if isinstance(found, str):
        return tag("div.typed", words.shortened(found, _LONGEST_TEXT), dir="auto")
    if not isinstance(found, dict | list) or not found or level == _MOST_LEVELS:
        text = "none" if found in (None, [], {}) else json.dumps(found, ensure_ascii=False)
        return tag("div", words.shortened(text, _LONGEST_TEXT))
    more = tag("div.quiet", f"And {len(found) - _MOST_ITEMS:,} more.") * (len(found) > _MOST_ITEMS)
    if isinstance(found, dict):
        pairs = (
            (tag("dt", words.sentence_case(name) or name), tag("dd", value(part, level + 1)))
            for name, part in islice(found.items(), _MOST_ITEMS)
        )
        return tag("dl.fields", pairs), Markup(more)
    items = (tag("li", value(part, level + 1)) for part in found[:_MOST_ITEMS])
    return tag("ul.items", items), Markup(more)


def _is_message(message: object) -> bool:
    return isinstance(message, dict) and all(
        isinstance(message.get(k), str) for k in ("role", "text")
    )


def _message(role: str, text: str) -> Content:
    if len(text) < _FOLDED_FROM or role == "user":
        return tag("div", tag("b", role.capitalize()), value(text))
    opening = tag("span.quiet", words.shortened(" ".join(text.split()), 90))
    return tag("details", tag("summary", tag("b", role.capitalize()), " ", opening), value(text))


def _part(label: str, tone: str, content: Content) -> Content:
    return tag(f"div.notice.stack.{tone}", tag("span.label", label), content) if content else None
