import pytest
import streamlit as st

from envcore.envs.calendar.actions import call
from envcore.ui.play.follow_ups import take_in_turn
from envcore.ui.shared import context

OURS = [call("search_directory", query=query) for query in ("first", "second")]
THEIRS = call("list_events", calendarId="primary")


@pytest.mark.parametrize("taken_elsewhere", [0, 1, 2])
def test_a_move_of_two_steps_takes_neither_if_its_first_is_refused(
    service, monkeypatch, taken_elsewhere
):
    monkeypatch.setattr(st, "session_state", {})
    monkeypatch.setattr(context, "service", lambda: service)
    on_show = service.start("calendar", {"seed": 1, "task_id": "sandbox"}, "dashboard")
    for _ in range(taken_elsewhere):
        service.step(on_show.id, THEIRS)

    def move(episode_id, expected, action):
        with context.reported():
            service.move(episode_id, action, expected)

    is_taken = take_in_turn(on_show, OURS, move)
    stored = [step.action for step in service.episode(on_show.id).steps]
    assert stored == ([THEIRS] * taken_elsewhere or OURS)
    assert is_taken == (not taken_elsewhere) == (context.take_error() is None)
