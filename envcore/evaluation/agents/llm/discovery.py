"""Finding out what the endpoints offer, and whether a model answers."""

import threading
import time
from dataclasses import dataclass

from envcore.core.errors import PlaythroughError
from envcore.core.tools import function_tools
from envcore.evaluation.agents.llm.configuration import (
    Endpoint,
    configured_model,
    endpoint_named,
    endpoint_names,
)
from envcore.evaluation.agents.llm.conversation import Message
from envcore.evaluation.agents.llm.endpoint import EndpointClient
from envcore.evaluation.agents.llm.model import Attempt, Model
from envcore.evaluation.agents.llm.settings import ModelSettings
from envcore.runtime.player_names import ModelName

_FRESH_SECONDS = 60
_READY = {
    "name": "ready",
    "description": "Say that you are ready.",
    "input_schema": {"type": "object", "properties": {}},
}


@dataclass(frozen=True)
class Listing:
    endpoint: str
    address: str | None = None
    agents: tuple[str, ...] = ()
    problem: str | None = None


def listing_of(name: str) -> Listing:
    endpoint: Endpoint | None = None
    try:
        endpoint = endpoint_named(name)
        models = EndpointClient(endpoint).model_names()
    except PlaythroughError as error:
        return Listing(name, endpoint.address if endpoint else None, problem=str(error))
    return Listing(name, endpoint.address, tuple(str(ModelName(name, model)) for model in models))


class RecentListings:
    """For pages. They are fetched in threads, so that a slow endpoint holds no page up."""

    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}
        self._asked: dict[str, tuple[float, threading.Thread]] = {}

    def get(self, wait_seconds: float) -> list[Listing]:
        """It waits only for an endpoint's first listing, until that long after it was asked for."""
        names, now = endpoint_names(), time.monotonic()
        for name in names:
            if name not in self._asked or now - self._asked[name][0] > _FRESH_SECONDS:
                thread = threading.Thread(target=self._fetch, args=(name,), daemon=True)
                thread.start()
                self._asked[name] = now, thread
        for asked_at, thread in (self._asked[n] for n in names if n not in self._listings):
            thread.join(max(asked_at + wait_seconds - time.monotonic(), 0))
        slow = "The endpoint has not answered yet."
        return [self._listings.get(name) or Listing(name, problem=slow) for name in names]

    def agents(self, wait_seconds: float) -> list[str]:
        """The configured model first."""
        listings = self.get(wait_seconds)
        usual = configured_model() if any(not one.endpoint for one in listings) else None
        listed = (agent for one in listings for agent in one.agents)
        return list(dict.fromkeys([*[str(usual)] * bool(usual), *listed]))

    def _fetch(self, name: str) -> None:
        self._listings[name] = listing_of(name)


def try_connection(agent: str, settings: ModelSettings) -> str:
    """One small request, made as a run would make it. Raises AgentError if no answer comes."""
    model, attempt = Model(agent, settings), Attempt()
    tools = function_tools([_READY]) if settings.style == "tools" else []
    asked = "Call the tool ready." if tools else "Reply with the one word: ready"
    reply = model.answer(attempt, [Message("user", asked)], tools, retries=False)
    seconds = (attempt.spent().latency_ms or 0) / 1000
    no_call = " It called no tool. If it cannot, choose the text style."
    return f"{model.name} answered in {seconds:.1f} s." + no_call * bool(
        tools and not reply.tool_calls
    )
