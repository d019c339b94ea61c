from threading import Timer

import pytest

from envcore.core.errors import InvalidInputError
from envcore.envs.calendar.actions import call
from envcore.ui.play import move_route
from envcore.ui.play.move_route import Part, Tab
from envcore.ui.play.offers import Offers


@pytest.fixture
def tab(monkeypatch):
    monkeypatch.setitem(move_route._tabs, (tab := Tab()).id, tab)
    return tab


def gesture(service, tab, episode, part):
    body = {"episode": episode.id, "step": 0, "part": part, "action": {"minutes": 5}}
    return move_route._answer(service, body, tab.id)


def test_a_gesture_is_a_step_only_on_a_part_that_this_episode_has_on_show(service, tab):
    shown, other = (service.start("office", {"seed": 1}, "dashboard") for _ in range(2))
    with tab.drawing_parts():
        tab.being_drawn[shown.id, "count"] = Part(lambda now: f"{len(now.steps)} taken")
        tab.being_drawn[shown.id, "wait"] = Part(lambda _: "Wait", lambda how: call("wait", **how))
    for episode, part in ((other, "wait"), (shown, "count"), (shown, "gone")):
        assert gesture(service, tab, episode, part) == {}
        assert not service.episode(episode.id).steps
    with pytest.raises(InvalidInputError, match="part"):
        gesture(service, tab, shown, "")

    for _ in range(2):
        board = gesture(service, tab, shown, "wait")["board"]
        assert board["markups"] == {"count": "1 taken", "wait": "Wait"}
    assert service.episode(shown.id).steps[0].action["arguments"] == {"minutes": 5}


def test_a_press_sends_only_what_was_read_at_its_stamp(service, tab):
    episode, offers = service.start("office", {"seed": 1}, "dashboard"), Offers()
    tab.offers = {(episode.id, "panel"): offers}

    def press(button, stamp):
        action = {"button": button, "stamp": stamp}
        body = {"episode": episode.id, "step": 0, "part": "panel", "action": action}
        return move_route._answer(service, body, tab.id)

    offers.replace(2, {"Wait": call("wait", minutes=5)})
    assert press("Wait", 1) == press("Save", 2) == {}
    Timer(0.05, offers.replace, (3, {"Wait": call("wait", minutes=10)})).start()
    assert press("Wait", 3)["board"]["step"] == 1
    assert service.episode(episode.id).steps[0].action["arguments"] == {"minutes": 10}
