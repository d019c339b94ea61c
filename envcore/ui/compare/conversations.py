"""Two recorded conversations side by side. Their steps seldom line up, so each keeps its own."""

from markupsafe import Markup

from envcore import registry
from envcore.core.episode import Episode, Step
from envcore.evaluation.analysis.comparison import calls_only_in
from envcore.ui.shared.episodes import label_link
from envcore.ui.shared.markup import Content, chip, link, notice, show, tag
from envcore.ui.views.recorded import MOST_STEPS, checks
from envcore.ui.views.transcript import call_in_a_line, transcript

_CALLS_LISTED = 4


def two_conversations(first: Episode, second: Episode) -> None:
    keys = [registry.reader(one.scenario.env).pairing_key(one) for one in (first, second)]
    if keys[0] != keys[1]:
        notice(
            "They seem to be of different tasks. The lists above offer the same task first.",
            tone="warn",
        )
    sides = [(first, calls_only_in(first, second)), (second, calls_only_in(second, first))]
    show(
        tag(
            "div.two-talks",
            (tag("div.stack", checks(episode), _own_calls(episode, own)) for episode, own in sides),
            (_conversation(episode, own) for episode, own in sides),
        )
    )


def _own_calls(episode: Episode, own: list[Step]) -> Content:
    if not own:
        return None
    lines = [
        tag(
            "div.step-line",
            _to_replay(episode, step, f"Step {step.index + 1}"),
            tag("span.clipped.call", call_in_a_line(step.action)),
            label_link(episode, step.index + 1, "Label"),
        )
        for step in own[-_CALLS_LISTED:]
    ]
    of_more = f", the last {len(lines)} of {len(own):,}" * (len(own) > len(lines))
    return tag("div", tag("div.label", f"Calls that only this one makes{of_more}"), lines)


def _conversation(episode: Episode, own: list[Step]) -> Markup:
    indexes = {step.index for step in own}

    def beside(step: Step) -> Content:
        only = chip("only here", "accent") if step.index in indexes else None
        return (
            only,
            _to_replay(episode, step, "Replay"),
            label_link(episode, step.index + 1, "Label"),
        )

    said = transcript(episode, episode.steps[:MOST_STEPS], beside)
    return tag("div.transcript", said, tabindex="0")


def _to_replay(episode: Episode, step: Step, text: str) -> Markup:
    return link(text, "replay", episode=episode.id, step=step.index + 1)
