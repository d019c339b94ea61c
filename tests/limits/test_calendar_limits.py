"""Each limit on .ics files lets input up to it in, and names itself to input past it."""

import pytest

from checks.limit_cases.writing import MEGABYTE, ics
from envcore.core.errors import TooLargeError
from envcore.envs.calendar.ics import blocks
from envcore.envs.calendar.ics.reading import read_events

LONG = ("a" * MEGABYTE + "\n ") * 10


def test_a_file_of_too_many_lines_is_refused_whole(monkeypatch):
    monkeypatch.setattr(blocks, "MAX_LINES", 100)
    (event,) = read_events(ics("SUMMARY:" + "\n a" * 93))
    assert event.item.content["summary"] == "a" * 93
    with pytest.raises(TooLargeError, match="100 lines"):
        list(read_events(ics("SUMMARY:" + "\n a" * 94)))


def test_a_long_property_costs_only_its_event():
    refused, read = read_events(ics(f"description:{LONG}", "SUMMARY:Lunch"))
    assert (refused.reason, refused.failure) == (
        "The event's DESCRIPTION is over the limit of 10 MB.",
        True,
    )
    assert read.item.content["summary"] == "Lunch"


def test_an_attachment_may_be_of_any_size():
    (event,) = read_events(ics(f"ATTACH;ENCODING=BASE64:{LONG}\nSUMMARY:Lunch"))
    assert (event.item.content["summary"], event.warnings) == ("Lunch", [])
