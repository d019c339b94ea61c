"""The OpenEnv hackathon's [START], [STEP] and [END] lines, out and in."""

import json
import re
from collections.abc import Iterable, Iterator

from envcore.core.contract.files import Problem
from envcore.core.data import Json, storable
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.core.rewards.given import number
from envcore.core.tools import tool_call
from envcore.formats.inputs.json_limits import ItemSize
from envcore.formats.inputs.lines import long_line
from envcore.formats.inputs.report import Record, garbled
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, is_garbled
from envcore.formats.logs.common.fields import decoded
from envcore.formats.logs.common.limits import require_few_steps
from envcore.formats.logs.common.recording import Recording, Turn
from envcore.runtime.player_names import model_in

LINES = "hackathon lines"

# A logger may put a time or a level before the tag.
_TAG = re.compile(r"\[(START|STEP|END)\]\s+(?=\w+=)")
_ACTION = re.compile(r"step=\d+\s+action=")
_AFTER_ACTION = re.compile(r"\sreward=(\S+)\s+done=(?:true|false)(?:\s+error=|$)", re.IGNORECASE)
_SCORE = re.compile(r"score=\d\.\d\d")
_CALL = re.compile(r"(\w++)\((\{.*\})\)")


def hackathon_lines(episode: Episode) -> Iterator[str]:
    scenario = episode.scenario
    named = model_in(episode.header.player)
    model = _one_line((named and named.model) or episode.header.player)
    yield f"[START] task={scenario.task_id} env={scenario.env} model={model}"
    for step in episode.steps:
        error = step.observation.get("error")
        error = error.get("message", error) if isinstance(error, dict) else error
        yield (
            f"[STEP] step={step.index + 1} action={json.dumps(step.action, separators=(',', ':'))} "
            f"reward={step.reward or 0:z.2f} done={json.dumps(step.done)} "
            f"error={_one_line(error) if error else 'null'}"
        )
    rewards = ",".join(f"{step.reward or 0:z.2f}" for step in episode.steps)
    score, success = episode.result.score, episode.result.success
    if episode.status not in ("finished", "stopped"):
        # The format's own way to say that an episode broke off.
        score, success = 0.0, False
    scored = "" if score is None else f" score={score:.3f}"
    steps = len(episode.steps)
    yield f"[END] success={json.dumps(success)} steps={steps}{scored} rewards={rewards}"


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def is_tagged(line: str) -> bool:
    return bool(_TAG.search(line))


def episodes_in(lines: Iterable[str | None]) -> Iterator[Record | Problem]:
    """Each whole episode's tagged lines. Banners and other output are passed over.

    None stands for a line that is too long to read.
    """
    held: list[str] = []
    size = ItemSize()
    began = last = 0
    problem: Problem | None = None
    for count, line in enumerate(lines, start=1):
        if line is None:
            last, problem = count, problem or long_line(count, MAX_DOCUMENT_BYTES)
            continue
        if not (tag := _TAG.search(line)):
            last = count if line.strip() else last
            continue
        if tag[1] == "START":
            yield from [problem or _unended(began, last)] if held or problem else []
            held, size, began, problem = [], ItemSize(), count, None
        last, fields = count, line[tag.end() :].strip()
        if not problem:
            try:
                size.add(fields)
                require_few_steps(len(held) - (tag[1] == "END"))
            except TooLargeError as error:
                problem = Problem(f"line {began}", str(error))
        if not problem:
            if is_garbled(fields):
                problem = garbled(f"line {count}")
            elif not began:
                problem = Problem(f"line {count}", "No [START] line comes before it.")
            elif not _is_whole(tag[1], fields, ends_line=line.endswith("\n"), steps=len(held) - 1):
                problem = Problem(f"line {count}", "The line is cut off or malformed.")
            held.append(storable(fields))
        if tag[1] == "END":
            yield problem or Record(f"line {began}", {LINES: held})
            held, began, problem = [], 0, None
    if held or problem:
        yield problem or _unended(began, last)


def read_lines(fields: Json) -> Recording:
    lines = fields[LINES]
    if not (isinstance(lines, list) and lines[1:] and all(isinstance(n, str) for n in lines)):
        raise InvalidInputError("It is not hackathon output.")
    start, end = _pairs(lines[0]), _pairs(lines[-1])
    return Recording(
        "hackathon output",
        player=start.get("model"),
        task=start.get("task"),
        turns=[turn for line in lines[1:-1] if (turn := _turn(line))],
        score=number(end.get("score")),
        success={"true": True, "false": False}.get(end.get("success", "").lower()),
        benchmark=start.get("env"),
        facts={"env": start.get("env")},
    )


def _is_whole(tag: str, fields: str, *, ends_line: bool, steps: int) -> bool:
    if tag == "END" and not ends_line:
        # The file ends on this line, perhaps in the middle of a figure.
        pairs = _pairs(fields)
        if "rewards" in pairs:
            return len(list(filter(None, pairs["rewards"].split(",")))) == steps
        return pairs.keys() >= {"success", "steps", "score"} and bool(_SCORE.search(fields))
    return tag != "STEP" or _turn(fields) is not None


def _unended(began: int, last: int) -> Problem:
    detail = f"it starts at line {began}"
    return Problem(f"line {last}", "The episode breaks off without an [END] line.", detail)


def _pairs(line: str) -> dict[str, str]:
    """Values are unquoted and may hold spaces, so each runs up to the next known key."""
    _, *parts = re.split(r"(?:^|\s)(task|env|model|success|steps|score|rewards)=", line)
    return {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}


def _turn(line: str) -> Turn | None:
    start, ends = _ACTION.match(line), list(_AFTER_ACTION.finditer(line))
    if not start or not ends:
        return None
    text, error = line[start.end() : ends[-1].start()].strip(), line[ends[-1].end() :]
    action = decoded(text)
    if (call := _CALL.fullmatch(text)) and isinstance(arguments := decoded(call[2]), dict):
        action = tool_call(call[1], arguments)
    return Turn(
        action if isinstance(action, dict) else {"text": text},
        reward=number(ends[-1][1]),
        error=None if error.lower() in ("", "null", "none") else error,
    )
