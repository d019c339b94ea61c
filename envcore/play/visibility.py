"""The one rule for what of an episode may leave the server."""

from envcore import registry
from envcore.core.episode import Episode


def visible(episode: Episode) -> Episode:
    """An episode that has ended, whole; an open one without what its player may not know yet."""
    if not episode.is_open or episode.scenario.withheld:
        return episode
    partial = registry.environment(episode.scenario.env).withhold(episode)
    scenario = partial.scenario.model_copy(update={"withheld": True})
    return partial.model_copy(update={"scenario": scenario})
