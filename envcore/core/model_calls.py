"""Requests to a model as a log keeps them: each holds only what it adds to an earlier one."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Annotated

from pydantic import Field

from envcore.core.data import Frozen, Json, content_hash, objects_or_empty


class ModelCall(Frozen):
    """One HTTP request, and what came back."""

    id: str
    url: str
    request: Json
    """Its body. A list that `shared` names holds only the items after the shared ones."""
    builds_on: str | None = None
    shared: dict[str, Annotated[int, Field(ge=0)]] = Field(default_factory=dict)
    """For a list, how many of its first items are those of the call that this builds on."""
    status: int | None = None
    """None if nothing came back."""
    reply: str | None = None
    latency_ms: float | None = None
    usage: Json | None = None
    is_probe: bool = False
    """It was sent only to learn whether the endpoint cuts prompts."""


def stored_form(request: Json, earlier: Json | None) -> Json:
    """The fields of a `ModelCall` that hold `request`."""
    shared = {
        name: count
        for name, items in request.items()
        if (count := _shared_count(items, (earlier or {}).get(name)))
    }
    rest = {
        name: part[shared[name] :] if name in shared else part for name, part in request.items()
    }
    builds_on = _id_of(earlier) if earlier and shared else None
    return {"id": _id_of(request), "request": rest, "builds_on": builds_on, "shared": shared}


def whole_request(calls: Iterable[ModelCall]) -> Json | None:
    """That of the last call. None if it builds on one that is not among those before it."""
    known: dict[str | None, Json] = {None: {}}
    whole = None
    for call in calls:
        if (whole := _joined(call, known.get(call.builds_on))) is not None:
            known[call.id] = whole
    return whole


def messages_of(request: Json) -> list[Json]:
    """Those of chat completions, or the items of the Responses API."""
    return objects_or_empty(request.get("messages") or request.get("input"))


def _joined(call: ModelCall, earlier: Json | None) -> Json | None:
    if earlier is None or not all(
        isinstance(part.get(name), list) for name in call.shared for part in (earlier, call.request)
    ):
        return None
    return call.request | {
        name: earlier[name][:count] + call.request[name] for name, count in call.shared.items()
    }


def _shared_count(items: object, earlier: object) -> int:
    if not (isinstance(items, list) and isinstance(earlier, list)):
        return 0
    return sum(takewhile(bool, (one == other for one, other in zip(items, earlier, strict=False))))


def _id_of(request: Json) -> str:
    return content_hash(request)[:12]
