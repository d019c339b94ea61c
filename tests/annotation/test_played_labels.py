"""Labels that are run before they are accepted: whole scenarios, and corrected steps."""

import json

import pytest

from envcore import InvalidInputError
from envcore.annotation import projects
from envcore.annotation.corrections import Correction
from envcore.annotation.demonstrations import Demonstration
from envcore.annotation.queue import Queue
from envcore.envs.calendar.actions import call
from envcore.formats.gold import gold_table
from envcore.formats.training import TrainingExport
from envcore.runtime.access import Caller
from envcore.store.annotation.items import Entry
from envcore.store.annotation.projects import Settings
from tests.support import ANSWER, on_both_databases

pytestmark = on_both_databases

ALONE = Settings(overlap=1)


def work_on(kind, service, project):
    queue = Queue(service.store, project)
    (key,) = queue.claim("Ana", 1)
    return kind(service, queue, queue.items([key])[key], "Ana")


def exported(store, kind, **options):
    export = TrainingExport(store, **options)
    return list(map(json.loads, getattr(export, kind)(store.listings.ids())))


@pytest.fixture
def scenarios(store):
    return projects.of_scenarios(store, "p", "calendar", ["three_zones"], range(2), {}, ALONE)


def test_only_an_episode_that_passes_the_checks_becomes_gold(service, store, scenarios):
    work = work_on(Demonstration, service, scenarios)
    failed = service.step(work.attempt().id, call("finish", outcome="done"))
    with pytest.raises(InvalidInputError, match="checks"):
        work.submit(failed)
    episode = work.start_again()
    for action in episode.scenario.hidden["solution"]:
        episode = service.step(episode.id, action)
    assert exported(store, "sft") == []
    work.submit(episode)

    (row,) = gold_table(store, scenarios).rows
    assert row["actions"] == [step.action for step in episode.steps]
    assert [row["episode_id"] for row in exported(store, "sft")] == [episode.id]
    assert store.listings.recent(9) == []


def test_an_attempt_from_before_sign_in_gives_way_to_a_new_one(service, scenarios):
    before = work_on(Demonstration, service, scenarios).attempt()
    signed_in = service.acting_for(Caller("Ana", "annotator"))
    after, again = (work_on(Demonstration, signed_in, scenarios).attempt() for _ in range(2))
    assert (after.header.owner, after.scenario, after.id) == ("Ana", before.scenario, again.id)


def test_a_step_that_was_played_twice_over_is_judged_once(service, store):
    episodes = [service.start("email", {"seed": 1}, "agent") for _ in range(3)]
    for episode, last in zip(episodes, ("low", "low", "high"), strict=True):
        service.step(episode.id, ANSWER)
        service.stop(service.step(episode.id, ANSWER | {"priority": last}).id)
    project = projects.of_steps(store, "p", "email", [e.id for e in episodes], ALONE, limit=99)
    assert len(Queue(store, project).claim("Ana", 20)) == 3


def test_a_flagged_scenario_goes_to_the_lead(service, scenarios):
    work = work_on(Demonstration, service, scenarios)
    with pytest.raises(InvalidInputError, match="Say what"):
        work.flag(work.attempt(), " ")
    work.flag(work.attempt(), "No slot is free.")
    assert work.queue.items([work.item.key])[work.item.key].state == "disputed"


def test_a_correction_is_run_on_a_fork_and_becomes_a_preference_pair(service, store):
    wrong = call("get_event", calendarId="primary", eventId="nothing")
    source = service.start("calendar", {"seed": 1, "player": "bot"}, "agent")
    service.step(source.id, wrong)
    source = service.stop(source.id)
    project = projects.of_steps(store, "p", "calendar", [source.id], ALONE, limit=9)
    work = work_on(Correction, service, project)
    for action, cause in (
        (wrong, "the agent took"),
        (call("list_events", nonsense=1), "validation"),
    ):
        with pytest.raises(InvalidInputError, match=cause):
            work.mark_wrong("wrong order", action)
    work.mark_wrong("wrong order", call("list_events", calendarId="primary"))

    (pair,) = exported(store, "dpo")
    names = [pair[side][0]["tool_calls"][0]["function"]["name"] for side in ("chosen", "rejected")]
    assert (names, pair["proposed_by"]) == (["list_events", "get_event"], "bot")
    assert gold_table(store, project).rows[0]["failure"] == "wrong order"
    assert store.episodes.get(source.id) == source


def test_a_correction_does_not_make_its_failed_episode_a_successful_one(service, store):
    source = service.start("email", {"seed": 1, "task_id": 1}, "agent")
    while source.status == "open":
        source = service.step(source.id, {"category": "spam"})
    project = projects.of_steps(store, "p", "email", [source.id], ALONE, limit=9)
    for _ in source.steps:
        work_on(Correction, service, project).mark_wrong("other", {"category": "internal"})
    assert len(exported(store, "dpo", only_successful=True)) == len(source.steps)
    assert exported(store, "sft", only_successful=True) == []


def test_an_email_step_is_judged_without_its_gold(service, store):
    source = service.stop(service.step(service.start("email", {"seed": 1}, "agent").id, ANSWER).id)
    project = projects.of_steps(store, "p", "email", [source.id], ALONE, limit=9)
    work = work_on(Correction, service, project)
    assert source.steps[0].has_mistake
    assert not work.step.has_mistake
    for category in ("spam", "billing", "sales", "internal"):
        assert work.trial(ANSWER | {"category": category})[1] == []


def test_leaving_out_fields_that_the_task_ignores_is_no_correction(service, store):
    source = service.stop(
        service.step(service.start("email", {"task_id": 1}, "agent").id, ANSWER).id
    )
    project = projects.of_steps(store, "p", "email", [source.id], ALONE, limit=9)
    with pytest.raises(InvalidInputError, match="the agent took"):
        work_on(Correction, service, project).mark_wrong("other", {"category": ANSWER["category"]})


@pytest.mark.parametrize("only_successful", [True, False])
def test_the_attempt_at_a_flagged_scenario_is_never_exported(
    service, store, scenarios, only_successful
):
    work = work_on(Demonstration, service, scenarios)
    work.flag(service.step(work.attempt().id, call("finish", outcome="done")), "No slot is free.")
    flag = work.item.labels["Ana"]
    upheld = Entry("decision", "Lea", flag.answers, episode_id=flag.episode_id)
    work.queue.record([(work.item.key, upheld)])
    assert exported(store, "sft", only_successful=only_successful) == []
    (row,) = gold_table(store, scenarios).rows
    assert (row["outcome"], row["actions"]) == ("wrong scenario", None)


@pytest.mark.parametrize(
    ("taken", "same", "other"),
    [
        (
            call("finish", outcome="done"),
            call("finish", outcome="done", message=""),
            call("finish", outcome="cannot"),
        ),
        (
            call("finish", outcome="done", message="All set."),
            call("finish", outcome="done", message="Booked."),
            call("list_events", calendarId="primary"),
        ),
        (
            call("list_events", calendarId="primary"),
            call("list_events", calendarId="primary", showDeleted=False),
            call("list_events", calendarId="primary", showDeleted=True),
        ),
    ],
)
def test_the_same_call_spelled_another_way_is_no_correction(service, store, taken, same, other):
    source = service.stop(
        service.step(service.start("calendar", {"task_id": "sandbox"}, "agent").id, taken).id
    )
    project = projects.of_steps(store, "p", "calendar", [source.id], ALONE, limit=9)
    work = work_on(Correction, service, project)
    with pytest.raises(InvalidInputError, match="the agent took"):
        work.mark_wrong("other", same)
    assert work.trial(other)[1] == []
