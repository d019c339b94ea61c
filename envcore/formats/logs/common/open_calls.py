"""The tool calls of a conversation that have no result yet."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable

from envcore.formats.logs.common.recording import Turn

Call = tuple[object, Turn]
"""Its id, which may be any JSON value or missing, and its step."""


class OpenCalls:
    """In the order of their making. Each is found without a search, as there may be many."""

    def __init__(self, calls: Iterable[Call] = ()) -> None:
        self.in_order = OrderedDict[int, Call]()
        self._by_id = defaultdict[str, deque[Call]](deque)
        self._tools = Counter[str]()
        self.extend(calls)

    def extend(self, calls: Iterable[Call]) -> None:
        for call in calls:
            self.in_order[id(call[1])] = call
            self._by_id[repr(call[0])].append(call)
            self._tools[_tool_of(call)] += 1

    def has(self, call_id: object, tool: object) -> bool:
        """By its tool, where it has no id."""
        return bool(self._tools[repr(tool)] if call_id is None else self._by_id.get(repr(call_id)))

    def take(self, call_id: object) -> Call | None:
        """The earliest with that id."""
        if not (calls := self._by_id.get(repr(call_id))):
            return None
        call = self.in_order.pop(id(calls.popleft()[1]))
        self._tools[_tool_of(call)] -= 1
        return call

    def take_first(self) -> Call | None:
        return self.take(next(iter(self.in_order.values()))[0]) if self.in_order else None


def _tool_of(call: Call) -> str:
    return repr(call[1].action["tool_name"])
