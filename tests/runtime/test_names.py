import pytest

from envcore.runtime.access import Caller


@pytest.mark.parametrize(
    ("role", "asked", "stored"),
    [
        ("guest", "heuristic", "heuristic (guest)"),
        ("guest", "Bo (guest)", "Bo (guest)"),
        ("guest", "x" * 255, "x" * 60 + " (guest)"),
        ("annotator", "heuristic", "Ana"),
        ("admin", "heuristic", "heuristic"),
    ],
)
def test_only_an_admin_can_add_to_another_players_scores(service, role, asked, stored):
    theirs = service.acting_for(Caller("Ana", role))
    episode = theirs.start("email", {"player": asked}, "http")
    fork = theirs.fork(episode.id, 0, asked, "http")
    assert (episode.header.player, fork.header.player) == (stored, stored)
