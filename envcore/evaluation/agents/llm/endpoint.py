"""The endpoint: finding it, retrying, and keeping its key out of everything that comes back."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from envcore.core.data import Json, parse_json, plain
from envcore.core.errors import InvalidInputError
from envcore.core.throttle import Throttle
from envcore.evaluation.agents.player import AgentError

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 60.0
_CONTEXT_FULL = re.compile(
    r"context|too (long|large)|too many tokens|max(imum)?.{0,20}tokens", re.I
)
_OPTIONS = "PLAYTHROUGH_LLM_OPTIONS"
_KEYS = ("OPENAI_API_KEY", "HF_TOKEN", "API_KEY")
# Anything shorter is a placeholder for a server that wants no key, and may be an ordinary word.
_SHORTEST_SECRET = 8


class ContextFullError(AgentError):
    """The conversation is too long for the model."""


@dataclass(frozen=True)
class Completion:
    message: Json
    usage: Json | None
    latency_ms: float


def configured_model() -> str | None:
    return os.environ.get("MODEL_NAME") or None


def is_configured() -> bool:
    return any(os.environ.get(name) for name in ("OPENAI_BASE_URL", "API_BASE_URL", _KEYS[0]))


def model_named(agent: str) -> str:
    if model := agent.partition(":")[2].strip() or configured_model():
        return model
    raise InvalidInputError("Name a model, as in llm:MODEL, or set MODEL_NAME.")


class Endpoint:
    def __init__(self, model: str, throttle: Throttle | None = None) -> None:
        # Imported here: it takes longer to load than all the rest.
        from openai import OpenAI

        self.model, self._throttle = model, throttle
        base_url, key = _address_and_key()
        self._retries = int(_number("PLAYTHROUGH_LLM_RETRIES", 5))
        self._options = _request_options()
        timeout = _number("PLAYTHROUGH_LLM_TIMEOUT", 120)
        # Retries are ours, so that the rate limit counts them.
        self._client = OpenAI(base_url=base_url, api_key=key, timeout=timeout, max_retries=0)
        secrets = [os.environ.get(name, "").strip() for name in _KEYS]
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]

    def complete(self, messages: list[Any], tools: list[Any]) -> Completion:
        import openai

        for attempt in range(self._retries + 1):
            if self._throttle:
                self._throttle.wait()
            started, wait = time.perf_counter(), _FIRST_WAIT_SECONDS * 2**attempt
            try:
                reply = self._client.chat.completions.with_raw_response.create(
                    model=self.model, messages=messages, tools=tools, extra_body=self._options
                )
                return self._read(reply.text, started)
            except openai.APIStatusError as error:
                problem = (
                    f"answered {error.status_code}: {self._scrubbed(error.response.text)[:300]}"
                )
                if error.status_code in (400, 413, 422) and _CONTEXT_FULL.search(problem):
                    raise ContextFullError(f"The model's endpoint {problem}") from None
                if error.status_code < 500 and error.status_code not in (408, 409, 429):
                    break
                asked = error.response.headers.get("retry-after", "")
                wait = float(asked) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else wait
            except openai.APITimeoutError:
                problem = "did not answer in time."
            except openai.APIConnectionError:
                problem = "cannot be reached."
            except (ValueError, LookupError, TypeError):
                problem = "answered with something that is not a chat completion."
            if attempt < self._retries:
                time.sleep(min(wait, _LONGEST_WAIT_SECONDS))
        raise AgentError(f"The model's endpoint {problem}")

    def _read(self, text: str, started: float) -> Completion:
        latency_ms = round((time.perf_counter() - started) * 1000, 1)
        body = json.loads(self._scrubbed(text))
        message = plain(dict(body["choices"][0]["message"]))
        counts = dict(body.get("usage") or {})
        usage = {name: counts.get(name) for name in ("prompt_tokens", "completion_tokens")}
        usage = {name: count for name, count in usage.items() if isinstance(count, int)}
        return Completion(message, usage or None, latency_ms)

    def _scrubbed(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[key]")
        return text


def _address_and_key() -> tuple[str | None, str]:
    """Each key goes only to the address that it is paired with."""
    setting = {name: value.strip() for name, value in os.environ.items() if value.strip()}
    if "API_BASE_URL" in setting and "OPENAI_BASE_URL" not in setting:
        return setting["API_BASE_URL"], setting.get("HF_TOKEN") or setting.get("API_KEY", "none")
    if not is_configured():
        raise InvalidInputError(
            "No model endpoint is set. Set OPENAI_BASE_URL and OPENAI_API_KEY, "
            "or API_BASE_URL and HF_TOKEN."
        )
    return setting.get("OPENAI_BASE_URL"), setting.get("OPENAI_API_KEY", "none")


def _request_options() -> Json:
    with suppress(InvalidInputError):
        if isinstance(options := parse_json(os.environ.get(_OPTIONS) or "{}"), dict):
            return options
    raise InvalidInputError(f'{_OPTIONS} should be a JSON object, such as {{"max_tokens": 500}}.')


def _number(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    if text and not re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        raise InvalidInputError(f"{name} should be a number, not {text!r}.")
    return float(text or default)
