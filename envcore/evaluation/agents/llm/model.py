"""One answer from a model: retrying, meeting its endpoint's demands, and keeping a record."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from envcore.core.data import Json, parse_json
from envcore.core.episode import CACHED_TOKENS, TOKEN_COUNTS, tokens_in
from envcore.core.model_calls import ModelCall, stored_form, whole_request
from envcore.core.throttle import Throttle
from envcore.evaluation.agents.llm import truncation
from envcore.evaluation.agents.llm.complaints import Complaint
from envcore.evaluation.agents.llm.configuration import (
    OPTIONS,
    endpoint_named,
    model_named,
    number_in,
)
from envcore.evaluation.agents.llm.conversation import Message
from envcore.evaluation.agents.llm.endpoint import EndpointClient, Response
from envcore.evaluation.agents.llm.proposals import first_object
from envcore.evaluation.agents.llm.replies import CUT_OFF, FILTERED, Reply, read_reply, without_echo
from envcore.evaluation.agents.llm.requests import Demand, request_for
from envcore.evaluation.agents.llm.settings import (
    REPLY_LIMITS,
    ModelSettings,
    settings_for,
    without_secrets,
)
from envcore.evaluation.agents.player import AgentError, Proposal

WAS_CUT_OFF = "The reply was cut off"

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60.0
_KEPT_OF_A_FAILURE = 20_000


class ContextFullError(AgentError):
    """The conversation is too long for the model."""


@dataclass
class Attempt:
    """The requests that it takes to get one reply."""

    earlier: Sequence[ModelCall] = ()
    """Those that the episode's log will hold before these."""
    calls: list[ModelCall] = field(default_factory=list)
    reply: Reply = field(default_factory=Reply)

    def spent(self) -> Proposal:
        usage = tokens_in((call.usage for call in self.calls), (*TOKEN_COUNTS, CACHED_TOKENS))
        asked = [call for call in self.calls if not call.is_probe]
        return Proposal(
            reasoning="\n\n".join(filter(None, (self.reply.thoughts, self.reply.text))) or None,
            usage=usage or None,
            latency_ms=asked[-1].latency_ms,
            calls=tuple(self.calls),
        )


