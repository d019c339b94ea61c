"""A game that uses the optional members, and several kinds of action."""

import inspect
import json

import pytest

import envcore
from envcore import registry
from envcore.adapters.gymnasium import GymEnv
from envcore.adapters.trl import environment_factory
from envcore.core import rerun
from envcore.core.tools import tool_call
from envcore.evaluation.agents.autoplay import dry_run
from tests.plugins import install

AUCTION = """
from pydantic import Field
from envcore import Action, Finding, Game

class Bid(Action):
    "Offer a price."
    price: float = Field(ge=0, le=100)
    lots: list[int] = []

class WalkAway(Action):
    "Leave."

class Auction(Game):
    "Win every lot."
    actions = (Bid, WalkAway)
    tasks = {"one_lot": "A single lot.", "three_lots": "Three in turn."}
    prices = {"won": 1, "overpaid": -0.01, "outbid": -0.1, "solved": 0, "failed": -1}

    def generate(self):
        self.visible["left"] = 1 if self.task == "one_lot" else 3
        self.hidden["rival"] = self.random.randint(1, 99)

    def step(self, action):
        if isinstance(action, WalkAway):
            yield Finding(kind="failed", reason="You left.")
        elif action.price < self.hidden["rival"]:
            yield Finding(kind="outbid", reason="Too low.")
        else:
            yield Finding(kind="won", reason="Sold.")
            yield Finding(kind="overpaid", reason="By some.", amount=action.price - self.hidden["rival"])
            self.visible["left"] -= 1
            self.hidden["rival"] = self.random.randint(1, 99)
            if not self.visible["left"]:
                yield Finding(kind="solved", reason="All sold.")

    def solution(self):
        while True:
            yield Bid(price=self.hidden["rival"])

    @staticmethod
    def score(steps):
        return 1.0 if any("solved" in s.kinds for s in steps) else sum("won" in s.kinds for s in steps) / 3
"""
STINGY = '[[prices]]\nfinding = "overpaid"\ncomponent = "waste"\nvalue = -1\n'


@pytest.fixture
def auction(plugins):
    (rules := install(plugins, "auction", AUCTION, "Auction") / "rules").mkdir()
    (rules / "stingy.toml").write_text(STINGY)
    return registry.environment("auction")


def test_the_solution_sees_what_its_moves_did_and_the_log_verifies(auction):
    task = auction.task("three lots")
    scenario = auction.scenario(task, 4, auction.options(), None)
    episode = dry_run("oracle", scenario, auction.rules(task))
    assert [step.reward for step in episode.steps] == [1, 1, 1]
    assert len({step.action["arguments"]["price"] for step in episode.steps}) == 3
    assert rerun.verify(auction, episode).outcome == "verified"
    assert envcore.check("auction") == {}


def test_partial_credit_and_rules_from_the_package(auction):
    env = envcore.make("auction")
    env.reset(task_id="three_lots", seed=4, rules="stingy")
    (waste,) = env.step({"tool_name": "bid", "price": 100}).info["components"]
    assert (waste["name"], waste["value"] <= -1) == ("waste", True)
    info = env.step(tool_call("walk_away", {})).info
    assert (info["score"], info["success"]) == (1 / 3, False)


def test_an_open_episode_gives_away_nothing_hidden(auction, service):
    episode = service.start("auction", {"task_id": "three_lots"}, "python")
    service.step(episode.id, tool_call("bid", {"price": 100}))
    assert "rival" in service.episode(episode.id).model_dump_json()
    assert "rival" not in service.view(episode.id).model_dump_json()


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ({"price": 5}, "tool_name should be one of bid, walk_away"),
        (tool_call("bid", {"price": 101}), "less than or equal to 100"),
        (tool_call("bid", {"cost": 1}), "Known fields: price, lots"),
    ],
)
def test_a_malformed_action_is_refused_in_words(action, words, auction):
    env = envcore.make("auction")
    env.reset()
    with pytest.raises(envcore.InvalidInputError, match=words):
        env.step(action)


def test_both_adapters_play_it(auction):
    gym = GymEnv("auction")
    gym.reset(seed=1)
    assert gym.step(json.dumps(tool_call("bid", {"price": 100})))[2] is True
    episodes = environment_factory("auction")()
    assert inspect.signature(episodes.bid).parameters["price"].annotation is float
    assert "Win every lot." in episodes.reset(seed=1)
    episodes.bid(price=100)
    assert episodes.get_reward() == 1
