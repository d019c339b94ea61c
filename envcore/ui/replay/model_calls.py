"""What a model was sent at one step, and what came back."""

import json
from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from envcore.core.data import (
    Json,
    object_or_empty,
    objects_or_empty,
    parse_json,
    storable,
    text_or_json,
)
from envcore.core.episode import Attribution, Episode, Refusal
from envcore.core.model_calls import ModelCall, messages_of, whole_request
from envcore.ui.shared import address, provenance, words
from envcore.ui.shared.episodes import heading
from envcore.ui.shared.markup import Content, Tone, link, notice, show, tag

PARAMETER = "request"
_LONGEST_SHOWN = 200_000
_CONVERSATION = ("messages", "input", "tools")


@dataclass(frozen=True)
class _Request:
    call: ModelCall
    outcome: str
    tone: Tone
    why: str = ""


def request_link(episode: Episode, position: int) -> Content:
    """To the request that the step, or its failure, came of."""
    index = position - 1
    # Several steps can come of one reply, and the first of them holds it.
    while index < len(episode.steps) and index and _follows_on(episode, index):
        index -= 1
    if not (requests := _requests_at(episode, index)):
        return None
    last = max(n for n, one in enumerate(requests, start=1) if n == 1 or not one.call.is_probe)
    there: Json = {"episode": episode.id, "step": index + 1, PARAMETER: str(last)}
    note = f" (asked at step {index + 1})" if index != position - 1 else ""
    count = f" ({len(requests)} requests)" if len(requests) > 1 else ""
    return tag("div", link("What the model saw and said", "replay", **there), note or count)


def request_view(episode: Episode, position: int) -> None:
    back = tag(
        "a.link", f"← Back to step {position}", href=address.changed("replay", {PARAMETER: None})
    )
    show(tag("div.row", heading(episode), back))
    if not (requests := _requests_at(episode, position - 1)):
        notice(f"No request to a model is stored with step {position}.")
        return
    titles = {str(n): f"Request {n}: {one.outcome}" for n, one in enumerate(requests, start=1)}
    number = int(address.tabs("replay", PARAMETER, titles))
    shown = requests[number - 1]
    earlier = (a for index in range(position - 1) for a in episode.attempts_at(index))
    calls = [*(call for attempt in earlier for call in attempt.calls)]
    request = whole_request([*calls, *(one.call for one in requests[:number])])
    sent, received = st.columns([3, 2], gap="large")
    with sent:
        _sent(shown.call, request, f"{words.episode_file_name(episode.id)}-{position}-{number}")
    with received:
        st.subheader("Raw reply", anchor=False)
        show(_received(shown))


def _follows_on(episode: Episode, index: int) -> bool:
    step, before = episode.steps[index], episode.steps[index - 1]
    return not _requests_at(episode, index) and step.by.actor == before.by.actor is not None


def _requests_at(episode: Episode, index: int) -> list[_Request]:
    if not 0 <= index <= len(episode.steps):
        return []
    return [one for attempt in episode.attempts_at(index) for one in _requests_of(attempt)]


def _requests_of(attempt: Refusal | Attribution) -> list[_Request]:
    asked = [call for call in attempt.calls if not call.is_probe]
    probing = "The prompt was sent again with padding, to learn whether the endpoint cuts prompts."
    return [
        _Request(call, "a check", "neutral", probing)
        if call.is_probe
        else _ending(call, attempt)
        if call is asked[-1]
        else _Request(call, "sent again", "neutral", "It got no answer, and was sent again.")
        for call in attempt.calls
    ]


def _ending(call: ModelCall, attempt: Refusal | Attribution) -> _Request:
    if isinstance(attempt, Attribution):
        return _Request(call, "played" if attempt.actor else "proposed", "good")
    if attempt.is_malformed:
        return _Request(call, "refused", "warn", attempt.reason)
    return _Request(call, "no answer" if attempt.is_error else "rejected", "warn", attempt.reason)


def _sent(call: ModelCall, request: Json | None, name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Request", anchor=False)
        if request is not None:
            as_json = json.dumps(request, indent=2, ensure_ascii=False)
            st.download_button("Download as JSON", as_json, f"{name}.json", on_click="ignore")
    if request is None:
        notice("It builds on a request that this log lacks. This is what it added.", tone="warn")
    body = call.request if request is None else request
    fields = (f"{key}: {text_or_json(v)}" for key, v in body.items() if key not in _CONVERSATION)
    messages, tools = messages_of(body), objects_or_empty(body.get("tools"))
    # The system prompt is long, and what the model had to answer comes last.
    cards = [_message(one, is_open=n >= len(messages) - 2) for n, one in enumerate(messages)]
    offered = _fold(words.counted(len(tools), "tool"), "", _pretty(tools)) if tools else None
    about = tag("div.quiet", " · ".join((f"POST {call.url}", *fields)))
    show(tag("div.stack.model-request", about, cards[:1], offered, cards[1:]))


def _message(message: Json, *, is_open: bool) -> Content:
    who = str(message.get("role") or message.get("type")).replace("_", " ")
    key = next((key for key in ("content", "output") if isinstance(message.get(key), str)), None)
    rest = {name: part for name, part in message.items() if name not in ("role", key)}
    calls = [object_or_empty(c.get("function")) for c in objects_or_empty(rest.get("tool_calls"))]
    named = (f"{call['name']} {call.get('arguments')}" for call in (rest, *calls) if "name" in call)
    text = message[key] if key else ""
    whole = "\n\n".join(filter(None, (text, _pretty(rest) if rest else "")))
    return _fold(words.sentence_case(who), text or ", ".join(named), whole, is_open=is_open)


def _fold(title: str, start: str, text: str, *, is_open: bool = False) -> Content:
    summary = tag("summary", tag("b", title), " ", tag("span.quiet", words.shortened(start, 200)))
    return tag("details.sent", summary, _literal(text), **({"open": ""} if is_open else {}))


def _received(request: _Request) -> Content:
    call = request.call
    status = "Nothing came back" if call.status is None else f"HTTP {call.status}"
    facts = tag("div.quiet", " · ".join((status, *provenance.spent(call.usage, call.latency_ms))))
    why = tag(f"div.notice.{request.tone}", request.why) if request.why else None
    text = call.reply or ""
    with suppress(ValueError):
        text = _pretty(parse_json(text))
    return tag("div.stack.model-reply", facts, why, _literal(text) if text else None)


def _pretty(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _literal(text: str) -> Content:
    rest = "\n… The episode's file has the rest." * (len(text) > _LONGEST_SHOWN)
    return tag("pre.literal", storable(text[:_LONGEST_SHOWN]), rest, tabindex="0")
