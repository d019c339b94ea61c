"""Present: an episode for a projector. It ends with a slide of its result."""

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui.replay.details import Details
from envcore.ui.shared import rewards
from envcore.ui.shared.markup import tag


def last_position(episode: Episode) -> int:
    return len(episode.steps) + 1


def result_slide(whole: Episode, details: Details) -> Json:
    scores = rewards.scoreboard(whole) if whole.result.score is not None else None
    broke_off = whole.end_reason if whole.status in ("errored", "interrupted") else None
    said = scores, broke_off and tag("div.notice.warn", broke_off), details.ending()
    return {"world": tag("div.stack.result-slide", tag("div.stack", said)), "details": ""}