class Model:
    """Shared by the episodes of a run, so that each demand of its endpoint is learned once."""

    def __init__(
        self, agent: str, settings: ModelSettings | None = None, throttle: Throttle | None = None
    ) -> None:
        self.name = model_named(agent)
        self.settings = settings or settings_for(agent)
        self._client = EndpointClient(endpoint_named(self.name.endpoint))
        self._options = self.settings.as_sent(self._client.endpoint)
        self._retries = int(number_in("PLAYTHROUGH_LLM_RETRIES", 5))
        self._throttle = throttle
        self._demands = {Demand.RESPONSES_API} if self.settings.api == "responses" else set()
        self._uncut_up_to = 0

    def answer(
        self, attempt: Attempt, messages: list[Message], tools: list[Json], *, retries: bool = True
    ) -> Reply:
        """Raises AgentError, with what was spent, if the model was given no chance to answer."""
        try:
            attempt.reply = reply = self._ask(attempt, messages, tools, self._retries * retries)
            self._require_whole_prompt(attempt, messages, tools)
            if no_answer := reply.no_answer or self._unreported_cut(reply):
                raise AgentError(self._explained(no_answer, reply))
        except AgentError as error:
            error.spent = attempt.spent()
            raise
        return reply

    def _ask(
        self,
        attempt: Attempt,
        messages: list[Message],
        tools: list[Json],
        retries: int,
        *,
        is_probe: bool = False,
    ) -> Reply:
        failures = 0
        while True:
            demands = frozenset(self._demands)
            path, body = request_for(self.name.model, messages, tools, self._options, demands)
            if self._throttle:
                self._throttle.wait()
            response = self._client.post(path, body)
            reply = read_reply(response.text) if response.status == 200 else None
            attempt.calls.append(self._record(attempt, path, body, response, reply, is_probe))
            complaint = Complaint(response.status or 0, response.text)
            if reply := reply or complaint.bad_call:
                return reply
            if (demand := complaint.demand) and demand not in demands and self._may_meet(demand):
                self._demands.add(demand)
                continue
            if complaint.is_context_full:
                raise ContextFullError(self._client.problem_with(response))
            if failures == retries or not (response.status in (None, 200) or complaint.may_clear):
                raise AgentError(self._client.problem_with(response))
            wait = response.retry_after
            wait = _FIRST_WAIT_SECONDS * 2**failures if wait is None else wait
            time.sleep(min(wait, _LONGEST_WAIT_SECONDS))
            failures += 1

    def _may_meet(self, demand: Demand) -> bool:
        return demand is not Demand.RESPONSES_API or self.settings.api == "auto"

    def _record(
        self,
        attempt: Attempt,
        path: str,
        body: Json,
        response: Response,
        reply: Reply | None,
        is_probe: bool,
    ) -> ModelCall:
        endpoint = self._client.endpoint
        request = parse_json(without_secrets(json.dumps(body), endpoint))
        text = without_echo(response.text) if reply else response.text[:_KEPT_OF_A_FAILURE]
        return ModelCall(
            **stored_form(request, whole_request([*attempt.earlier, *attempt.calls])),
            url=f"{endpoint.address}/{path}",
            status=response.status,
            reply=text if response.status else None,
            latency_ms=response.latency_ms,
            usage=reply.usage if reply else None,
            is_probe=is_probe,
        )

    def _require_whole_prompt(
        self, attempt: Attempt, messages: list[Message], tools: list[Json]
    ) -> None:
        count = _count(attempt.reply.usage)
        if count is None or count < self._uncut_up_to:
            return
        if (request := whole_request([*attempt.earlier, *attempt.calls])) is None:
            return
        earlier = list(attempt.earlier)
        while earlier and (earlier[-1].is_probe or not earlier[-1].usage):
            earlier.pop()
        before = _count(earlier[-1].usage) if earlier else None
        if not truncation.looks_cut(count, request, before, whole_request(earlier)):
            return
        # It goes into the system prompt, which a server that drops old messages always keeps.
        padded = [replace(messages[0], text=messages[0].text + truncation.PADDING), *messages[1:]]
        try:
            probed = _count(self._ask(attempt, padded, tools, self._retries, is_probe=True).usage)
        except ContextFullError:
            return
        if probed is not None and truncation.is_cut(count, probed):
            raise AgentError(truncation.advice(count))
        self._uncut_up_to = max(self._uncut_up_to, probed or 0)

    def _unreported_cut(self, reply: Reply) -> str | None:
        """Some servers call a reply complete that has used every token it was allowed."""
        limit, written = self._limit()[1], (reply.usage or {}).get("completion_tokens", 0)
        is_at_limit = isinstance(limit, int) and 0 < limit <= written
        return (
            CUT_OFF if is_at_limit and not (reply.tool_calls or first_object(reply.text)) else None
        )

    def _limit(self) -> tuple[str, object]:
        name = next((name for name in REPLY_LIMITS if name in self._options), REPLY_LIMITS[0])
        return name, self._options.get(name)

    def _explained(self, no_answer: str, reply: Reply) -> str:
        if no_answer == FILTERED:
            return "The endpoint's content filter withheld the reply (content_filter)."
        if no_answer != CUT_OFF:
            return f"The model sent a refusal in place of an answer: {reply.text[:300]}"
        name, limit = self._limit()
        where = f"{name}, which is {limit}" if limit else "the endpoint's own limit"
        return (
            f"{WAS_CUT_OFF} at {where}. Raise {name} and resume: in Runs, with --model-option, "
            f"or in {OPTIONS}."
            + " If that does not help, raise the server's context length."
            * (not limit)
        )


def _count(usage: Json | None) -> int | None:
    return (usage or {}).get("prompt_tokens")
