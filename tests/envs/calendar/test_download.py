"""The .ics download holds the player's own calendars, and nothing else."""

import pytest

from envcore.envs.calendar.download import own_events
from envcore.envs.calendar.ics import IcsFormat
from envcore.envs.calendar.withholding import world_as_seen
from tests.envs.calendar.sandbox import (
    ALICE,
    BOB,
    Player,
    new_york,
    record,
    sandbox_with,
    scenario_of,
)
from tests.envs.calendar.test_ics import GOOD, ics

DAILY = ["RRULE:FREQ=DAILY;COUNT=3"]


@pytest.fixture(params=["whole", "as seen"])
def downloaded(request):
    """A sandbox with the download imported. An admin's world is whole, and a player's is not."""

    def download(player):
        world = player.engine.world.snapshot()
        world = world if request.param == "whole" else world_as_seen(world, ALICE)
        text = IcsFormat().write(own_events(world, ALICE))
        return Player(scenario_of(collection=[r.item.content for r in IcsFormat().read(text)]))

    return download


def test_an_imported_calendar_comes_back_with_nothing_added(downloaded):
    (read,) = IcsFormat().read(ics(GOOD))
    alice = Player(scenario_of(collection=[read.item.content]))
    assert downloaded(alice).listed() == alice.listed() != []


def test_it_has_invitations_and_further_calendars_but_no_colleagues_events(downloaded):
    alice = sandbox_with(record("theirs", BOB), record("invited", BOB, 4, guests=[ALICE]))
    team = alice.create_calendar(summary="Team")["id"]
    alice.book(5, calendarId=team, guests=[ALICE])
    assert [start[8:10] for start in downloaded(alice).starts()] == ["04", "05"]


@pytest.mark.parametrize("is_guest_of_series", [True, False])
def test_a_guest_gets_only_the_instances_that_they_are_in(downloaded, is_guest_of_series):
    guests = [ALICE] * is_guest_of_series
    alice = sandbox_with(record("s", BOB, guests=guests, recurrence=DAILY), roles={BOB: "writer"})
    second = alice.listed(BOB, q="Theirs")[1]["id"]
    others = [] if is_guest_of_series else [{"email": ALICE}]
    alice.patch_event(
        calendarId=BOB, eventId=second, attendees=others, **new_york(4, "11:00", "12:00")
    )
    assert downloaded(alice).starts() == alice.starts()
    assert len(alice.starts()) == (2 if is_guest_of_series else 1)
