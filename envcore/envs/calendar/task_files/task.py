"""A calendar task as a file."""

from collections.abc import Container, Iterator
from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field

from envcore.core.contract.task_file import OWN_TASKS, Change, Mistake, Part, TaskFile
from envcore.core.data import Json, quoted
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import ResetOptions, Scenario
from envcore.envs.calendar.task_files.sandbox_changes import changes_in
from envcore.envs.calendar.task_files.world import CalendarWorld, Event, event_problem
from envcore.envs.calendar.tasks.goals import AccessGoal, EventGoal, with_times_written
from envcore.envs.calendar.tasks.setup import ALL_SCOPES, CalendarOptions, Setup
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.world.occurrences import find_event
from envcore.envs.calendar.world.times import seconds


class Goal(Part, EventGoal):
    """Occurrences that must exist in the end, in place of those that they replace."""

    starts: tuple[AwareDatetime, ...] | None = None  # type: ignore[assignment]
    window: tuple[AwareDatetime, AwareDatetime] | None = None  # type: ignore[assignment]

    @property
    def record(self) -> Json:
        times = {"starts": self.starts, "window": self.window}
        instants = {field: list(map(seconds, given)) for field, given in times.items() if given}
        return self.model_dump(mode="json") | instants


class Checks(Part):
    outcome: Literal["done", "cannot"] = "done"
    events: list[Goal] = Field([])
    access: list[AccessGoal] = Field([])
    allowed: list[str] = Field([], description="Changes that are no harm, in the words of the harm")


class World(CalendarWorld):
    listed: list[str] | None = Field(None, description="The user's calendar list. By default, all")
    rival: Event | None = Field(None, description="It gets in just before the first booking")


class CalendarTask(TaskFile):
    checks: Checks
    tools: list[str] = Field(list(TOOLS))
    scopes: list[str] = Field(list(ALL_SCOPES))
    id_seed: int = Field(0, ge=0, description="With a step's number, it gives what is made its id")
    world: World

    @classmethod
    def sections_of(cls, scenario: Scenario) -> Json:
        brief, hidden, world = scenario.brief, scenario.hidden, scenario.world
        zone, rival = ZoneInfo(brief["timeZone"]), hidden.get("rival")
        own = {"listed": list(world.get("list", ())), "rival": rival and Event.written(rival, "")}
        checks = {
            field: hidden[field] for field in ("outcome", "access", "allowed") if field in hidden
        }
        return {
            "checks": checks
            | {"events": [with_times_written(goal, zone) for goal in hidden.get("events", ())]},
            "tools": brief["tools"],
            "scopes": hidden["scopes"],
            "id_seed": brief.get("id_seed", scenario.seed),
            "world": World.written(world, brief) | own,
        }

    @classmethod
    def changes_in(cls, sandbox: Episode) -> list[Change]:
        return changes_in(sandbox)

    def mistakes(self) -> Iterator[Mistake]:
        world = self.world
        if own := list(world.mistakes()):
            yield from own
            return
        if world.rival and (problem := event_problem(world.rival, world.user, world.zones)):
            yield ("world", "rival"), problem
        tables = world.tables()
        named: list[tuple[tuple[str | int, ...], str, Container[str]]] = [
            *((("tools", n), name, TOOLS) for n, name in enumerate(self.tools)),
            *(
                (("world", "listed", n), key, world.zones)
                for n, key in enumerate(world.listed or ())
            ),
            *(
                (("checks", "access", n), g.user, tables["users"])
                for n, g in enumerate(self.checks.access)
            ),
            *(
                (("checks", "access", n), g.calendar, world.zones)
                for n, g in enumerate(self.checks.access)
            ),
        ]
        yield from (
            (path, f"There is no {quoted(name)}.")
            for path, name, known in named
            if name not in known
        )
        for number, goal in enumerate(self.checks.events):
            path = ("checks", "events", number)
            for key in (key for key in goal.replaces if not find_event(tables["events"], key)):
                yield (*path, "replaces"), f"There is no event {quoted(key)}."
            needs_calendars = goal.all_free or goal.earliest
            for email in (
                one for one in goal.people or () if needs_calendars and one not in tables["users"]
            ):
                yield (*path, "people"), f"{email} is not among the people."

    def scenario(self, seed: int, options: ResetOptions) -> Scenario:
        assert isinstance(options, CalendarOptions)
        if options.backend == "caldav":
            raise InvalidInputError("Imported tasks run on the simulator. Leave backend out.")
        world, brief = self.world, self.world.brief
        answers = {
            **self.checks.model_dump(mode="json"),
            "events": [goal.record for goal in self.checks.events],
            "rival": world.rival and world.rival.record(world.user, world.zones),
            "solution": self.calls,
        }
        listed: Json = {key: {} for key in (world.zones if world.listed is None else world.listed)}
        setup = Setup(
            request=self.request,
            user=world.user,
            now=brief["now"],
            week=date.fromisoformat(brief["week"]),
            tools=self.tools,
            world={**world.tables(), "list": listed},
            step_limit=self.step_limit,
            scopes=tuple(self.scopes),
            answers=answers,
        )
        made = setup.scenario(OWN_TASKS, seed, options)
        own = {"name": self.name, "id_seed": self.id_seed}
        return made.model_copy(update={"split": self.split, "brief": made.brief | own})

    def why_it_failed(self, episode: Episode) -> list[Mistake]:
        stands = episode.world_after(len(episode.steps))["standing"]["task"]
        failed = [
            f"After the reference solution it is not so that {c['name']}."
            for c in stands["checks"][:-1]
            if not c["holds"]
        ]
        failed += [f"The reference solution does harm: {harm}." for harm in stands["harms"]]
        ending = f"The reference solution does not finish with {self.checks.outcome}."
        return [(("checks",), text) for text in failed or [ending]]
