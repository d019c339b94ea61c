"""An episode as frames: the world and the details at each position, counted from 1."""

import json

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui import provenance, rewards
from envcore.ui.markup import Content, tag
from envcore.ui.views import View

_REACH = 10


def last_position(episode: Episode) -> int:
    """An episode that broke off has one more position: the step that nobody took."""
    return len(episode.steps) + (episode.status != "finished" or not episode.steps)


def frames_near(
    episode: Episode, position: int, view: View, options: Json, footer: Content
) -> dict[int, Json]:
    last = last_position(episode)
    position = min(max(position, 1), last)
    return {
        number: {
            "world": tag("div", view.frame(episode, number, options)),
            "details": tag("div.stack", _details(episode, number, view), footer),
        }
        for number in range(max(position - _REACH, 1), min(position + _REACH, last) + 1)
    }


def _details(episode: Episode, position: int, view: View) -> Content:
    if position > len(episode.steps):
        if episode.is_open:
            return tag("div.notice.neutral", "Nobody has taken this step yet.")
        ending = tag(
            "div.notice.neutral", "The episode ended before this step. ", episode.end_reason
        )
        return ending, provenance.refusals(episode.refused_at_end), view.verdict(episode)
    step = episode.steps[position - 1]
    raw = json.dumps(
        step.model_dump(mode="json", exclude={"snapshot"}), indent=2, ensure_ascii=False
    )
    return (
        rewards.headline(episode, step),
        view.feedback(episode, step),
        rewards.reasons(step),
        provenance.of_step(view.env, step),
        view.verdict(episode) if step.done else None,
        tag("details.raw", tag("summary", "This step as JSON"), tag("pre", raw)),
    )
