"""Each guest's limits, and the wider ones of their address. The clock stands still."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import pytest
from starlette.testclient import TestClient

from envcore.core.errors import ConflictError, TooFastError
from envcore.runtime import guest_quota
from envcore.runtime.access import Caller
from envcore.runtime.visitors import MODE
from envcore.server.application import create_standalone_api
from tests.support import ANSWER


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(guest_quota, "time", clock)
    return clock


def guest(service, name, address="room"):
    return service.acting_for(Caller(f"guest:{name}", "guest", address=address))


def test_a_room_of_200_can_all_start_and_play_at_the_same_moment(service):
    for number in range(200):
        guest(service, number).spend(guest_quota.START + 20)
    with pytest.raises(TooFastError, match="one address"):
        guest(service, "one more").spend(1)
    guest(service, "elsewhere", "another room").spend(1)


def test_a_refusal_costs_neither_the_guest_nor_the_address(service, clock):
    guest(service, "busy").spend(300)
    for _ in range(100):
        with pytest.raises(TooFastError, match="10 steps a second"):
            guest(service, "busy").spend(300)
    for number in range(19):
        guest(service, number).spend(300)
    with pytest.raises(TooFastError, match="one address"):
        guest(service, "late").spend(300)
    clock.now += 2
    guest(service, "late").spend(300)


def test_new_guests_neither_fill_memory_nor_make_it_forget_their_address(service, monkeypatch):
    monkeypatch.setattr(guest_quota, "_REMEMBERED", 5)
    for number in range(20):
        guest(service, number).spend(300)
    with pytest.raises(TooFastError, match="one address"):
        guest(service, "one more").spend(1)
    for number in range(20):
        guest(service, number, f"room {number}").spend(1)
    assert (len(service._quota._guests), len(service._quota._addresses)) == (5, 5)


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"),
        ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"),
        ("not an address", "not an address", "192.0.2.1"),
    ],
)
def test_new_cookies_and_keys_do_not_get_round_an_addresss_open_episodes(
    service, monkeypatch, first, same, other
):
    monkeypatch.setenv(MODE, "demo")
    monkeypatch.setattr("envcore.runtime.admission.MOST_IN_PLAY_FOR_AN_ADDRESS", 3)
    api = create_standalone_api(service)

    def client(address, **headers):
        return TestClient(api, "http://localhost", client=(address, 1), headers=headers)

    def new_guests(address):
        browser = client(address)
        browser.get("/", headers={"Accept": "text/html,application/xhtml+xml"})
        return [browser, client(address, **{"X-Guest-Key": address}), client(address)]

    playing = new_guests(first)
    assert [http.post("/reset").status_code for http in playing] == [200] * 3
    for http in new_guests(same):
        refused = http.post("/reset")
        assert (refused.status_code, "Guests at your address" in refused.text) == (429, True)
    assert client(other).post("/reset").status_code == 200
    assert playing[0].post("/step", json=ANSWER).status_code == 200
    playing[0].post("/stop")
    assert client(same).post("/reset").status_code == 200


def passed_at_once(work, times):
    """How many got through, of that many callers who all set off together."""
    together = threading.Barrier(times)

    def attempt(number):
        together.wait()
        with suppress(TooFastError):
            work(number)
            return True
        return False

    with ThreadPoolExecutor(times) as pool:
        return sum(pool.map(attempt, range(times)))


def test_the_limit_on_open_episodes_holds_for_many_starts_at_once(service):
    assert passed_at_once(lambda _: guest(service, "one").start("email", {}, "http"), 29) == 20
    assert service.store.listings.count() == 20


def test_the_pace_holds_for_many_callers_at_once(service):
    assert passed_at_once(lambda _: guest(service, "one").spend(10), 64) == 30
    assert passed_at_once(lambda n: guest(service, n, "hall").spend(300), 64) == 20


def test_the_step_limit_holds_for_many_steps_at_once(service):
    episode = service.start("email", {"task_id": 3}, "http")

    def look_up(_):
        with suppress(ConflictError):
            service.step(episode.id, {"use_tool": "lookup_order"})

    passed_at_once(look_up, episode.scenario.step_limit + 20)
    assert len(service.store.episodes.get(episode.id).steps) == episode.scenario.step_limit
