"""Playing office scenarios in memory."""

from pathlib import Path

from envcore import registry
from envcore.core.engine import Engine
from envcore.formats.task_files import read_task

OFFICE = registry.environment("office")
READS = ("search_", "read_", "get_", "list_", "query_")


def scenario_of(family, seed=0, **options):
    return OFFICE.scenario(OFFICE.task(family), seed, OFFICE.options(**options), None)


def begin(scenario):
    return Engine(OFFICE, scenario, OFFICE.rules(OFFICE.task(scenario.task_id)))


def played(scenario, calls):
    engine = begin(scenario)
    for call in calls:
        engine.step(call)
    return engine.episode


SMALL_TASK = Path(__file__).with_name("small_task.yaml").read_text(encoding="utf-8")


def small(**hidden):
    scenario = read_task(SMALL_TASK, "").scenario(0, OFFICE.options())
    return scenario.model_copy(update={"hidden": scenario.hidden | hidden})
