"""The one rule for what of an episode may leave the server."""

from envcore import registry
from envcore.core.episode import Episode


def visible(episode: Episode) -> Episode:
    """An episode that has ended, whole; an open one without what its player may not know yet."""
    if not episode.is_open or episode.scenario.withheld:
        return episode
    partial = as_told(registry.reader(episode.scenario.env).withhold(episode))
    scenario = partial.scenario.model_copy(update={"withheld": True})
    return partial.model_copy(update={"scenario": scenario})


def as_told(episode: Episode) -> Episode:
    """Without rewards and findings, for as long as its feedback is deferred."""
    if not episode.defers_feedback:
        return episode
    neutral = registry.reader(episode.scenario.env).neutral_findings
    unpaid = {"components": (), "reward": None, "digest": "", "metadata": None}
    steps = tuple(
        step.model_copy(
            update={**unpaid, "findings": tuple(f for f in step.findings if f.kind in neutral)}
        )
        for step in episode.steps
    )
    return episode.model_copy(update={"steps": steps})


def without_unplayed_answers(episode: Episode) -> Episode:
    """For those who may not reach gold: stopping an episode would otherwise hand it all over."""
    if episode.is_open or episode.scenario.withheld or not episode.scenario.hidden:
        return visible(episode)
    hidden = registry.reader(episode.scenario.env).withhold(episode).scenario.hidden
    scenario = episode.scenario.model_copy(update={"hidden": hidden, "withheld": True})
    return episode.model_copy(update={"scenario": scenario})
