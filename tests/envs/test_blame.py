"""Every failed check names the step that caused it, and a shift's rewards add up by email."""

from zoneinfo import ZoneInfo

import pytest

from envcore import registry
from envcore.core.rewards.pricing import PricedRules, prices_of
from envcore.core.tools import tool_call
from envcore.envs.calendar.tasks.wrong_times import WrongTime
from envcore.envs.calendar.view.step_frame import step_grid
from envcore.envs.calendar.world.times import city
from envcore.envs.email.tasks.shift import consequences
from envcore.envs.email.tasks.shift.account import whole_accounts
from envcore.evaluation.agents.autoplay import dry_run
from envcore.runtime.visibility import without_unplayed_answers
from tests.slips import in_the_wrong_zone
from tests.support import take_steps

CALENDAR = registry.environment("calendar")
TASKS = [
    (env, t.task_id)
    for env in ("calendar", "office")
    for t in registry.environment(env).graded_tasks
]


@pytest.mark.parametrize("seed", range(4))
def test_the_booking_is_blamed_for_the_wrong_zone_and_the_finish_is_not(service, seed):
    episode, index, wanted = in_the_wrong_zone(service, seed=seed)
    other = city(episode.steps[index].action["arguments"]["start"]["timeZone"])
    for seen in (episode, without_unplayed_answers(episode)):
        (check,) = CALENDAR.failed_checks(seen)
        clock = f"{wanted:%H:%M}"
        assert check.detail == f"Wanted {clock} in {city(wanted.tzinfo)}, got {clock} in {other}."
        assert (check.wanted[0][0], CALENDAR.mistakes(seen)) == (wanted.timestamp(), [index])


def test_a_later_edit_of_something_else_takes_no_blame_for_the_time(service):
    played, index, _ = in_the_wrong_zone(service)
    fork = service.fork(played.id, index + 1, "Ana", "python")
    event_id = played.steps[index].observation["result"]["id"]
    service.step(
        fork.id,
        tool_call("patch_event", {"calendarId": "primary", "eventId": event_id, "attendees": []}),
    )
    time, people = CALENDAR.failed_checks(service.stop(fork.id))
    assert (isinstance(time, WrongTime), time.step, people.step) == (True, index, index + 1)


def test_what_was_never_tried_blames_no_step_and_gives_a_guest_no_answer(service):
    episode_id = service.start("calendar", {"task_id": "book_meeting", "seed": 1}, "python").id
    episode = service.step(episode_id, tool_call("finish", {"outcome": "done"}))
    assert [(check.step, check.detail) for check in CALENDAR.failed_checks(episode)] == [(None, "")]
    assert (CALENDAR.mistakes(episode), without_unplayed_answers(episode).scenario.hidden) == (
        [0],
        {},
    )


@pytest.mark.parametrize(("env", "task"), TASKS)
def test_every_failure_has_a_failed_check_and_only_steps_that_act_are_blamed(service, env, task):
    reader, start = (
        registry.environment(env),
        service.start(env, {"task_id": task, "seed": 2}, "python"),
    )
    for agent in ("oracle", "heuristic", "random", "noop"):
        episode = dry_run(agent, start.scenario, start.rules)
        checks = reader.failed_checks(episode)
        assert bool(checks) == (
            bool(episode.steps or env == "calendar") and not episode.result.success
        )
        for step in (episode.steps[check.step] for check in checks if check.step is not None):
            assert step.done or reader.effect_of(step.action["tool_name"]) != "reads"


@pytest.mark.parametrize("task", ["clear_day", "outside_call", "move_offsite"])
def test_in_the_office_too_the_booking_is_blamed(service, task):
    episode, index, _ = in_the_wrong_zone(service, task, env="office")
    office = registry.environment("office")
    assert {check.step for check in office.failed_checks(episode)} == {index}
    assert index in office.mistakes(episode)


@pytest.mark.parametrize("limit", [0, 9, None])
@pytest.mark.parametrize("agent", ["heuristic", "random"])
def test_a_shifts_emails_account_for_its_lateness_and_its_stop(service, agent, limit):
    for seed in range(3):
        episode = service.start("email", {"task_id": 4, "seed": seed}, "python")
        if limit != 0:
            take_steps(service, episode.id, agent, seed, limit=limit)
        episode = service.stop(episode.id)
        found, prices = whole_accounts(episode), PricedRules(episode.rules, 4)
        stands = consequences.standing(episode.scenario.hidden["yardstick"], prices, episode.steps)
        mail = episode.world_after(len(episode.steps))["mail"]
        assert {k for k, one in found.items() if one.late} == {
            k for k, m in mail.items() if m["overdue"]
        }
        idle = [s for s in episode.steps if not s.changes["desk"]["shift"]["acted_on"]]
        own = [[f for f in step.findings if f.kind != "late"] for step in idle]
        for_nothing = sum(
            part.value
            for found in own
            for part in prices_of(episode.rules, 4).payment(found).components
        )
        total = sum(one.total for one in found.values()) + for_nothing
        assert total == pytest.approx(stands.earned + stands.stop_charge)


@pytest.mark.parametrize(
    ("env", "task"), [("calendar", "book_meeting"), ("office", "interview_loop")]
)
def test_an_annotator_is_not_told_what_was_wanted(service, env, task):
    played, labelled = (
        in_the_wrong_zone(service, task, channel=channel, env=env)[0]
        for channel in ("dashboard", "label")
    )
    told = [
        any(check.detail for check in registry.environment(env).failed_checks(e))
        for e in (played, labelled)
    ]
    assert told == [True, False]


def test_a_malformed_call_during_which_an_event_changes_is_drawn(service):
    episode, index, _ = in_the_wrong_zone(service)
    odd = episode.steps[index].model_copy(update={"action": tool_call("list_events", "nonsense")})
    odd = odd.model_copy(update={"observation": odd.observation | {"status": "failed"}})
    episode = episode.model_copy(update={"steps": (*episode.steps[:index], odd)})
    assert "pt-marked" in step_grid(episode, index + 1, ZoneInfo("UTC"))
