"""Why an episode ended, and which of its steps are to blame."""

from collections.abc import Sequence

from envcore.core.contract.failures import FailedCheck
from envcore.core.episode import Episode
from envcore.core.rewards.rules import FINISHED, STEP_LIMIT
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, link, tag


def why_it_ended(episode: Episode) -> Content:
    """Nothing for one that was played to its own end."""
    steps, last = words.counted(len(episode.steps), "step"), episode.steps[-1:]
    if episode.status == "stopped":
        return _notice(
            f"It was stopped after {steps}, and is scored as it stood. ", episode.end_reason
        )
    if episode.status != "finished" or not last or last[0].found(FINISHED):
        return None
    if last[0].found(STEP_LIMIT):
        return _notice(tag("b", f"It reached the limit of {steps}"), ", and is scored as it stood.")
    causes = (
        found.reason for found in last[0].findings if found.kind in episode.rules.ends_episode
    )
    cause = next(causes, None)
    return (
        _notice(f"Under the {episode.rules.name} rules, this ends it: {cause}") if cause else None
    )


def failed_check(
    episode: Episode, check: FailedCheck, mark: Content = None, more: Content = None
) -> Content:
    """With a link to the step that caused it."""
    cause: Content = tag("span.quiet", "No step did this.")
    if check.step is not None:
        number = check.step + 1
        cause = link(f"Caused by step {number}.", "replay", episode=episode.id, step=number)
    return tag(
        "div.notice.bad.stack.failed-check",
        tag("div", tag("b", f"✗ {check.name}. "), check.detail, " ", cause, " ", mark),
        more,
    )


def blame_on(index: int, checks: Sequence[FailedCheck]) -> Content:
    caused = [check for check in checks if check.step == index]
    lines = (
        tag("div", tag("b", check.detail), tag("div.quiet", f"✗ {check.name}"))
        if check.detail
        else tag("div", f"✗ {check.name}")
        for check in caused
    )
    title = tag("div.label", "This step is the mistake")
    return tag("div.notice.bad.blame", title, lines) if caused else None


def _notice(*content: Content) -> Content:
    return tag("div.notice.warn.why-ended", *content)
