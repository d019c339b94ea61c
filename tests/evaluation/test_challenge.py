import pytest

from envcore import ConflictError, InvalidInputError, NotFoundError
from envcore.core.errors import ForbiddenError
from envcore.evaluation.runs.challenge import Challenge, codes_in
from envcore.runtime.access import Caller
from envcore.runtime.service import EpisodeService
from tests.support import take_steps


@pytest.fixture
def challenge(service):
    return Challenge.open(service, "email", 1, 8, "heuristic")


def as_guest(service, challenge, key):
    return Challenge(service.acting_for(Caller(f"guest:key:{key}", "guest")), challenge.code)


def test_a_guest_has_one_try_and_equal_scores_share_a_place(service, challenge):
    for key, agent in enumerate(("oracle", "random", "oracle")):
        guest = as_guest(service, challenge, key)
        take_steps(service, episode_id := guest.enter(f"Player {key}"), agent, 0)
        assert guest.enter("Another name") == episode_id
    as_guest(service, challenge, 9).enter("oracle?")
    people = [(entry.name, entry.place) for entry in challenge.entries() if not entry.is_agent]
    assert people == [("Player 0", 1), ("Player 2", 1), ("Player 1", 3), ("oracle?", None)]
    scenarios = [service.episode(entry.episode_id).scenario for entry in challenge.entries()]
    assert (scenarios == scenarios[:1] * 7, codes_in(service.store)) == (True, [challenge.code])


@pytest.mark.parametrize("name", ["", " \u200b ", "x" * 25, "Heuristic", "removed"])
def test_a_name_that_cannot_be_shown_or_is_an_agents_is_refused(service, challenge, name):
    with pytest.raises((InvalidInputError, ConflictError), match="name"):
        as_guest(service, challenge, 1).enter(name)


def test_only_the_presenter_opens_closes_and_removes_and_guests_see_no_other_entry(
    service, challenge
):
    guest = as_guest(service, challenge, 1)
    entry = guest.enter("Ana")
    for forbidden in (guest.close, lambda: guest.remove(entry)):
        with pytest.raises(ForbiddenError):
            forbidden()
    assert [row.id for row in service.acting_for(Caller("guest:key:1", "guest")).recent(9)] == [
        entry
    ]
    challenge.close()
    with pytest.raises(ConflictError, match="no more entries"):
        as_guest(service, challenge, 2).enter("Bo")
    with pytest.raises(NotFoundError):
        Challenge(service, "none")


def test_a_removed_name_is_gone_from_another_servers_memory_too(service, challenge):
    entry, other = as_guest(service, challenge, 1).enter("Rude"), EpisodeService(service.store)
    take_steps(other, entry, "oracle", 0)
    challenge.remove(entry)
    assert "Rude" not in other.episode(entry).model_dump_json()
    assert all(found.is_agent for found in challenge.entries())
