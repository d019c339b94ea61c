"""The tools refuse numbers past their limits, whoever sends them."""

import pytest

from tests.envs.calendar.sandbox import ALICE, MARCH, new_york

EVENT = {"calendarId": "primary", **new_york(2, "09:00", "10:00")}
CALLS = {
    "durationMinutes": lambda n: (
        "query_free",
        {**MARCH, "attendees": [ALICE], "durationMinutes": n},
    ),
    "maxResults": lambda n: ("list_events", {"calendarId": "primary", "maxResults": n}),
    "minutes": lambda n: (
        "create_event",
        {**EVENT, "reminders": {"overrides": [{"method": "popup", "minutes": n}]}},
    ),
    "COUNT": lambda n: ("create_event", {**EVENT, "recurrence": [f"RRULE:FREQ=DAILY;COUNT={n}"]}),
    "INTERVAL": lambda n: (
        "create_event",
        {**EVENT, "recurrence": [f"RRULE:FREQ=DAILY;INTERVAL={n}"]},
    ),
}


@pytest.mark.parametrize("number", [-1, 2.5, 9999999, 10**30])
@pytest.mark.parametrize("name", CALLS)
def test_a_number_past_its_limit_is_refused_by_name(alice, name, number):
    tool, arguments = CALLS[name](number)
    assert name in alice.failure(tool, **arguments)["message"]


@pytest.mark.parametrize("frequency", ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"])
def test_the_longest_event_can_repeat_at_the_largest_numbers(alice, frequency):
    alice.create_event(
        calendarId="primary",
        start={"date": "1600-01-01"},
        end={"date": "2100-12-31"},
        recurrence=[f"RRULE:FREQ={frequency};INTERVAL=1000;COUNT=5000"],
    )
    assert alice.starts()[0] == "1600-01-01"
    assert len(alice.busy()) == 1
