"""Why a step earned its reward, and how an episode's score compares."""

from collections.abc import Mapping

from markupsafe import Markup

from envcore import registry
from envcore.core.episode import Episode, Step
from envcore.evaluation.agents.autoplay import dry_run
from envcore.runtime.service import why_not_runnable
from envcore.ui.shared import words
from envcore.ui.shared.markup import Tone, meter, tag


def headline(episode: Episode, step: Step) -> Markup:
    who = tag("span.label.clipped", f"Step {step.index + 1}, by {episode.actor(step)}")
    paid = tag("span.quiet", "reward "), words.number(step.reward)
    if episode.defers_feedback:
        paid = tag("span.quiet", "reward at the end"), ""
    elif step.reward is None:
        paid = tag("span.quiet", "no reward recorded"), ""
    elif step.scored_reward is None:
        paid = tag("span.quiet", words.NOT_SCORED), ""
    return tag("div.reward", who, tag("b", paid))


def reasons(step: Step, colours: Mapping[str, str]) -> Markup:
    return tag(
        "div.reasons",
        (
            (
                tag("span.swatch", style=f"background:{colours[part.name]}"),
                tag(f"b.toned.{_tone(part.value)}", words.signed(part.value)),
                tag("span", tag("b", part.name), ": ", tag("span.quiet", part.reason)),
            )
            for part in step.components
        ),
    )


def _tone(value: float) -> Tone:
    return "good" if value > 0 else "bad" if value < 0 else "neutral"


def scoreboard(episode: Episode) -> Markup:
    """The score beside the oracle's and the heuristic's on the same scenario."""
    scores = {"Score": episode.result.score}
    agents = () if why_not_runnable(episode) else registry.environment(episode.scenario.env).agents
    for title, agent in (("Best possible", "oracle"), ("Heuristic", "heuristic")):
        if agent in agents:
            scores[title] = dry_run(agent, episode.scenario, episode.rules).result.score
    return tag(
        "div.scores",
        (
            tag(
                "div",
                tag("span.label", title),
                tag("b", words.score(score)),
                meter(score or 0),
            )
            for title, score in scores.items()
        ),
    )
