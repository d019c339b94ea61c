"""The spans of a file, gathered by trace. They come in any order, so they wait on disk."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from envcore.core.data import Json
from envcore.core.errors import TooLargeError
from envcore.formats.inputs.json_limits import ItemSize
from envcore.formats.inputs.spool import Spool
from envcore.formats.logs import opentelemetry
from envcore.formats.logs.common.limits import require_few_steps


@dataclass
class Trace:
    places: list[int] = field(default_factory=list)
    size: ItemSize = field(default_factory=ItemSize)
    conversation: str | None = None
    refusal: str | None = None
    """Why it is too large. No more of it is kept after that."""


class Traces:
    def __init__(self, spool: Spool) -> None:
        self._spool, self._traces = spool, defaultdict[str, Trace](Trace)

    def add(self, span: Json) -> None:
        trace = self._traces[opentelemetry.trace_of(span)]
        trace.conversation = opentelemetry.conversation_of(span) or trace.conversation
        if trace.refusal:
            return
        try:
            require_few_steps(len(trace.places) + 1)
            trace.size.add(span)
        except TooLargeError as error:
            trace.refusal = str(error)
        else:
            trace.places.append(self._spool.add(span))

    def by_episode(self) -> dict[str, list[Trace]]:
        """The traces of one conversation are one episode."""
        together = defaultdict[str, list[Trace]](list)
        for name, trace in self._traces.items():
            together[trace.conversation or name].append(trace)
        return together

    def spans_of(self, traces: Sequence[Trace]) -> list[Json]:
        size = ItemSize()
        for trace in traces:
            if trace.refusal:
                raise TooLargeError(trace.refusal)
            size.include(trace.size)
        require_few_steps(sum(len(trace.places) for trace in traces))
        return [self._spool.get(place) for trace in traces for place in trace.places]
