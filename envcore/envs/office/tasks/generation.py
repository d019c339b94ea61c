"""From a family and a seed to a whole task."""

from dataclasses import dataclass
from itertools import count

from envcore.core.data import Json
from envcore.core.scenario import Split
from envcore.core.world import Tables
from envcore.envs.office.tasks import mechanisms
from envcore.envs.office.tasks.chance import Chance
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.families import FAMILIES
from envcore.envs.office.tasks.fortnight import CrowdedError, cell, through
from envcore.envs.office.tasks.mailbox import UNREAD
from envcore.envs.office.tasks.other_remarks import add_other_remarks
from envcore.envs.office.tasks.planted import plant
from envcore.envs.office.tools.mail import PAGE_SIZE

SANDBOX = "sandbox"


@dataclass(frozen=True)
class Generated:
    brief: Json
    world: Tables
    hidden: Json
    draft: Draft

    def other_solution(self) -> list[Json]:
        return self.draft.solution.calls(self.hidden["faults"], other=True)


def generate(family: str, seed: int, split: Split, mechanism_count: int) -> Generated:
    key = f"{family}/{split}/{seed}/{mechanism_count}"
    mix = mechanisms.mix(mechanism_count, split, Chance(key))
    for attempt in count():
        draft = Draft(family, split, Chance(f"{key}/{attempt}"), mix)
        try:
            request = FAMILIES[family].build(draft)
        except CrowdedError:
            continue
        break
    if draft.has(mechanisms.PLANTED):
        plant(draft)
    outcomes = " or ".join(f"“{outcome}”" for outcome in draft.outcomes)
    draft.require(f"The report says {outcomes}", outcome=draft.outcomes)
    faults = draft.solution.draw_faults(draft.random) if draft.has(mechanisms.FAULT) else []
    return _completed(draft, request, faults)


def sandbox(seed: int, split: Split) -> Generated:
    draft = Draft(SANDBOX, split, Chance(f"{SANDBOX}/{split}/{seed}"), ())
    draft.time.crowd([draft.me, *draft.staff[::2]], through(0, 4))
    return _completed(draft, draft.text("request"), [])


def _completed(draft: Draft, request: str, faults: list[Json]) -> Generated:
    """With all that no task is about."""
    add_other_remarks(draft)
    draft.add_other_business()
    draft.time.fill()
    draft.handbook.write()
    draft.mailbox.fill()
    if sum("unread" in message for message in draft.world["mail"].values()) > PAGE_SIZE:
        draft.solution.read_on(UNREAD)
    brief = {
        "task": request,
        "user": draft.me,
        "now": draft.time.time(cell(0, 9)),
        "timeZone": draft.zone.key,
        "week": draft.monday.isoformat(),
    }
    answers = {
        "faults": faults,
        "mechanisms": list(draft.mix),
        "solution": draft.solution.calls(faults),
    }
    # In key order, so that the order in which things were made gives nothing away.
    world = {name: dict(sorted(table.items())) for name, table in draft.world.items()}
    return Generated(brief, world, draft.hidden | answers, draft)
