"""What Replay says beside the world, at each position of an episode."""

import json
from collections.abc import Callable

from envcore.core.contract.failures import failures_of
from envcore.core.episode import Episode, Step
from envcore.ui.charts.colours import colours_in
from envcore.ui.shared import endings, provenance, rewards, words
from envcore.ui.shared.markup import Content, chip, tag
from envcore.ui.views import View, readable

_LONGEST_JSON = 60_000
_THOUGHT_ON_STAGE = 160

AtPosition = Callable[[int], Content]


def score_explained(whole: Episode, view: View) -> Content:
    is_known = whole.result.score is not None and not whole.scenario.withheld
    return view.score_explained(whole) if is_known else None


def _nothing(position: int) -> None:
    return None


class Details:
    """On a stage it keeps to what happened in the step, and why it earned its reward."""

    def __init__(
        self,
        episode: Episode,
        view: View,
        score: Content,
        *,
        is_on_stage: bool = False,
        request_link: AtPosition = _nothing,
        footer: AtPosition = _nothing,
    ) -> None:
        self._episode, self._view, self._score = episode, view, score
        self._is_on_stage, self._request_link, self._footer = is_on_stage, request_link, footer
        self._failures = failures_of(episode, view.env.failure_kinds)
        self._checks, self._colours = view.env.failed_checks(episode), colours_in(episode.steps)
        self._about = view.about(episode), readable.folded("Metadata", episode.header.metadata)

    def at(self, position: int) -> Content:
        if position > len(self._episode.steps):
            return self._after_the_last_step(position)
        episode, view, step = self._episode, self._view, self._episode.steps[position - 1]
        essentials = (
            rewards.headline(episode, step),
            self._failure_kinds(position),
            endings.blame_on(step.index, self._checks),
            view.feedback(episode, step),
            rewards.reasons(step, self._colours),
        )
        if self._is_on_stage:
            thought = words.in_one_line(step.by.reasoning or "", _THOUGHT_ON_STAGE)
            return essentials, tag("div.reasoning", thought, dir="auto") if thought else None
        return (
            essentials,
            self._request_link(position),
            provenance.of_step(view.env, step),
            self.ending() if step.done else None,
            self._about,
            tag("details.raw", tag("summary", "This step as JSON"), tag("pre", _as_json(step))),
            self._footer(position),
        )

    def ending(self) -> Content:
        return endings.why_it_ended(self._episode), self._score, self._view.verdict(self._episode)

    def _after_the_last_step(self, position: int) -> Content:
        episode = self._episode
        if episode.is_open:
            return tag("div.notice.neutral", "Nobody has taken this step yet.")
        # A stopped episode's ending says why, as does the attempt that errored one.
        is_told = episode.status == "stopped" or any(r.is_error for r in episode.refused_at_end)
        why = None if is_told else episode.end_reason
        return (
            tag("div.notice.neutral", "The episode ended before this step. ", why),
            self._failure_kinds(position),
            self._request_link(position),
            provenance.refusals(episode.refused_at_end),
            self.ending(),
            self._about,
            self._footer(position),
        )

    def _failure_kinds(self, position: int) -> Content:
        names = [name for name, index in self._failures.items() if index + 1 == position]
        return tag("div.row", (chip(name, "bad") for name in names)) if names else None


def _as_json(step: Step) -> str:
    # The log's index counts from 0, and would contradict the number above it.
    fields = step.model_dump(mode="json", exclude={"index", "snapshot"})
    raw = json.dumps({"step": step.index + 1, **fields}, indent=2, ensure_ascii=False)
    return raw[:_LONGEST_JSON] + "\n… The episode's file has the rest." * (len(raw) > _LONGEST_JSON)
