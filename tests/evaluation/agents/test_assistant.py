import threading

import pytest

from envcore.core.errors import ConflictError
from envcore.envs.calendar.drafts import as_edited, usable_arguments
from envcore.envs.calendar.tools import TOOLS
from envcore.evaluation.agents.assistant import Assistant
from envcore.evaluation.runs.baseline import play_alongside, play_starter_episodes
from envcore.store.episodes.selection import Selection
from tests.scripted_model import TRIAGES, fails, says
from tests.support import ANSWER

OTHER = {**ANSWER, "category": "sales"}


@pytest.fixture
def episode_id(service):
    return service.start("email", {"seed": 1, "player": "Ana"}, "dashboard").id


@pytest.fixture
def helper(service, episode_id, model):
    return Assistant(service, episode_id)


@pytest.fixture
def own_step(service, episode_id, helper):
    return lambda action, step: service.move(episode_id, action, step, helper.attribution(step))


def work(helper, job, expected, agent="llm:scripted"):
    helper.begin(job, agent, expected)
    helper.wait(30)


def test_accepting_editing_and_rejecting_are_each_logged(
    own_step, helper, service, episode_id, model
):
    work(helper, "suggest", 0)
    assert service.episode(episode_id).steps == ()
    helper.accept(0)
    helper.accept(0)
    work(helper, "suggest", 1)
    own_step(OTHER, 1)
    work(helper, "suggest", 2)
    helper.reject(2)
    own_step(OTHER, 2)
    own_step(OTHER, 3)

    episode = service.episode(episode_id)
    assert [
        (episode.actor(s), s.action, s.by.proposed_action, len(s.by.refused)) for s in episode.steps
    ] == [
        ("llm:scripted", ANSWER, ANSWER, 0),
        ("Ana", OTHER, ANSWER, 0),
        ("Ana", OTHER, None, 1),
        ("Ana", OTHER, None, 0),
    ]
    assert (episode.steps[1].by.proposed_by, episode.assisted) == ("llm:scripted", True)


def test_an_answer_that_comes_after_a_pause_is_a_proposal_and_after_a_step_is_dropped(
    own_step, helper, service, episode_id, model
):
    answer = threading.Semaphore(0)
    model.usually = lambda request: answer.acquire() and TRIAGES
    helper.begin("run", "llm:scripted", 0)
    helper.pause()
    answer.release()
    helper.wait(30)
    assert (service.episode(episode_id).steps, helper.proposal(0).action) == ((), ANSWER)
    helper.accept(0)

    asked = threading.Event()
    model.usually = lambda request: (asked.set(), answer.acquire()) and TRIAGES
    helper.begin("step", "llm:scripted", 1)
    asked.wait(30)
    own_step(OTHER, 1)
    answer.release()
    helper.wait(30)
    assert [step.action for step in service.episode(episode_id).steps] == [ANSWER, OTHER]


@pytest.mark.parametrize(
    ("reply", "cause"), [(fails(500), "500"), (says("Hello!"), "no tool call")]
)
def test_an_agent_that_fails_leaves_the_episode_to_the_person(
    helper, service, episode_id, model, reply, cause
):
    model.usually = reply
    work(helper, "run", 0)
    assert cause in helper.error
    assert service.episode(episode_id).is_open


def test_the_built_in_agents_play_a_scenario_once_for_all_visitors(service):
    play_starter_episodes(service)
    before = set(service.store.listings.ids())
    theirs = service.start("email", {"seed": 1}, "dashboard")
    assert play_alongside(service, theirs, "heuristic") in before


def test_a_proposed_call_that_is_sent_as_it_stands_is_no_correction():
    times = {"start": {"dateTime": "2027-07-27T10:00:00-07:00"}, "end": {"date": "2027-07-28"}}
    proposed = {"calendarId": "primary", "summary": "Review", **times}
    tool, me = TOOLS["create_event"], "me@example.com"
    in_the_form = usable_arguments(tool, proposed, me) | {"guestsCanModify": False}
    assert as_edited(tool, proposed, me, in_the_form, in_the_form) == proposed
    renamed = as_edited(tool, proposed, me, in_the_form, in_the_form | {"summary": "Plan"})
    assert renamed == proposed | {"summary": "Plan"}


@pytest.mark.parametrize("agent", ["heuristic", "llm:scripted"])
@pytest.mark.parametrize("job", ["suggest", "step", "run"])
def test_a_rejected_action_is_neither_played_nor_proposed_again(
    own_step, helper, service, episode_id, agent, job
):
    work(helper, "suggest", 0, agent)
    helper.reject(0)
    work(helper, job, 0, agent)
    assert (service.episode(episode_id).steps, helper.proposal(0)) == ((), None)
    assert "rejected" in helper.problem(0)
    own_step(OTHER, 0)
    assert helper.problem(1) is None


def test_a_rejection_holds_when_another_agent_is_asked(helper, service, episode_id, model):
    work(helper, "suggest", 0)
    helper.reject(0)
    work(helper, "suggest", 0, "random")
    work(helper, "step", 0)
    assert service.episode(episode_id).steps == ()
    model.usually = says(None, ("triage_email", OTHER))
    work(helper, "step", 0)
    assert [step.action for step in service.episode(episode_id).steps] == [OTHER]


@pytest.mark.parametrize(("played", "is_assisted"), [(OTHER, False), (ANSWER, True)])
def test_a_rejected_proposal_is_help_only_if_the_person_plays_it_after_all(
    own_step, helper, service, episode_id, played, is_assisted
):
    work(helper, "suggest", 0)
    helper.reject(0)
    own_step(played, 0)
    assert service.stop(episode_id).assisted == is_assisted
    assert len(service.store.results.tries(Selection())) == (not is_assisted)


def test_an_agent_that_gave_no_action_was_no_help(own_step, helper, service, episode_id, model):
    model.usually = says("Hello!")
    work(helper, "suggest", 0)
    own_step(OTHER, 0)
    assert not service.episode(episode_id).assisted


def test_accepting_too_late_names_the_step_as_the_page_does(helper, service, episode_id):
    work(helper, "suggest", 0)
    service.step(episode_id, OTHER)
    with pytest.raises(ConflictError, match="Step 1 had just been taken"):
        helper.accept(0)
