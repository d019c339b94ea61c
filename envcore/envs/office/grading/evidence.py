"""Whether a player was ever shown what a check rests on."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from envcore.core.data import Json
from envcore.core.episode import LABELLING, Episode
from envcore.envs.office.grading.conditions import Check, Evidence
from envcore.envs.office.grading.judging import checks_of

Cause = Literal["never found it", "read it and broke it", "finished too soon"]

# A person has these before their eyes, with no step that reads them.
_ON_SCREEN, _BY_HAND = ("events", "users"), ("dashboard", LABELLING)
_SHORT = 50


class Sighting(NamedTuple):
    evidence: Evidence
    step: int | None
    """The index of the first step that showed it."""
    is_known: bool
    came_late: bool
    """It came only once the episode was over."""
    exists: bool
    """An answer does not, if its question was never asked."""


class Result(NamedTuple):
    check: Check
    passes: bool | None
    sightings: list[Sighting]
    broke_at_the_finish: bool
    """By an answer that was still on its way."""

    @property
    def cause(self) -> Cause | None:
        if self.passes is not False:
            return None
        if self.broke_at_the_finish or any(one.came_late for one in self.sightings):
            return "finished too soon"
        is_known = all(one.is_known for one in self.sightings)
        return "read it and broke it" if is_known else "never found it"


def standing_of(episode: Episode) -> Json | None:
    """None before the first step, and in a copy that is withheld."""
    changed = (
        step.changes["standing"] for step in reversed(episode.steps) if "standing" in step.changes
    )
    return next((tables["task"] for tables in changed), None)


def results(episode: Episode) -> list[Result]:
    if not (stands := standing_of(episode)) or not episode.scenario.hidden:
        return []
    shown: dict[str, list[tuple[int, Json]]] = {}
    for step in episode.steps:
        for thing in _things(step.observation):
            shown.setdefault(thing.get("email") or thing["id"], []).append((step.index, thing))
    last, world = episode.steps[-1], episode.world_after(len(episode.steps))
    late = {*last.changes.get("mail", ()), *last.changes.get("chat", ())} if last.done else set()

    def sighting(evidence: Evidence) -> Sighting:
        # A search's snippet may have cut a word off either end.
        margin = len(evidence.quote) // 8 * (len(evidence.quote) > _SHORT)
        core = evidence.quote[margin : len(evidence.quote) - margin]
        steps = (
            index
            for index, thing in shown.get(evidence.id, ())
            if any(core in str(value) for value in thing.values())
        )
        step = next(steps, None)
        is_on_screen = evidence.table in _ON_SCREEN and episode.header.channel in _BY_HAND
        came_late = step is None and evidence.id in late
        exists = evidence.table not in ("mail", "chat") or evidence.id in world.get(
            evidence.table, ()
        )
        return Sighting(evidence, step, step is not None or is_on_screen, came_late, exists)

    earlier = standing_of(episode.model_copy(update={"steps": episode.steps[:-1]})) or stands
    changes = zip(
        checks_of(episode.scenario.hidden), earlier["passes"], stands["passes"], strict=True
    )
    return [
        Result(
            check, passes, list(map(sighting, check.evidence)), bool(late and passed and not passes)
        )
        for check, passed, passes in changes
    ]


def _things(value: object) -> Iterator[Json]:
    if isinstance(value, dict) and "id" in value:
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _things(part)
