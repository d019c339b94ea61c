"""What a chat message holds, in the spellings of OpenAI, Anthropic, Inspect and OpenTelemetry."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from envcore.core.data import Json
from envcore.core.tools import tool_call
from envcore.formats.logs.common.fields import decoded, error_in, first_in, object_in, written

_TEXT = ("text", "input_text", "output_text", "summary_text", "reasoning_text")
_THOUGHTS = ("thinking", "reasoning", "redacted_thinking")
_CALLS = (
    *("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "server_tool_call"),
    *("function_call", "custom_tool_call"),
)
_RESULTS = ("tool_result", "tool_call_response", "_call_output")
_IMAGES = ("image", "image_url", "input_image")


class Call(NamedTuple):
    id: object
    action: Json


class Result(NamedTuple):
    call_id: object
    content: object
    error: str | bool | None = None


@dataclass
class Content:
    texts: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    attachments: list[Json] = field(default_factory=list)
    """Images, and parts of unknown kinds as they came."""
    unknown: list[str] = field(default_factory=list)
    is_refusal: bool = False

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.texts))

    def add(self, content: object) -> "Content":
        """Text, a part, or a list of either."""
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, dict) and isinstance(part.get("type"), str):
                self._add_part(part["type"], part)
            elif isinstance(part, dict) and part.keys() == {"text"}:
                self.texts.append(written(part["text"]))
            elif isinstance(part, dict) and part is not content:
                self._keep(str(next(iter(part), "empty")), part)
            else:
                self.texts.append(written(part))
        return self

    def add_call(self, given: Any) -> None:
        if not isinstance(call := decoded(given), dict):
            self._keep("tool call", {"type": "tool call", "content": given})
            return
        inner = object_in(call, "function") or object_in(call, "custom") or call
        if not isinstance(name := first_in(inner, "name", "function", "tool_name"), str):
            self._keep("tool call", call)
            return
        arguments = first_in(inner, "arguments", "input", "args", "parameters", "server_tool_call")
        action = tool_call(name, {} if arguments is None else decoded(arguments))
        self.calls.append(Call(first_in(call, "call_id", "id"), action))

    def _add_part(self, kind: str, part: Json) -> None:
        if kind in _TEXT:
            self.texts.append(written(first_in(part, "text", "content")))
            self.is_refusal |= part.get("refusal") is True
            if citations := first_in(part, "citations", "annotations"):
                self.attachments.append({"type": "citations", "citations": citations})
        elif kind == "refusal":
            self.texts.append(written(first_in(part, "refusal", "text")))
            self.is_refusal = True
        elif kind in _THOUGHTS:
            self.thoughts.append(_thought(part))
        elif kind in _CALLS:
            self.add_call(part)
            if "result" in part:
                self.results.append(
                    Result(part.get("id"), part["result"], error_in(part.get("error")))
                )
        elif kind.endswith(_RESULTS):
            content = first_in(part, "content", "response", "result", "output", kind)
            call_id = first_in(part, "tool_use_id", "call_id", "id")
            self.results.append(Result(call_id, content, part.get("is_error") is True))
        elif kind in _IMAGES or part.get("modality") == "image":
            self.texts.append(f"[{kind}]")
            self.attachments.append(_image(part))
        else:
            self._keep(kind, part)

    def _keep(self, kind: str, part: Json) -> None:
        self.texts.append(written(part.get("text")) or f"[{kind}]")
        self.attachments.append(part)
        self.unknown.append(kind)


def _thought(part: Json) -> str:
    """A provider may give only a summary, beside reasoning that it has encrypted."""
    names = ("thinking", "reasoning", "content", "text") * (not part.get("redacted"))
    texts = (Content().add(part.get(name)).text for name in (*names, "summary"))
    return next(filter(None, texts), "[The provider withheld this reasoning.]")


def _image(part: Json) -> Json:
    source = object_in(part, "source") or object_in(part, "image_url") or part
    found = first_in(source, "data", "url", "image", "image_url", "content", "uri")
    return {"type": "image", "image": found} if isinstance(found, str) else part
