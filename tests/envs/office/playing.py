"""Playing office scenarios in memory."""

from envcore import registry
from envcore.core.engine import Engine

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
