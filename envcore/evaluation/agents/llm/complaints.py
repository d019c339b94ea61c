"""What an endpoint's error means, and what can be done about it."""

import re
from contextlib import suppress
from dataclasses import dataclass

from envcore.core.data import Json, object_or_empty, parse_json, text_or_json
from envcore.evaluation.agents.llm.replies import REASONING, Reply
from envcore.evaluation.agents.llm.requests import Demand
from envcore.evaluation.agents.llm.settings import REPLY_LIMITS

_BAD_REQUEST = (400, 404, 413, 422)
_CONTEXT_FULL = re.compile(r"context[ _-]?(length|window|size|limit)|max_model_len|maximum context")
_TOO_LONG = re.compile(
    r"too (long|large)|too many tokens|max(imum)?.{0,20}tokens|reduce the length"
)
_NO_TOOLS = re.compile(
    r"(not|n't) support\w*.{0,12}(tool|function)|(tool|function).{0,24}(not supported|unsupported)"
    r"|enable-auto-tool-choice|support tool use|tools.{0,20}--jinja"
)
_IS_MISSING = re.compile(r"missing|must be passed|required")
_SHOWN = 300


@dataclass(frozen=True)
class Complaint:
    status: int
    text: str

    @property
    def may_clear(self) -> bool:
        is_passing = self.status >= 500 or self.status in (408, 409, 429)
        return is_passing and not self._says("insufficient_quota")

    @property
    def is_context_full(self) -> bool:
        """A limit on the reply, or on tokens a minute, is not mended by cutting the history."""
        if self.status not in _BAD_REQUEST or self._says("rate_limit", "per minute"):
            return False
        is_of_the_reply = self._says(*REPLY_LIMITS)
        words = self.text.lower()
        return bool(
            _CONTEXT_FULL.search(words) or (_TOO_LONG.search(words) and not is_of_the_reply)
        )

    @property
    def bad_call(self) -> Reply | None:
        """Groq checks the model's calls itself, and answers 400 to one that is wrong."""
        error = self._error()
        if error.get("code") not in ("tool_use_failed", "output_parse_failed"):
            return None
        written = text_or_json(error.get("failed_generation") or "")
        return Reply(text=written, bad_call=str(error.get("message") or "The call is not valid."))

    @property
    def demand(self) -> Demand | None:
        if self.status not in _BAD_REQUEST:
            return None
        if self._says("v1/responses", "responses api"):
            return Demand.RESPONSES_API
        if self._says("encrypted content is not supported"):
            return Demand.NO_ENCRYPTED_REASONING
        if self._says("max_tokens") and self._says("unsupported", "not supported"):
            return Demand.MAX_COMPLETION_TOKENS
        if self._says("thought_signature", "thought signature"):
            return Demand.EVERY_CALL_SIGNED
        if self._says(REASONING):
            is_wanted = _IS_MISSING.search(self.text.lower())
            return Demand.REASONING_IN_EVERY_MESSAGE if is_wanted else Demand.NO_REASONING_SENT_BACK
        return None

    def in_words(self, advice_on_key: str) -> str:
        said = str(self._error().get("message") or self.text).strip()[:_SHOWN]
        advice = ""
        if self.status in (401, 403):
            advice = advice_on_key
        elif self._says("insufficient_quota"):
            advice = "The account has no credit left (insufficient_quota), so it was not retried."
        elif self.demand is None and _NO_TOOLS.search(self.text.lower()):
            advice = "For a model without tool calling, choose the text style: --style text."
        elif self.status == 404:
            advice = "Check the model's name and the address, which usually ends in /v1."
        stop = "." * bool(advice and not said.endswith((".", "!", "?")))
        return f"The model's endpoint answered {self.status}: {said}{stop} {advice}".strip()

    def _says(self, *phrases: str) -> bool:
        return any(phrase in self.text.lower() for phrase in phrases)

    def _error(self) -> Json:
        with suppress(ValueError):
            body = parse_json(self.text)
            # Gemini wraps its errors in a list.
            body = object_or_empty(body[0] if isinstance(body, list) and body else body)
            return object_or_empty(body.get("error")) or body
        return {}
