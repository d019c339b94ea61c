"""Any action or observation as text and lists, for logs that have no view of their own."""

import json
from collections.abc import Callable
from itertools import islice

from markupsafe import Markup

from envcore.core import conversation, legal_moves
from envcore.core.data import Json, object_or_empty, objects_or_empty
from envcore.core.episode import Episode
from envcore.core.tools import is_tool_call
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, tag
from envcore.ui.views import boards
from envcore.ui.views.pictures import picture

Draw = Callable[[Json, Json | None], Content]
"""Of an observation, and the one before it."""

_MOST_ITEMS = 60
_MOST_LEVELS = 5
_LONGEST_TEXT = 20_000
_LONGEST_INLINE = 24
_FOLDED_FROM = 700


def exchange(episode: Episode, position: int, draw: Draw) -> Markup:
    """What the player had just been shown, what it did, and what came of that."""
    count = min(position - 1, len(episode.steps))
    before = episode.observation_after(legal_moves.standing_observation(episode, count))
    parts = [_part("Start", "neutral", draw(before, None))]
    if position > 1:
        # What someone has just said is needed to follow the reply. The rest was the last frame.
        opened = {"open": ""} if "messages" in before or position > len(episode.steps) else {}
        earlier = tag("details", tag("summary.label", "Before"), draw(before, None), **opened)
        parts = [tag("div.notice.neutral", earlier) if before else None]
    for step in episode.steps[position - 1 : position]:
        parts.append(_part(episode.actor(step), "accent", action(step.action)))
        nothing = tag("span.quiet", "Not recorded.")
        parts.append(_part("Result", "neutral", draw(step.observation, before) or nothing))
    return tag("div.stack.exchange", parts, tabindex="0")


def action(taken: Json) -> Content:
    if is_tool_call(taken):
        return tag("b", tag("code", str(taken.get("tool_name")))), value(taken.get("arguments"))
    return value(taken["text"] if taken.keys() - {"type"} == {"text"} else taken)


def observation(seen: Json, before: Json | None = None) -> Content:
    rest, shown = conversation.beside_messages(seen), list[Content]()
    if rest.keys() == {"result"}:
        shown.append(value(rest["result"]))
    elif rest:
        shown.append(_fields(rest, before or {}, 0))
    return shown + [_message(said) for said in conversation.messages_in(seen)]


def first_words(opening: Json) -> str:
    """What the user first said, if the log is a conversation."""
    return words.in_one_line(conversation.opening_words(opening), 70)


def folded(title: str, found: object) -> Content:
    """Nothing, where there is nothing to show."""
    return tag("details.fold", tag("summary", title), value(found)) if found else None


def attachments(holder: Json) -> Content:
    """An image as an image, and content of an unknown kind as it came."""
    return [
        picture(part.get("image"))
        or folded(words.sentence_case(str(part.get("type", "content"))), part)
        for part in objects_or_empty(holder.get("attachments"))
    ]


def value(found: object, before: object = None, level: int = 0) -> Content:
    """Where it differs from `before`, that is marked."""
    if drawn := picture(found):
        return drawn
    if rows := boards.rows_of(found):
        return boards.grid(rows, boards.rows_of(before))
    if isinstance(found, str):
        rest = f"And {len(found) - _LONGEST_TEXT:,} more characters, in the episode's file."
        cut = tag("div.quiet", rest) if len(found) > _LONGEST_TEXT else None
        return boards.text(found[:_LONGEST_TEXT], before), cut
    if not isinstance(found, dict | list) or not found or level == _MOST_LEVELS:
        return tag("div", words.shortened(_written(found), _LONGEST_TEXT))
    if isinstance(found, dict):
        return _fields(found, object_or_empty(before), level)
    return _items(found, before, level)


def _fields(found: Json, before: Json, level: int) -> Content:
    def field(name: str) -> Content:
        now, was = found[name], before.get(name)
        has_changed = name in before and now != was
        rows = boards.rows_of(now, name, found)
        if legal_moves.is_listing(name) and isinstance(now, list):
            shown = _items(now, None, level + 1)
        elif rows:
            shown = boards.grid(rows, boards.rows_of(was, name, before))
        else:
            shown = picture(now, found.get(f"{name}_shape")) or value(now, was, level + 1)
        if has_changed and not rows and _is_short(now) and _is_short(was):
            shown = tag("div.row", shown, tag("span.quiet", f"was {_written(was)}"))
        told = {"title": "It has changed since the last step."} if has_changed else {}
        title = tag(f"dt.{'changed' * has_changed}", words.sentence_case(name) or name, **told)
        return title, tag("dd", shown)

    return tag("dl.fields", map(field, islice(found, _MOST_ITEMS))), _more(len(found))


def _items(found: list[object], before: object, level: int) -> Content:
    shown = found[:_MOST_ITEMS]
    if all(map(_is_short, shown)):
        return tag("div", ", ".join(map(_written, shown)) or "none"), _more(len(found))
    earlier = before if isinstance(before, list) else found
    items = (
        tag(f"li.{'changed' * (one not in earlier)}", value(one, None, level + 1)) for one in shown
    )
    return tag("ul.items", items), _more(len(found))


def _more(count: int) -> Content:
    return tag("div.quiet", f"And {count - _MOST_ITEMS:,} more.") if count > _MOST_ITEMS else None


def _is_short(found: object) -> bool:
    if isinstance(found, dict) or (isinstance(found, list) and len(found) > _LONGEST_INLINE):
        return False
    text = _written(found)
    return len(text) <= _LONGEST_INLINE and text.isprintable()


def _written(found: object) -> str:
    if isinstance(found, str):
        return found or "empty"
    return "none" if found in (None, [], {}) else json.dumps(found, ensure_ascii=False)


def _message(said: Json) -> Content:
    role, text = tag("b", said["role"].capitalize()), said["text"]
    content = value(text), attachments(said)
    if len(text) < _FOLDED_FROM or said["role"] == "user":
        return tag("div", role, content)
    opening = tag("span.quiet", words.in_one_line(text, 90))
    return tag("details", tag("summary", role, " ", opening), content)


def _part(label: str, tone: str, content: Content) -> Content:
    return tag(f"div.notice.stack.{tone}", tag("span.label", label), content) if content else None
