"""Whether a game shows its answer: the same place holds it, whatever the seed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from envcore.authoring.trials import play
from envcore.core.contract.game_environment import GameEnvironment, hidden_in
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.scenario import Task
from envcore.core.world import World

LEAK = "answer leaks"
_SEEDS, _FEWEST = 30, 12
Places = dict[str, object]


def faults(env: GameEnvironment) -> Iterator[tuple[str, str]]:
    for task in env.tasks:
        solved, begun = _played(env, task, "oracle"), _played(env, task, "random", 1)
        begun = [episode for episode in begun if episode.steps and not episode.steps[0].done]
        at_start = [(_answers(e), _places(e.first_observation, "observation")) for e in solved]
        later = [(_hidden_after_a_step(e), _told_after_a_step(e)) for e in begun]
        for moment, cases in (("before the first step", at_start), ("after a step", later)):
            if found := _leak(cases):
                yield LEAK, (
                    f"In task {task.task_id}, {found[1]} shows {found[0]} {moment}, for every "
                    "seed tried. Keep the answer in self.hidden, and out of self.visible, "
                    "observe() and the reasons of findings, until the game ends."
                )  # fmt: skip


def _played(env: GameEnvironment, task: Task, agent: str, most: int | None = None) -> list[Episode]:
    trials = (play(env, task, seed, agent, most) for seed in range(_SEEDS))
    return [trial.episode for trial in trials if trial.episode]


def _answers(episode: Episode) -> Places:
    """A solution of one move is an answer too, though the author may never have hidden it."""
    answers = _places(episode.scenario.hidden, "hidden", in_lists=False)
    if len(episode.steps) == 1 and (arguments := episode.steps[0].action["arguments"]):
        values = list(arguments.values())
        answers["the solution's move"] = values if len(values) > 1 else values[0]
    return answers


def _hidden_after_a_step(episode: Episode) -> Places:
    return _places(
        hidden_in(episode.scenario, World(episode.world_after(1))), "hidden", in_lists=False
    )


def _told_after_a_step(episode: Episode) -> Places:
    step = episode.steps[0]
    reasons = {"a finding's reason": "\n".join(finding.reason for finding in step.findings)}
    return {**_places(step.observation, "observation"), **reasons}


def _places(value: object, name: str, *, in_lists: bool = True) -> Places:
    """A game may rightly show part of a hidden list, such as a board, so that counts whole."""
    parts: Json | dict[int, object] = value if isinstance(value, dict) else {}
    if isinstance(value, list) and in_lists:
        parts = dict(enumerate(value))
    found: Places = {}
    for key, part in parts.items():
        found |= _places(part, f"{name}[{key!r}]", in_lists=in_lists)
    return {**found, name: value}


def _leak(cases: Sequence[tuple[Places, Places]]) -> tuple[str, str] | None:
    """The name of a secret, and of a place that shows it in every case."""
    if len(cases) < _FEWEST:
        return None
    for secret in cases[0][0]:
        values = [secrets.get(secret) for secrets, _ in cases]
        # One that hardly varies would match a constant.
        if max(Counter(map(repr, values)).values()) > len(values) * 3 / 4:
            continue
        for place in cases[0][1]:
            shown = [told.get(place) for _, told in cases]
            if shown == values or _is_in_the_text(values, shown):
                return secret, place
    return None


def _is_in_the_text(values: Sequence[object], texts: Sequence[object]) -> bool:
    """After the same word each time, which a passage or a list of choices would not give."""
    own = [_words_before(value, text) for value, text in zip(values, texts, strict=True)]
    if not (words := set.intersection(*own)):
        return False
    others = [_words_before(value, texts[0]) & words for value in values if value != values[0]]
    return sum(map(bool, others)) < len(others) / 2


def _words_before(value: object, text: object) -> set[str]:
    parts = value if isinstance(value, list) else [value]
    if not isinstance(text, str) or not parts:
        return set()
    spelled = r"\W*".join(re.escape(str(part)) for part in parts)
    found = re.finditer(rf"(?<!\w){spelled}(?!\w)", text, re.IGNORECASE)
    return {"".join(re.findall(r"\w+", text[: match.start()])[-1:]) for match in found}
