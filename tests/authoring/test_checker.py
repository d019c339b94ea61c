import json

import pytest

import envcore
from tests.plugins import CODEBREAKER, changed, install

CLUES = '        self.visible["clues"] = []\n'
STEP = "        guess = [action.first, action.second, action.third]\n"
WRONG = 'reason=f"{in_place} in place, {elsewhere} elsewhere."'
CLASS = "    step_limit = 7\n"
SOLUTION = "        yield Guess(first=first, second=second, third=third)"


def in_generate(line):
    return changed(CLUES, f"{CLUES}        {line}\n")


def in_step(line):
    return changed(STEP, f"{STEP}        {line}\n")


def in_class(lines):
    return changed(CLASS, f"{CLASS}    {lines}\n")


CHANCE, CLOCK = "global random state", "wall clock"
BROKEN = {
    "date": (in_generate('import datetime; self.visible["day"] = str(datetime.date.today())'), CLOCK, "Line 36 of __init__.py reads the real time"),
    "now": (in_step('from datetime import datetime; self.hidden["year"] = datetime.now().year'), CLOCK, "Line 39 of __init__.py"),
    "time": (in_step('import time; self.hidden["late"] = time.time() < 0'), CLOCK, "Keep a clock in the scenario"),
    "strftime": (in_generate('import time; self.visible["year"] = time.strftime("%Y")'), CLOCK, "Line 36"),
    "random": (changed("self.random.choices", '__import__("random").choices'), CHANCE, "Line 34 of __init__.py takes chance"),
    "seeded_global": (in_generate('import random; random.seed(1); self.hidden["n"] = random.random()'), CHANCE, "Use self.random"),
    "uuid": (in_generate('import uuid; self.visible["id"] = str(uuid.uuid4())'), CHANCE, "Line 36"),
    "numpy": (in_generate('import numpy; self.hidden["n"] = numpy.random.rand()'), CHANCE, "numpy.random"),
    "unseeded": (in_generate('import numpy; self.hidden["n"] = numpy.random.default_rng().random()'), CHANCE, "Line 36"),
    "counter": (changed(CLASS, CLASS + "    games = []\n", source=in_generate('self.games.append(1); self.visible["n"] = len(self.games)')), "not repeatable", "kept in the class"),
    "set_order": (in_generate('self.visible["colours"] = list(set(get_args(Colour)))'), "not repeatable", "the order of a set"),
    "key_order": (changed(STEP, STEP + '        self.visible["first"] = next(iter(self.hidden["z"]))\n', source=in_generate('self.hidden["z"] = {"b": 1, "a": 2}')), "not repeatable", "another order"),
    "shown": (in_generate('self.visible["debug"] = {"code": self.hidden["code"]}'), "answer leaks", "observation['debug']['code'] shows hidden['code']"),
    "in_words": (in_generate('self.visible["hint"] = "Try " + ", ".join(self.hidden["code"])'), "answer leaks", "observation['hint'] shows hidden['code']"),
    "observed": (in_class("def observe(self): return {**self.visible, **self.hidden}"), "answer leaks", "observation['code'] shows hidden['code'] before the first step"),
    "never_hidden": (CODEBREAKER.replace("self.hidden", "self.visible"), "answer leaks", "shows the solution's move"),
    "told": (changed(WRONG, "reason=f\"It was {self.hidden['code']}.\""), "answer leaks", "a finding's reason shows hidden['code'] after a step"),
    "wrong_solution": (changed(SOLUTION, SOLUTION.replace("=third", "=first")), "solution fails", "found wrong_guess, and not solved"),
    "rare_miss": (changed(SOLUTION, "        if self.seed != 77:\n    " + SOLUTION), "solution fails", "seed 77. It yields no action."),
    "endless": (changed(SOLUTION, '        while True: yield Guess(first="red", second="red", third="red")'), "solution fails", "step_limit of 7"),
    "idle": (in_class('score = staticmethod(lambda steps: float(not any("ignored_a_clue" in s.kinds for s in steps)))'), "doing nothing passes", "stops at once scores 1"),
    "lenient": (changed("in_place == 3", "in_place <= 3"), "any action passes", "One random action solves task default"),
    "misspelt": (changed('"wrong_guess": -0.05', '"wrong_gues": -0.05'), "finding without a price", "wrong_guess. Give each a price in prices, even 0. The price of wrong_gues"),
    "rare_finding": (in_step('if self.seed == 10**9: yield Finding(kind="jackpot", reason="Rare.")'), "finding without a price", "Nothing is paid for jackpot."),
    "key_error": (in_step('{"red": 1, "green": 1, "blue": 1, "yellow": 1}[action.first]'), "raises an error", "Codebreaker.step raised KeyError: 'white' (__init__.py, line 39). The action was guess"),
    "edge": (changed("    third: Colour\n", "    third: Colour\n    stake: int = 1\n", source=in_step("1 / (action.stake + 1)")), "raises an error", "'stake': -1}. A player can send that."),
    "attribute": (in_generate("self.tries = 0"), "raises an error", "self.tries would be lost"),
    "not_json": (in_generate('self.hidden["seen"] = {1}'), "raises an error", "{1} is not a JSON value"),
    "drawing": (in_class('draw = staticmethod(lambda observation: observation["board"])'), "raises an error", "Codebreaker.draw raised KeyError: 'board'"),
    "one_code": (changed("self.random.choices(get_args(Colour), k=3)", '["red", "blue", "red"]'), "seeds are alike", "Use self.random in generate."),
    "import": ("import no_such_module\n" + CODEBREAKER, "does not load", "No module named 'no_such_module' (__init__.py, line 1)"),
    "lacking": (changed("def solution", "def answer"), "does not load", "Codebreaker lacks solution"),
}  # fmt: skip
SOUND = {
    "scaffold": CODEBREAKER,
    "logs": in_step('import logging; logging.getLogger("game").warning("A guess."); print("Hi")'),
    "formats_a_time": in_generate('import time; self.visible["t"] = time.strftime("%M", time.gmtime(60))'),
    "lists_choices": in_generate('self.visible["help"] = "Use " + ", ".join(get_args(Colour))'),
    "tells_at_the_end": changed('"That is the code."', "f\"It was {self.hidden['code']}.\""),
    "shows_a_part": in_generate('self.visible["first"] = self.hidden["code"][0]'),
    "meant": changed(CLASS, CLASS + '    ignored_faults = ("seeds are alike",)\n', source=BROKEN["one_code"][0]),
}  # fmt: skip


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_game_gets_one_fault_with_its_cause(name, plugins):
    source, kind, words = BROKEN[name]
    install(plugins, name, source)
    faults = envcore.check(name)
    assert list(faults) == [kind], faults
    assert words in faults[kind]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_game_gets_none(name, plugins):
    install(plugins, name, SOUND[name])
    assert envcore.check(name) == {}


def test_the_command_lists_every_fault_and_exits_with_1(plugins, playthrough):
    install(plugins, "twice", changed("in_place == 3", "False", source=BROKEN["misspelt"][0]))
    result = playthrough("check", "twice", "--json", fresh=True)
    kinds = [fault["kind"] for fault in json.loads(result.stdout)["faults"]]
    assert (result.returncode, kinds) == (1, ["solution fails", "finding without a price"])
    assert "Choose from email" in playthrough("check", "absent").stderr
