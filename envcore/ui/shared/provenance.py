"""How a step came about: what an agent thought and spent, and what was refused or corrected."""

import json
from collections.abc import Sequence

from envcore.annotation.unchecked import UNCHECKED
from envcore.core import conversation
from envcore.core.contract.reading import LogReader
from envcore.core.data import Json
from envcore.core.episode import Attribution, Refusal, Step, Traffic
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, tag
from envcore.ui.views.readable import folded

# Anything quicker is a function call, not worth a mention.
_NOTICEABLE_MS = 50
_SHOWN_ELSEWHERE = (conversation.SAID, conversation.JOINED, "attachments", "refusal")


def of_step(env: LogReader, step: Step) -> Content:
    by = step.by
    proposal: Content = None
    if by.proposed_action == step.action:
        proposal = tag("div.quiet", f"Proposed by {by.proposed_by}, and accepted.")
    elif by.proposed_action is not None:
        proposed = env.describe(by.proposed_action)
        proposal = tag(
            "div.notice.warn", tag("b", "Corrected. "), f"{by.proposed_by} proposed: {proposed}"
        )
    told = {
        name: part for name, part in (step.metadata or {}).items() if name not in _SHOWN_ELSEWHERE
    }
    return (
        proposal,
        unchecked_notice(step),
        thinking(by),
        refusals(by.refused, env),
        _traffic(step.traffic),
        folded("The step's metadata", told),
    )


def unchecked_notice(step: Step) -> Content:
    reasons = (finding.reason for finding in step.findings if finding.kind == UNCHECKED)
    return [tag("div.notice.warn", tag("b", "Unchecked. "), reason) for reason in reasons]


def _traffic(traffic: Traffic | None) -> Content:
    if traffic is None:
        return None
    facts = [f"{traffic.latency_ms:,.0f} ms", words.counted(traffic.requests, "request")]
    facts += [words.counted(traffic.cache_hits, "cache hit")] * bool(traffic.cache_hits)
    return tag("div.quiet", f"Server: {' · '.join(facts)}")


def thinking(by: Attribution | Refusal) -> Content:
    facts = spent(by.usage, by.latency_ms)
    return (
        tag("div.reasoning", by.reasoning, dir="auto") if by.reasoning else None,
        tag("div.quiet", " · ".join(facts)) if facts else None,
    )


def spent(usage: Json | None, latency_ms: float | None) -> list[str]:
    facts = [
        f"{usage[name]:,} tokens {direction}"
        for name, direction in (("prompt_tokens", "in"), ("completion_tokens", "out"))
        if usage and isinstance(usage.get(name), int)
    ]
    if latency_ms is not None and (facts or latency_ms >= _NOTICEABLE_MS):
        facts.append(f"{latency_ms / 1000:.1f} s" if latency_ms >= 100 else f"{latency_ms:.0f} ms")
    return facts


def refusals(refused: Sequence[Refusal], env: LogReader | None = None) -> Content:
    """With `env`, what a person rejected is put in words."""
    return [_rejected(env, one) if env and one.is_rejection else _refused(one) for one in refused]


def _rejected(env: LogReader, refusal: Refusal) -> Content:
    proposed = "to stop" if refusal.attempt is None else env.describe(refusal.attempt)
    said = tag("b", "Rejected."), f" The agent had proposed: {proposed}"
    return tag("div.notice.neutral", said, thinking(refusal))


def _refused(refusal: Refusal) -> Content:
    if refusal.is_error:
        said = tag("b", "No answer, and not counted against it. "), refusal.reason
        return tag("div.notice.neutral", said, _attempt(refusal), thinking(refusal))
    said = tag("b", "Refused. "), refusal.reason
    return tag("div.notice.warn", said, _attempt(refusal), thinking(refusal))


def _attempt(refusal: Refusal) -> Content:
    if refusal.attempt is None:
        return None
    return tag("div.quiet", words.shortened(json.dumps(refusal.attempt, ensure_ascii=False), 300))
