"""The checks of an episode that has ended. Each that failed comes with its evidence."""

from envcore.core.contract.failures import FailedCheck
from envcore.core.episode import Episode
from envcore.envs.calendar.tasks.blame import harms_left
from envcore.envs.office.grading.blame import failure_of
from envcore.envs.office.grading.evidence import Result, Sighting, results, standing_of
from envcore.envs.office.view.steps import named
from envcore.ui.shared import endings, words
from envcore.ui.shared.markup import Content, chip, link, tag


def checklist(episode: Episode) -> Content:
    found, stands = results(episode), standing_of(episode)
    if not (found and stands):
        return None
    world = episode.world_after(len(episode.steps))
    harms = harms_left(episode, stands["harms"], "which nobody asked for")
    wrongs = harms + [
        FailedCheck(
            f"The report lists {named(world, key)} as done, and it was not", len(episode.steps) - 1
        )
        for key in stands["false_claims"]
    ]
    passed, moot = ([one for one in found if one.passes is state] for state in (True, None))
    mechanisms = [
        chip(name.replace("_", " ")) for name in episode.scenario.hidden.get("mechanisms", ())
    ]
    return tag(
        "div.stack.office-checks",
        tag(
            "div.label",
            f"Checks: {len(passed)} of {len(found)} passed. The score is 1 only if all do",
        ),
        (_failed(episode, n, one) for n, one in enumerate(found) if one.passes is False),
        (endings.failed_check(episode, wrong) for wrong in wrongs),
        _folded(
            f"{words.counted(len(moot), 'check')} on an event that is not there",
            moot,
            "neutral",
            "–",
        ),
        _folded(f"{words.counted(len(passed), 'check')} that passed", passed, "good", "✓"),
        tag("div.row", tag("span.quiet", "Mechanisms"), mechanisms) if mechanisms else None,
    )


def _folded(title: str, listed: list[Result], tone: str, sign: str) -> Content:
    lines = (tag(f"div.toned.{tone}", f"{sign} {one.check.title}") for one in listed)
    return tag("details.raw", tag("summary", title), lines) if listed else None


def _failed(episode: Episode, number: int, result: Result) -> Content:
    # What was missed comes first.
    sightings = sorted(result.sightings, key=lambda one: one.is_known)
    evidence = [_evidence(episode, one) for one in sightings]
    return endings.failed_check(
        episode,
        failure_of(episode, number, result.check),
        chip(result.cause or "", "bad"),
        tag(
            "div.stack.evidence",
            evidence or tag("div.quiet", "It follows from the request and the guidelines."),
        ),
    )


def _evidence(episode: Episode, sighting: Sighting) -> Content:
    seen: Content = tag("b.toned.bad", "Never opened.")
    if sighting.step is not None:
        number = sighting.step + 1
        seen = "Seen in ", link(f"step {number}", "replay", episode=episode.id, step=number), "."
    elif sighting.came_late:
        seen = tag("b.toned.bad", "It came after the finish.")
    elif not sighting.exists:
        seen = tag("b.toned.bad", "Never sent: nothing that the player did brought it on.")
    elif sighting.is_known:
        seen = "It was on screen."
    evidence = sighting.evidence
    source = tag("div.quiet", f"{evidence.title or evidence.id}. ", seen)
    return tag("div.office-evidence", tag("div.office-text", f"“{evidence.quote}”"), source)
