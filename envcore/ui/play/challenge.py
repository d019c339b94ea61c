"""Where an entry stands in its challenge."""

from envcore.core.episode import CHALLENGE, Episode, is_challenge
from envcore.evaluation.runs.challenge import Challenge
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import notice, tag


def place(episode: Episode) -> None:
    if not (episode.header.run_id and is_challenge(episode.header.run_id)):
        return
    challenge = Challenge(context.service(), episode.header.run_id.removeprefix(CHALLENGE))
    entries = {entry.episode_id: entry for entry in challenge.entries()}
    own, rival = entries.get(episode.id), entries.get(challenge.host.id)
    if not (own and own.place and own.score is not None):
        return
    finished = sum(entry.place is not None for entry in entries.values())
    against = None
    if rival and rival.score is not None:
        outcome = (
            "drew with"
            if own.score == rival.score
            else "beat"
            if own.score > rival.score
            else "lost to"
        )
        against = f" You {outcome} {rival.name}, which scored {words.figure(rival.score)}."
    notice(tag("b", f"Place {own.place} of {finished} so far."), against, tone="accent")
