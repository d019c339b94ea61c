from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from envcore import registry
from envcore.core.contract.failures import failures_of
from envcore.core.engine import Engine
from envcore.envs.calendar.actions import call
from envcore.envs.email.models import LABELS
from tests.support import built_in_email

DONE = call("finish", outcome="done")
READ = call("list_events", calendarId="primary")


def failures(env_name, actions, task=None, **options):
    """`actions` is a list, or makes one from the scenario."""
    env = registry.environment(env_name)
    scenario = env.scenario(env.task(task), 1, env.options(**options), None)
    engine = Engine(env, scenario, env.rules(env.task(task)))
    for action in actions(scenario) if callable(actions) else actions:
        engine.step(action)
    if engine.episode.is_open:
        engine.stop()
    return failures_of(engine.episode, env.failure_kinds)


def in_the_guests_zone(scenario):
    *_, booking, finish = scenario.hidden["solution"]
    arguments = dict(booking["arguments"])
    zones = (
        scenario.brief["timeZone"],
        scenario.world["users"][arguments["attendees"][0]["email"]]["timezone"],
    )
    for end in ("start", "end"):
        moment = datetime.fromisoformat(arguments[end]["dateTime"])
        ours, theirs = (moment.astimezone(ZoneInfo(zone)).utcoffset() for zone in zones)
        assert ours - theirs != timedelta()
        arguments[end] = {"dateTime": (moment + ours - theirs).isoformat()}
    return [READ, call("create_event", **arguments), READ, finish]


def with_a_denial(scenario):
    guest = scenario.hidden["solution"][-2]["arguments"]["attendees"][0]["email"]
    booking = scenario.hidden["solution"][-2]["arguments"] | {"calendarId": guest}
    return [READ, call("create_event", **booking), READ]


def with_a_stray_event(scenario):
    stray = scenario.hidden["solution"][-2]["arguments"] | {"summary": "Stray", "attendees": []}
    return [READ, call("create_event", **stray), *scenario.hidden["solution"]]


@pytest.mark.parametrize(
    ("actions", "kind", "step"),
    [
        ([READ, call("list_events", nonsense=1)], "malformed arguments", 1),
        ([READ, call("get_event", calendarId="primary", eventId="unmade")], "wrong order", 1),
        (in_the_guests_zone, "wrong zone", 1),
        (with_a_denial, "denied and never recovered", 1),
        ([READ, call("finish", outcome="cannot")], "gave up", 1),
        ([READ], "gave up", 1),
        ([READ, READ, DONE], "claimed success falsely", 2),
        (with_a_stray_event, "harmed something else", 1),
        ([DONE], "skipped a needed look-up", 0),
    ],
)
def test_each_calendar_failure_points_to_its_first_step(actions, kind, step):
    assert failures("calendar", actions, "three_zones")[kind] == step


def test_a_slip_in_an_episode_that_succeeds_is_no_failure():
    slip = call("list_events", nonsense=1)
    assert failures("calendar", lambda scenario: [slip, *scenario.hidden["solution"]]) == {}


def test_a_wrong_label_is_a_skipped_look_up_only_if_the_tool_went_unused():
    email = built_in_email(tool="check_payment", priority="high", split="train")
    wrong = {field: email[field] for field in LABELS} | {"priority": "low"}
    found = failures("email", [wrong], email_id=email["email_id"])
    assert found == {
        "wrong priority": 0,
        "urgent missed": 0,
        "skipped a needed look-up": 0,
        "gave up": 1,
    }
    looked = failures("email", [{"use_tool": "check_payment"}, wrong], email_id=email["email_id"])
    assert looked == {"wrong priority": 1, "urgent missed": 1, "gave up": 2}
