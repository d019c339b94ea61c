"""HTTP to an endpoint. Its key is taken out of everything that comes back."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from envcore.core.data import Json, objects_or_empty, parse_json, storable
from envcore.evaluation.agents.llm.complaints import Complaint
from envcore.evaluation.agents.llm.configuration import Endpoint, number_in
from envcore.evaluation.agents.llm.settings import without_secrets
from envcore.evaluation.agents.player import AgentError

_LISTING_SECONDS = 10


@dataclass(frozen=True)
class Response:
    status: int | None
    """None if nothing came back. The text then says why."""
    text: str
    latency_ms: float
    retry_after: float | None = None


class EndpointClient:
    def __init__(self, endpoint: Endpoint) -> None:
        # Imported here: it takes longer to load than all the rest.
        from openai import OpenAI

        self.endpoint = endpoint
        # Retries are ours, so that the rate limit counts them and the log holds them.
        self._client = OpenAI(
            base_url=endpoint.entry.url,
            api_key=endpoint.key or "none",
            timeout=number_in("PLAYTHROUGH_LLM_TIMEOUT", 120),
            max_retries=0,
        )

    def post(self, path: str, body: Json) -> Response:
        return self._send(self._client.post, path, body=body)

    def model_names(self) -> list[str]:
        response = self._send(self._client.get, "models", options={"timeout": _LISTING_SECONDS})
        if response.status != 200:
            raise AgentError(self.problem_with(response))
        with suppress(ValueError, LookupError, TypeError):
            body = parse_json(response.text)
            listed = objects_or_empty(body if isinstance(body, list) else body["data"])
            return sorted({storable(model["id"]) for model in listed}, key=str.lower)
        raise AgentError("The model's endpoint answered with something that is no list of models.")

    def problem_with(self, response: Response) -> str:
        if response.status is None:
            return f"The model's endpoint {response.text}"
        if response.status == 200:
            return "The model's endpoint answered with something that is not a chat completion."
        return Complaint(response.status, response.text).in_words(self.endpoint.advice_on_key)

    def _send(self, method: Any, path: str, **arguments: object) -> Response:
        import openai

        started, status, asked = time.perf_counter(), None, ""
        try:
            status, text = 200, method(path, cast_to=str, **arguments)
        except openai.APIStatusError as error:
            status, text = error.status_code, error.response.text
            asked = error.response.headers.get("retry-after", "")
        except openai.APITimeoutError:
            text = "did not answer in time. PLAYTHROUGH_LLM_TIMEOUT sets how long to wait."
        except openai.APIConnectionError:
            text = f"cannot be reached at {self.endpoint.address}."
        return Response(
            status,
            storable(without_secrets(text or "", self.endpoint)),
            latency_ms=round((time.perf_counter() - started) * 1000, 1),
            retry_after=float(asked) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked) else None,
        )
