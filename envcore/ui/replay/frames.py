"""An episode as frames: the world and the details at each position, counted from 1."""

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui.charts import plots
from envcore.ui.replay.details import Details
from envcore.ui.shared.markup import tag
from envcore.ui.views import View

_REACH = 10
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
        "mistakes": [index + 1 for index in view.env.mistakes(episode)]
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
    details: Details,
    *,
    has_transcript: bool,
) -> dict[int, Json]:
    return {
        position: {
            "world": None if has_transcript else tag("div", view.frame(episode, position, options)),
            "details": tag("div.stack", details.at(position)),
        }
        for position in positions
    }
