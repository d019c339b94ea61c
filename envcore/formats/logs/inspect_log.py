"""Inspect's logs, as JSON or as a zipped .eval. A sample in one epoch is an episode."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from statistics import fmean
from typing import IO, Any

from envcore.core.contract.files import Problem
from envcore.core.data import Json, object_or_empty
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.given import number, reward_number
from envcore.formats.inputs.archive_limits import (
    DamagedError,
    UnpackLimit,
    telling_damage_from_limits,
)
from envcore.formats.inputs.json_limits import ItemSize, parse_item, too_long
from envcore.formats.inputs.json_records import Wrapper
from envcore.formats.inputs.report import Record
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, Source
from envcore.formats.inputs.zip_members import ZipMembers
from envcore.formats.logs.common.fields import (
    error_in,
    moment,
    object_in,
    objects_in,
    others_in,
    written,
)
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording, Turn

WRAPPER = Wrapper(("samples",), beside="eval")

_VALUES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_ATTACHMENT = "attachment://"
_HEADERS = ("header.json", "_journal/start.json")
_INPUT_TOKENS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
_READ = (
    *("id", "epoch", "input", "messages", "output", "scores", "error", "started_at"),
    *("events", "events_data", "timelines", "attachments"),
)


def is_sample(fields: Json) -> bool:
    return fields.keys() >= {"id", "epoch", "input"}


def archived_samples(source: Source, stream: IO[bytes]) -> Iterator[Record | Problem]:
    def read(name: str) -> Json:
        if members.infos[name].file_size > MAX_DOCUMENT_BYTES:
            raise too_long()
        try:
            with telling_damage_from_limits():
                text = members.read(members.infos[name]).decode("utf-8-sig", "surrogatepass")
                return object_or_empty(parse_item(text))
        except DamagedError as error:
            raise InvalidInputError(f"This part of the archive is damaged: {error}") from None

    members, header = ZipMembers(stream, UnpackLimit(source)), {}
    for name in reversed(_HEADERS):
        with suppress(KeyError, InvalidInputError):
            header = read(name)
    names = [name for name in members.infos if name.startswith("samples/")]
    for name in names:
        try:
            yield Record(name, read(name), header=header)
        except InvalidInputError as error:
            yield Problem(name, str(error), failure=True)
    if members.is_cut_off:
        yield Problem("", "The archive breaks off, so samples may be missing.", failure=True)


def read_sample(fields: Json, header: Json) -> Recording:
    about, events = object_in(header, "eval"), objects_in(fields, "events")
    usages = [_usage(object_or_empty(u)) for u in object_in(fields, "model_usage").values()]
    recording = Recording(
        "Inspect",
        player=about.get("model") or object_in(fields, "output").get("model"),
        task=fields["id"],
        benchmark=about.get("task"),
        usage=dict(sum(usages, Counter())),
        metadata={"trial": fields["epoch"]},
        facts=others_in(fields, _READ),
        at=moment(fields.get("started_at") or about.get("created")),
        error=error_in(fields.get("error")),
    )
    attached = partial(_attached, attachments=object_in(fields, "attachments"), size=ItemSize())
    messages = objects_in(fields, "messages") or _input_of(fields)
    calls = [event for event in events if event.get("event") == "model"]
    turns = _converse(recording, attached(messages), calls)
    if turns < sum(not call.get("error") for call in calls):
        recording.warn(
            "Model calls outside the conversation, as a grader's or a subagent's, are not kept."
        )
    recording.tools = attached(calls[0].get("tools")) if calls else None
    recording.facts["events_not_kept"] = dict(Counter(written(e.get("event")) for e in events))
    _score(recording, attached(object_in(fields, "scores")))
    return recording


def _input_of(fields: Json) -> list[Json]:
    is_text = isinstance(fields["input"], str)
    return (
        [{"role": "user", "content": fields["input"]}] if is_text else objects_in(fields, "input")
    )


def _converse(recording: Recording, messages: list[Json], calls: list[Json]) -> int:
    """Returns how many messages the agent wrote."""
    talk, firsts = Conversation(recording), []
    for said in messages:
        kept = others_in(said, ("source",))
        if turns := talk.add(kept, is_prompt=said.get("source") == "input"):
            firsts.append((said.get("id"), turns[0]))
    by_id = {written(_message_id(call)): call for call in calls}
    for position, (message_id, turn) in enumerate(firsts):
        # Older logs give messages no ids.
        if message_id is None and len(calls) == len(firsts):
            _note_call(turn, calls[position])
        elif message_id is not None and (call := by_id.get(written(message_id))):
            _note_call(turn, call)
    return len(firsts)


def _message_id(call: Json) -> object:
    choices = objects_in(object_in(call, "output"), "choices")
    return object_in(choices[0], "message").get("id") if choices else None


def _note_call(turn: Turn, call: Json) -> None:
    output = object_in(call, "output")
    turn.usage, turn.at = (
        dict(_usage(object_in(output, "usage"))) or None,
        moment(call.get("timestamp")),
    )
    if (seconds := number(output.get("time"))) is not None:
        turn.latency_ms = round(seconds * 1000, 1)
    for choice in objects_in(output, "choices")[:1]:
        turn.metadata["finish_reason"] = choice.get("stop_reason")


def _usage(given: Json) -> Counter[str]:
    """Some versions count cached tokens among the input, and some apart. The total has them."""
    output, total = (number(given.get(name)) for name in ("output_tokens", "total_tokens"))
    if output is None:
        return Counter()
    apart = sum(number(given.get(name)) or 0 for name in _INPUT_TOKENS)
    prompt = min(apart, total - output) if total else apart
    return Counter(prompt_tokens=int(prompt), completion_tokens=int(output))


def _score(recording: Recording, scores: Json) -> None:
    """The first scorer's is the result, as in Inspect's own headline."""
    for position, (scorer, given) in enumerate(scores.items()):
        score = object_or_empty(given)
        value, explanation = score.get("value"), written(score.get("explanation"))
        parts = _parts(scorer, value)
        passed = {1.0: True, 0.0: False}.get(fmean(parts.values())) if parts else None
        name = f"{scorer}: {written(value)}"
        recording.checks.append({"name": name, "passed": passed, "explanation": explanation})
        recording.facts[f"{scorer}_scorer"] = others_in(score, ("value", "explanation"))
        if position:
            recording.warn("Of several scorers, the first gives the result.", next(iter(scores)))
        elif parts:
            recording.reward = fmean(parts.values())
            recording.success = {"C": True, "I": False, "N": False, "P": False}.get(written(value))
            share = (
                "" if len(parts) == 1 else f" It is one of {len(parts)} parts, which are averaged."
            )
            recording.components = [
                {"name": part, "value": n / len(parts), "reason": f"Scored {n:g}.{share}"}
                for part, n in parts.items()
            ]
        elif value is not None and value == value:
            recording.warn("A score that is no number is kept, and counts in no mean.", name[:60])


def _parts(scorer: str, value: object) -> dict[str, float]:
    if isinstance(value, list):
        value = {f"{scorer} {position}": part for position, part in enumerate(value, start=1)}
    given = value if isinstance(value, dict) else {scorer: value}
    return {name: n for name, part in given.items() if (n := _as_number(part)) is not None}


def _as_number(value: object) -> float | None:
    if isinstance(value, str):
        return _VALUES.get(value, _WORDS.get(value.lower(), number(value)))
    return reward_number(value)


def _attached(value: Any, attachments: Json, size: ItemSize) -> Any:
    """Long text and images are stored once, and referred to."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        size.add(found := attachments.get(value.removeprefix(_ATTACHMENT), value))
        return found
    if isinstance(value, dict):
        return {name: _attached(part, attachments, size) for name, part in value.items()}
    return (
        [_attached(part, attachments, size) for part in value] if isinstance(value, list) else value
    )
