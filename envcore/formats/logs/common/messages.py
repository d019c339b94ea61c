"""Chat messages as steps. Each tool call is one, and so is each reply without a call."""

from collections import Counter
from collections.abc import Sequence

from envcore.core import conversation
from envcore.core.data import Json
from envcore.formats.logs.common.content import Content, Result
from envcore.formats.logs.common.fields import (
    decoded,
    error_in,
    first_in,
    moment,
    object_in,
    others_in,
    usage_of,
)
from envcore.formats.logs.common.limits import require_few_steps
from envcore.formats.logs.common.open_calls import Call, OpenCalls
from envcore.formats.logs.common.recording import Recording, Turn

UNKNOWN_CONTENT = "Content of an unknown kind is kept as it came. Replay shows it with its message."

_AGENT = ("assistant", "model", "ai", "agent")
_TOOL = ("tool", "function", "ipython")
_OTHERS = {"human": "user", "user": "user", "system": "system", "developer": "system"}
_THOUGHTS = ("reasoning_content", "reasoning", "thinking")
_READ = (
    *("role", "content", "parts", "tool_calls", "function_call", "tool_call_id", "refusal"),
    *(*_THOUGHTS, "thinking_blocks", "usage", "timestamp", "id", "type"),
)


class Conversation:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._waiting = OpenCalls()
        """The calls of the agent's last message that have no result yet."""
        self._overdue = OpenCalls()
        self._answered_early = Counter[str]()
        self._messages = 0

    def add_all(self, messages: Sequence[Json], *, is_prompt: bool = False) -> None:
        require_few_steps(self._messages + len(messages))
        for said in messages:
            self.add(said, is_prompt=is_prompt)

    def add(self, said: Json, *, is_prompt: bool = False) -> list[Turn]:
        """Returns the steps that it makes. In a prompt, a reply is an example, and no step."""
        self._messages += 1
        require_few_steps(self._messages)
        role = str(said.get("role") or "").strip().lower()
        if role in _TOOL and not _holds_results(said):
            error = said.get("error") is True or error_in(said.get("error"))
            self.answer(
                Result(said.get("tool_call_id"), said.get("content"), error or said.get("is_error"))
            )
            return []
        content, turns = self._content_of(said), []
        is_agents = role in _AGENT or (not role and bool(content.calls or content.thoughts))
        if is_agents and (content.calls or not is_prompt):
            turns = self._steps(said, content)
        for result in content.results:
            self.answer(result)
        if not turns and (content.text or content.calls or not content.results):
            self._hear("assistant" if is_agents else _OTHERS.get(role, role), said, content)
        return turns

    def is_waiting_for(self, call_id: object, name: object) -> bool:
        return self._waiting.has(call_id, name) or self._overdue.has(call_id, name)

    def answer(self, result: Result, *, may_repeat: bool = False) -> None:
        """With `may_repeat`, a message that gives the same call's result later is passed over."""
        if self._answered_early[repr(result.call_id)] and not may_repeat:
            self._answered_early[repr(result.call_id)] -= 1
            return
        # A tool may answer with any JSON, of which only typed parts are content.
        given = result.content
        parts = given if isinstance(given, list) else []
        is_parts = any(
            isinstance(part, dict) and part.get("type") in ("text", "image", "image_url")
            for part in parts
        )
        content = self._counted(Content().add(given)) if is_parts or given is None else None
        value = decoded(content.text if content else given)
        if (call := self._take(result.call_id)) is None:
            self._recording.hear(
                "tool", Content().add(given).text, attachments=content and content.attachments
            )
            return
        if may_repeat:
            self._answered_early[repr(call[0])] += 1
        turn = call[1]
        turn.observation["result"] = value
        if content and content.attachments:
            turn.observation["attachments"] = content.attachments
        if result.error:
            turn.error = error_in(value if result.error is True else result.error) or "It failed."

    def _take(self, call_id: object) -> Call | None:
        """Some writers give every call one id, and some give none."""
        if call_id is None:
            return self._waiting.take_first()
        call = self._waiting.take(call_id) or self._overdue.take(call_id)
        return call or self._waiting.take_first()

    def _content_of(self, said: Json) -> Content:
        if "role" not in said and "type" in said:
            # An item of the Responses API is a part with no message around it.
            return self._counted(Content().add(said))
        content = Content().add(first_in(said, "content", "parts"))
        if refusal := said.get("refusal"):
            content.add({"type": "refusal", "refusal": refusal})
        if thought := Content().add(first_in(said, *_THOUGHTS)).text:
            content.thoughts.insert(0, thought)
        elif not content.thoughts:
            content.thoughts = Content().add(said.get("thinking_blocks")).thoughts
        calls = decoded(said.get("tool_calls") or said.get("function_call") or [])
        for call in calls if isinstance(calls, list) else [calls]:
            content.add_call(call)
        return self._counted(content)

    def _steps(self, said: Json, content: Content) -> list[Turn]:
        require_few_steps(len(self._recording.turns) + len(content.calls))
        self._overdue.extend(c for c in self._waiting.in_order.values() if c[0] is not None)
        self._waiting = OpenCalls(calls := [(call.id, Turn(call.action)) for call in content.calls])
        turns = [turn for _, turn in calls] or [Turn(conversation.reply(content.text))]
        first, beside = turns[0], content.text if content.calls else ""
        first.reasoning = "\n\n".join(filter(None, (*content.thoughts, beside)))
        first.usage = usage_of(object_in(said, "usage"))
        first.metadata = others_in(said, _READ) if "role" in said else {}
        first.metadata |= {conversation.SAID: beside, "attachments": content.attachments}
        first.metadata |= {"refusal": content.is_refusal or None}
        for turn in turns:
            turn.at = moment(said.get("timestamp"))
            turn.metadata |= {conversation.JOINED: turn is not first or None}
        self._recording.turns += turns
        return turns

    def _hear(self, role: str, said: Json, content: Content) -> None:
        if role not in ("assistant", *_OTHERS.values()):
            self._recording.warn("A message of an unknown role is kept under that role.", role)
        calls = [call.action for call in content.calls]
        more = others_in(said, _READ) if "role" in said or "type" not in said else {}
        more |= others_in({"reasoning": "\n\n".join(content.thoughts), "calls": calls})
        self._recording.hear(
            role or "unknown", content.text, attachments=content.attachments, more=more
        )

    def _counted(self, content: Content) -> Content:
        for kind in content.unknown:
            self._recording.warn(UNKNOWN_CONTENT, kind)
        return content


def _holds_results(said: Json) -> bool:
    parts = first_in(said, "content", "parts")
    return isinstance(parts, list) and bool(Content().add(parts).results)
