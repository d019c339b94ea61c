"""An episode as frames: the world and the details at each position, counted from 1."""

import json
from collections.abc import Callable

from envcore.core.contract.failures import failures_of
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui.charts import plots
from envcore.ui.shared import provenance, rewards
from envcore.ui.shared.markup import Content, chip, tag
from envcore.ui.views import View, readable

_REACH = 10
_LONGEST_JSON = 60_000
PLAYER = tag(
    "div",
    tag("div.transport"),
    tag(
        "div.stage",
        tag(
            "div", tag("div.world"), tag("div.timeline", tag("div.plot"), tag("div.timeline-mark"))
        ),
        tag("div.details"),
    ),
)


def last_position(episode: Episode) -> int:
    """An episode that broke off has one more position: the step that nobody took."""
    return len(episode.steps) + (episode.status != "finished" or not episode.steps)


def outline(episode: Episode, view: View) -> Json:
    return {
        "episode": episode.id,
        "steps": len(episode.steps),
        "last": last_position(episode),
        "mistakes": [step.index + 1 for step in episode.steps if step.has_mistake]
        + [len(episode.steps) + 1] * bool(episode.refused_at_end),
        "transcript": view.transcript(episode),
    }


def timeline(episode: Episode) -> Json | None:
    """A log that pays only at its end has nothing to chart, and its conversation gets the room."""
    pays_on_the_way = any(step.components for step in episode.steps[:-1])
    is_charted = pays_on_the_way or episode.header.origin != "foreign"
    return plots.timeline(episode.steps) if is_charted else None


def near(episode: Episode, position: int) -> range:
    last = last_position(episode)
    position = min(max(position, 1), last)
    return range(max(position - _REACH, 1), min(position + _REACH, last) + 1)


def frames(
    episode: Episode,
    positions: range,
    view: View,
    options: Json,
    *,
    has_transcript: bool,
    footer: Callable[[int], Content] = lambda position: None,
    request_link: Callable[[int], Content] = lambda position: None,
) -> dict[int, Json]:
    about = tag(
        "div.stack", view.about(episode), readable.folded("Metadata", episode.header.metadata)
    )
    return {
        position: {
            "world": None if has_transcript else tag("div", view.frame(episode, position, options)),
            "details": tag(
                "div.stack",
                _details(episode, position, view, about, request_link(position)),
                footer(position),
            ),
        }
        for position in positions
    }


def _details(
    episode: Episode, position: int, view: View, about: Content, request: Content
) -> Content:
    if position > len(episode.steps):
        if episode.is_open:
            return tag("div.notice.neutral", "Nobody has taken this step yet.")
        is_told_below = episode.end_reason in [one.reason for one in episode.refused_at_end]
        why = None if is_told_below else episode.end_reason
        ending = tag("div.notice.neutral", "The episode ended before this step. ", why)
        refusals = request, provenance.refusals(episode.refused_at_end)
        return ending, _failures(episode, position, view), refusals, view.verdict(episode), about
    step = episode.steps[position - 1]
    # The log's index counts from 0, and would contradict the number above it.
    fields = step.model_dump(mode="json", exclude={"index", "snapshot"})
    raw = json.dumps({"step": position, **fields}, indent=2, ensure_ascii=False)
    if len(raw) > _LONGEST_JSON:
        raw = f"{raw[:_LONGEST_JSON]}\n… The episode's file has the rest."
    return (
        rewards.headline(episode, step),
        _failures(episode, position, view),
        view.feedback(episode, step),
        rewards.reasons(step),
        request,
        provenance.of_step(view.env, step),
        view.verdict(episode) if step.done else None,
        about,
        tag("details.raw", tag("summary", "This step as JSON"), tag("pre", raw)),
    )


def _failures(episode: Episode, position: int, view: View) -> Content:
    firsts = failures_of(episode, view.env.failure_kinds)
    names = [name for name, index in firsts.items() if index + 1 == position]
    return tag("div.row", (chip(name, "bad") for name in names)) if names else None
