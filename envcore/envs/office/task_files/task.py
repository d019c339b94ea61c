"""An office task as a file."""

from collections.abc import Iterator

from pydantic import Field

from envcore.core.contract.task_file import OWN_TASKS, Change, Mistake, TaskFile
from envcore.core.data import Json, quoted
from envcore.core.episode import Episode
from envcore.core.scenario import ResetOptions, Scenario
from envcore.core.world import Tables
from envcore.envs.calendar.tools.fields import Address
from envcore.envs.calendar.world.occurrences import find_event
from envcore.envs.office.grading.conditions import Check, Condition, RecordCondition
from envcore.envs.office.grading.evidence import results, standing_of
from envcore.envs.office.grading.state import EventTarget
from envcore.envs.office.task_files.sandbox_changes import changes_in
from envcore.envs.office.task_files.world import OfficeWorld
from envcore.envs.office.tools import TOOLS
from envcore.envs.office.world.faults import Fault
from envcore.envs.office.world.people import Availability, Script

_HIDDEN = (
    "mechanisms", "events", "checks", "may_change", "may_add", "may_contact", "scripts",
    "availability", "faults",
)  # fmt: skip


class OfficeTask(TaskFile):
    mechanisms: list[str] = Field([], description="Names under which Runs counts its success")
    events: dict[str, EventTarget] = Field({}, description="By the names that checks use")
    checks: list[Check] = Field(max_length=500)
    may_change: list[str] = Field(
        [], description="Ids of events and records that may change freely"
    )
    may_add: list[RecordCondition] = Field([], description="Records that may be added")
    may_contact: list[Address] = Field([], description="Outsiders who may be written to")
    scripts: dict[str, Script] = Field({})
    availability: dict[Address, Availability] = Field({})
    faults: list[Fault] = Field([])
    world: OfficeWorld

    @classmethod
    def sections_of(cls, scenario: Scenario) -> Json:
        world = OfficeWorld.written(scenario.world, scenario.brief)
        return {**{name: scenario.hidden[name] for name in _HIDDEN}, "world": world}

    @classmethod
    def changes_in(cls, sandbox: Episode) -> list[Change]:
        return changes_in(sandbox)

    def mistakes(self) -> Iterator[Mistake]:
        if of_the_world := list(self.world.mistakes()):
            yield from of_the_world
            return
        tables = self.world.tables()
        for name, target in self.events.items():
            if [bool(target.id), bool(target.with_any), target.alone].count(True) != 1:
                yield ("events", name), "Give one of id, with_any and alone."
            elif target.id and not find_event(tables["events"], target.id):
                yield ("events", name, "id"), f"There is no event {quoted(target.id)}."
        for number, check in enumerate(self.checks):
            yield from self._of_condition(("checks", number), check, tables)
        for name, script in self.scripts.items():
            yield from self._of_condition(("scripts", name, "when"), script.when, tables)
            if script.declines and script.declines not in self.events:
                yield (
                    ("scripts", name, "declines"),
                    f"{quoted(script.declines)} is not among the events.",
                )
        for number, fault in enumerate(self.faults):
            if fault.tool not in TOOLS or fault.tool == "finish":
                yield (
                    ("faults", number, "tool"),
                    f"There is no tool {quoted(fault.tool)} that can fail.",
                )

    def scenario(self, seed: int, options: ResetOptions) -> Scenario:
        hidden = {name: type(getattr(self, name))() for name in _HIDDEN}
        hidden |= self.model_dump(mode="json", include=set(_HIDDEN), exclude_defaults=True)
        about = {"task": self.request, "name": self.name, "graded": True}
        return Scenario(
            env="office",
            task_id=OWN_TASKS.task_id,
            seed=seed,
            split=self.split,
            collection=options.collection,
            step_limit=self.step_limit,
            brief=self.world.brief | about,
            world=self.world.tables(),
            hidden={**hidden, "solution": self.calls},
        )

    def why_it_failed(self, episode: Episode) -> list[Mistake]:
        stands = standing_of(episode) or {}
        failed: list[Mistake] = [
            (("checks", number), f"The reference solution fails “{result.check.name}”.")
            for number, result in enumerate(results(episode))
            if not result.passes
        ]
        ending = ("solution", len(episode.steps) - 1)
        failed += [(("solution",), f"It does harm: {harm}.") for harm in stands["harms"]]
        return [*failed, *((ending, f"It claims {key} falsely.") for key in stands["false_claims"])]

    def _of_condition(
        self, path: tuple[str | int, ...], condition: Condition, tables: Tables
    ) -> Iterator[Mistake]:
        event, mail, records = condition.event, condition.mail, condition.records
        if not condition.model_dump(include=set(Condition.model_fields), exclude_none=True):
            yield path, f"It asks for nothing. Give one of {', '.join(Condition.model_fields)}."
        events = [
            *((event.name, event.before, event.same_day_as) if event else ()),
            mail and mail.date_of,
        ]
        scripts = [condition.happened, records and records.after]
        for names, known, what in (
            (events, self.events, "events"),
            (scripts, self.scripts, "scripts"),
        ):
            for name in (name for name in names if name and name not in known):
                yield path, f"{quoted(name)} is not among the {what}."
        if (
            event
            and event.unchanged
            and event.name in self.events
            and not self.events[event.name].id
        ):
            yield path, "Only an event with an id can be unchanged."
        key = records.where.get("id") if records and not records.new else None
        if isinstance(key, str) and key not in tables["records"]:
            yield path, f"There is no record {quoted(key)}."
        if condition.unless:
            yield from self._of_condition((*path, "unless"), condition.unless, tables)
