"""Present shows all that matters in a step, large and with nothing to scroll."""

from functools import partial

import pytest
from playwright.sync_api import expect

from envcore.envs.email.builtin import built_in_mail
from tests.browser.stage import SCREENS, faults_on_stage
from tests.chromium import LAPTOP
from tests.slips import in_the_wrong_zone
from tests.support import take_steps


@pytest.fixture(params=SCREENS, ids=lambda size: "{width}x{height}".format(**size))
def present(request, page):
    page.set_viewport_size(request.param)
    yield partial(faults_on_stage, page)
    page.set_viewport_size(LAPTOP)


def played(service, env, agent, limit=None, **options):
    episode = service.start(env, {"seed": 1, "player": agent, **options}, "agent")
    return service.stop(take_steps(service, episode.id, agent, 0, limit=limit).id)


def test_an_inbox_with_the_longest_email_and_a_shift(present, site_service):
    longest = max(built_in_mail(), key=lambda email: len(email["email_text"]))
    assert present(played(site_service, "email", "random", email_id=longest["email_id"])) == {}
    assert present(played(site_service, "email", "heuristic", 24, task_id=4)) == {}


def test_calendar_moves_show_both_ends(present, page, site_service):
    assert present(played(site_service, "calendar", "oracle", task_id="cascade")) == {}
    episode, index, _ = in_the_wrong_zone(site_service, "one_instance")
    assert present(episode) == {}
    page.locator(".pt-transport input").fill(str(index + 1))
    expect(page.locator(".pt-mark")).to_have_count(3)


def test_the_office(present, site_service):
    assert present(in_the_wrong_zone(site_service, "outside_call", env="office")[0]) == {}
