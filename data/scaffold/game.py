from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from envcore import Action, Finding, Game

Colour = Literal["red", "green", "blue", "yellow", "white"]


class Guess(Action):
    """Guess the three colours, in order."""

    first: Colour
    second: Colour
    third: Colour


def clue(guess: Sequence[str], code: Sequence[str]) -> tuple[int, int]:
    in_place = sum(guessed == right for guessed, right in zip(guess, code, strict=True))
    shared = sum(min(guess.count(colour), code.count(colour)) for colour in set(code))
    return in_place, shared - in_place


class Codebreaker(Game):
    """Find a hidden code of three colours in seven guesses. A colour may repeat.

    After each guess you learn how many of its colours are in place, and how many belong elsewhere.
    """

    actions = (Guess,)
    prices = {"solved": 1.0, "wrong_guess": -0.05, "ignored_a_clue": -0.1}
    step_limit = 7

    def generate(self) -> None:
        self.hidden["code"] = self.random.choices(get_args(Colour), k=3)
        self.visible["clues"] = []

    def step(self, action: Guess) -> Iterator[Finding]:
        guess = [action.first, action.second, action.third]
        for number, old in enumerate(self.visible["clues"], start=1):
            if clue(old["guess"], guess) != (old["in_place"], old["elsewhere"]):
                reason = f"Clue {number} had ruled this guess out."
                yield Finding(kind="ignored_a_clue", reason=reason, mistake=True)
                break
        in_place, elsewhere = clue(guess, self.hidden["code"])
        self.visible["clues"].append({"guess": guess, "in_place": in_place, "elsewhere": elsewhere})
        if in_place == 3:
            yield Finding(kind="solved", reason="That is the code.")
        else:
            yield Finding(kind="wrong_guess", reason=f"{in_place} in place, {elsewhere} elsewhere.")

    def solution(self) -> Iterator[Guess]:
        first, second, third = self.hidden["code"]
        yield Guess(first=first, second=second, third=third)
