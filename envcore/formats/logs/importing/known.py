"""The formats of other tools, and how a record of each is told."""

from collections.abc import Callable

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.formats.logs import atif, chat, hackathon, inspect_log, sharegpt, tau2, trl, verifiers
from envcore.formats.logs.common.recording import NO_NUMBER, Recording
from envcore.formats.logs.episode_log import read_episode_log

FORMATS = (
    "Playthrough episodes, tau2-bench results, Inspect logs, verifiers results, TRL completion "
    "tables, OpenTelemetry GenAI spans, ATIF, ShareGPT, OpenAI or Anthropic chat messages, OpenEnv "
    "results, /episode_log replies and hackathon output"
)
UNKNOWN = f"It is not a log of a kind that can be read. Those are {FORMATS}."

_Reader = Callable[[Json, Json], Recording]
"""Of a record and its file's header."""

_READERS: list[tuple[Callable[[Json], bool], _Reader]] = [
    (atif.is_atif, lambda fields, _: atif.read_atif(fields)),
    (tau2.is_simulation, tau2.read_simulation),
    (inspect_log.is_sample, inspect_log.read_sample),
    (verifiers.is_trace, verifiers.read_trace),
    (lambda fields: "tool_trace" in fields, lambda fields, _: chat.read_collected(fields)),
    (lambda fields: "messages" in fields, lambda fields, _: chat.read_chat(fields)),
    (trl.is_completion, trl.read_completion),
    (verifiers.is_rollout, verifiers.read_rollout),
    (sharegpt.is_sharegpt, sharegpt.read_sharegpt),
    (lambda fields: "episode_history" in fields, lambda fields, _: read_episode_log(fields)),
    (lambda fields: hackathon.LINES in fields, lambda fields, _: hackathon.read_lines(fields)),
]


def recording_of(fields: Json, header: Json) -> Recording:
    for recognises, read in _READERS:
        if recognises(fields):
            return _with_unread_results(read(fields, header), fields)
    raise InvalidInputError(UNKNOWN)


def _with_unread_results(recording: Recording, fields: Json) -> Recording:
    for name in ("reward", "score"):
        if recording.result is None and (given := fields.get(name)) not in (None, ""):
            recording.facts[name] = given
            recording.warn(NO_NUMBER, name)
    return recording


def describes_a_run(fields: Json) -> bool:
    """Such a record is the header of the logs in its folder."""
    return tau2.is_description(fields) or verifiers.is_description(fields)
