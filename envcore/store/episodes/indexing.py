"""What is worked out once, when an episode ends, so that Runs never reads a step."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.contract.failures import failures_of
from envcore.core.contract.reading import RECORDED, LogReader, StepLabel
from envcore.core.data import Json, content_hash
from envcore.core.episode import CACHED_TOKENS, LABELLING, TOKEN_COUNTS, Episode, tokens_in
from envcore.core.rewards.pricing import signature
from envcore.core.rewards.rules import Finding
from envcore.store.episodes.rules_documents import documented

# An image or a file, in which any short word would be found.
_ENCODED = re.compile(r"(data:[\w/+.-]+;base64,)?[A-Za-z0-9+/=]{400,}")
TOKENS = "tokens"
"""The kind of the tallies that count an episode's tokens."""
STEP_BREAK = "\x1e"
UNCHANGED = Finding(kind="world unchanged", reason="No rules price it; the what-if counts it.")


@dataclass(frozen=True)
class Index:
    result: Json
    extract: Json
    tallies: list[Json]

    def rows(self, scenario_hash: str) -> tuple[list[Json], list[Json], list[Json]]:
        """Of results, extracts and tallies."""
        result = {"scenario_key": _short(scenario_hash), **self.result}
        return [result], [self.extract], self.tallies


def index_of(episode: Episode) -> Index | None:
    """An open episode could give answers away, and one played as a label is never listed."""
    if episode.is_open or episode.header.channel == LABELLING:
        return None
    reader = registry.reader(episode.scenario.env)
    failures = failures_of(episode, reader.failure_kinds)
    result = {**_result(episode), "failures": "\n".join(failures)}
    if key := reader.pairing_key(episode):
        result["scenario_key"] = _short(content_hash(key))
    return Index(result, _extract(reader, episode), _tallies(reader, episode, failures))


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _result(episode: Episode) -> Json:
    header, scenario, result = episode.header, episode.scenario, episode.result
    outcome = {True: "success", False: "failure", None: "ungraded"}[result.success]
    return {
        **{name: getattr(scenario, name) for name in ("env", "split", "collection")},
        **{name: getattr(header, name) for name in ("player", "run_id", "started_at")},
        "task_id": str(scenario.task_id),
        "rules": episode.rules.name,
        "rules_key": _short(documented(episode.rules).hash_of_prices),
        "outcome": outcome if episode.status in ("finished", "stopped") else "errored",
        "score": result.score,
        "total_reward": episode.total_reward,
        "step_count": len(episode.steps),
        "tokens": episode.tokens,
        "training_step": header.training_step,
        "is_ranked": _is_ranked(episode),
    }


def _is_ranked(episode: Episode) -> bool:
    """Recordings are ranked only among themselves. An imported episode of ours could be edited."""
    header = episode.header
    if header.parent_id or episode.assisted or episode.status not in ("finished", "stopped"):
        return False
    has_score, has_return = episode.result.score is not None, episode.total_reward is not None
    if header.origin == "foreign":
        return episode.scenario.env == RECORDED and (has_score or has_return)
    if header.channel == "import" or header.origin == "live":
        return False
    return has_score or (header.origin == "remote" and (has_return or not episode.steps))


def _extract(reader: LogReader, episode: Episode) -> Json:
    findings = (
        step.findings if step.changes else (*step.findings, UNCHANGED) for step in episode.steps
    )
    scenario, inputs = episode.scenario, {}
    if isinstance(reader, Environment) and not scenario.withheld:
        inputs = reader.logic(scenario.task_id).scoring_inputs(scenario)
    return {
        "is_sparse": episode.rules.sparse,
        "yardstick": None if scenario.withheld else inputs,
        "findings": "\n".join(map(signature, findings)),
        "text": _text(reader, episode),
    }


def _text(reader: LogReader, episode: Episode) -> str:
    """Each string once, in the step where it first comes up."""
    parts: list[object] = [
        (
            step.action,
            reader.searchable(episode.scenario, step),
            step.by.reasoning,
            [finding.reason for finding in step.findings if finding.mistake],
            [(refusal.reason, refusal.attempt) for refusal in step.by.refused],
        )
        for step in episode.steps
    ]
    parts.append((episode.end_reason, [refusal.reason for refusal in episode.refused_at_end]))
    parts[0] = (parts[0], reader.searchable_start(episode))
    seen: set[str] = set()
    steps = []
    for part in parts:
        new = [text for text in dict.fromkeys(_strings(part)) if text not in seen]
        seen.update(new)
        steps.append("\n".join(map(folded, new)))
    return STEP_BREAK.join(steps)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from [] if _ENCODED.fullmatch(value) else [value]
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _tallies(reader: LogReader, episode: Episode, failures: dict[str, int]) -> list[Json]:
    usages = (attempt.usage for attempt in episode.attempts())
    tokens = tokens_in(usages, (*TOKEN_COUNTS, CACHED_TOKENS))
    step_labels = chain(
        (StepLabel("failure", name, step) for name, step in failures.items()),
        (
            StepLabel("component", c.name, s.index, c.value)
            for s in episode.steps
            for c in s.components
        ),
        (
            StepLabel("error", "refused attempt", step.index)
            for step in episode.steps
            if any(refusal.is_malformed for refusal in step.by.refused)
        ),
        [StepLabel("error", "refused attempt", len(episode.steps))]
        * any(refusal.is_malformed for refusal in episode.refused_at_end),
        (StepLabel(TOKENS, name, value=count) for name, count in tokens.items()),
        reader.step_labels(episode),
    )
    rows: dict[tuple[str, str], Json] = {}
    for kind, name, step, value in step_labels:
        first = {"kind": kind, "name": name, "step": step, "total": 0.0, "times": 0}
        row = rows.setdefault((kind, name), first)
        row["total"] += value
        row["times"] += 1
    return list(rows.values())


def _short(digest: str) -> int:
    return int(digest[:15], 16)
