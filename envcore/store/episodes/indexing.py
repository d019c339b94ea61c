"""What is worked out once, when an episode ends, so that Runs never reads a step."""

from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.contract.failures import failures_of
from envcore.core.contract.reading import RECORDED, LogReader
from envcore.core.data import Json, content_hash
from envcore.core.episode import CACHED_TOKENS, LABELLING, TOKEN_COUNTS, Episode, tokens_in
from envcore.core.rewards.pricing import signature
from envcore.core.rewards.rules import Finding
from envcore.store.episodes.documents import rules_document
from envcore.store.episodes.search_text import search_text
from envcore.store.episodes.tallies import Name, tally_list
from envcore.store.packing import packed

_PAID = attrgetter("name", "value")
TOKENS = "tokens"
"""The kind of the tallies that count an episode's tokens."""
UNCHANGED = Finding(kind="world unchanged", reason="No rules price it; the what-if counts it.")


class Index(NamedTuple):
    result: Json
    extract: Json
    tallies: bytes
    tally_names: set[Name]

    def rows(self, scenario_hash: str) -> tuple[Json, Json, Json]:
        """Of results, extracts and tally_lists."""
        result = {"scenario_key": _short(scenario_hash), **self.result}
        return result, self.extract, {"tallies": self.tallies}


def index_of(episode: Episode) -> Index | None:
    """An open episode could give answers away, and one played as a label is never listed."""
    if episode.is_open or episode.header.channel == LABELLING:
        return None
    reader = registry.reader(episode.scenario.env)
    failures, tokens = failures_of(episode, reader.failure_kinds), _tokens(episode)
    result = {**_result(episode, tokens), "failures": "\n".join(failures)}
    if key := reader.pairing_key(episode):
        result["scenario_key"] = _short(content_hash(key))
    labels = chain(_step_labels(episode, failures, tokens), reader.step_labels(episode))
    return Index(result, _extract(reader, episode), *tally_list(labels))


def _tokens(episode: Episode) -> dict[str, int]:
    usages = [attempt.usage for attempt in episode.attempts()]
    return tokens_in(usages, (*TOKEN_COUNTS, CACHED_TOKENS))


def _result(episode: Episode, tokens: dict[str, int]) -> Json:
    header, scenario, result = episode.header, episode.scenario, episode.result
    outcome = {True: "success", False: "failure", None: "ungraded"}[result.success]
    total_reward, is_scored = episode.total_reward, result.score is not None
    return {
        "env": scenario.env,
        "task_id": str(scenario.task_id),
        "split": scenario.split,
        "collection": scenario.collection,
        "player": header.player,
        "run_id": header.run_id,
        "started_at": header.started_at,
        "rules": episode.rules.name,
        "rules_key": _short(rules_document(episode.rules).hash_of_prices),
        "outcome": outcome if episode.status in ("finished", "stopped") else "errored",
        "score": result.score,
        "total_reward": total_reward,
        "step_count": len(episode.steps),
        "tokens": sum(tokens.get(name, 0) for name in TOKEN_COUNTS) or None,
        "training_step": header.training_step,
        "reindexed_at": None,
        "is_ranked": _is_ranked(episode),
        "is_rewarded": any(step.components for step in episode.steps)
        or (is_scored and (total_reward is not None or not episode.steps)),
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
    findings = [
        step.findings if step.changes else (*step.findings, UNCHANGED) for step in episode.steps
    ]
    scenario, inputs = episode.scenario, {}
    if isinstance(reader, Environment) and not scenario.withheld:
        inputs = reader.logic(scenario.task_id).scoring_inputs(scenario)
    return {
        "is_sparse": episode.rules.sparse,
        "yardstick": None if scenario.withheld else inputs,
        "packed_findings": packed("\n".join(map(signature, findings)).encode()),
        "packed_text": packed(search_text(reader, episode)),
    }


def _step_labels(
    episode: Episode, failures: dict[str, int], tokens: dict[str, int]
) -> list[tuple[str, str, int, float]]:
    """Those that every environment has."""
    labels = [("failure", name, step, 1.0) for name, step in failures.items()]
    for index, step in enumerate(episode.steps):
        labels += [("component", name, index, value) for name, value in map(_PAID, step.components)]
    refusals = [step.by.refused for step in episode.steps]
    for index, refused in enumerate((*refusals, episode.refused_at_end)):
        if refused and any(refusal.is_malformed for refusal in refused):
            labels.append(("error", "refused attempt", index, 1.0))
    return labels + [(TOKENS, name, 0, count) for name, count in tokens.items()]


def _short(digest: str) -> int:
    return int(digest[:15], 16)
