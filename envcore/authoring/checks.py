"""Playing an installed environment to find what is probably wrong with it."""

import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain, product

from envcore import registry
from envcore.authoring import leaks, repeatability
from envcore.authoring.trials import Trial, all_trials, try_action
from envcore.core.contract.environment import Environment
from envcore.core.contract.game import SOLVED
from envcore.core.contract.game_environment import GameEnvironment
from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError, PluginError
from envcore.core.rewards.rules import FINISHED, STEP_LIMIT, UNGRADED
from envcore.core.scenario import Task
from envcore.core.tools import tool_call

Faults = Iterator[tuple[str, str]]
Played = Sequence[tuple[Trial, Episode]]

NOT_LOADED, RAISES = "does not load", "raises an error"
_ODD_VALUES: tuple[object, ...] = (0, -1, 1000, 0.5, "", " ", "é ?", "A" * 300, [], {}, None, True)
_NAMED_KIND = re.compile(r"""Finding\(\s*kind=["']([^"']+)["']\s*[,)]""")


def check(name: str) -> dict[str, str]:
    """For each kind of fault that an installed environment seems to have, its likely cause."""
    if name.startswith(registry.REMOTE):
        raise InvalidInputError("Only an installed environment can be checked, not a server.")
    try:
        env = registry.environment(name)
    except PluginError as error:
        return {NOT_LOADED: str(error)}
    repeats = list(repeatability.faults(env))
    trials = list(all_trials(env))
    played = [(trial, trial.episode) for trial in trials if trial.episode]
    found: dict[str, str] = {}
    for kind, message in chain(
        _errors(env, trials, played),
        repeats,
        leaks.faults(env) if isinstance(env, GameEnvironment) else (),
        _solutions(env, played),
        _free_passes(played),
        _prices(env, played),
        _seeds(env, played),
    ):
        if kind not in env.ignored_faults:
            found.setdefault(kind, message)
    return found


def _errors(env: Environment, trials: Sequence[Trial], played: Played) -> Faults:
    for trial in trials:
        if trial.error:
            yield RAISES, f"{trial.error} The {trial.agent} agent was playing {trial.place}."
    for task, action in _odd_actions(env, played):
        if error := try_action(env, task, action):
            yield RAISES, (
                f"{error} A player can send that. Rule it out in the action's fields, or yield "
                "a finding that says why the move is not allowed."
            )  # fmt: skip
    for _, episode in played:
        try:
            for count in range(len(episode.steps) + 1):
                env.drawing(episode.observation_after(count))
        except PluginError as error:
            yield RAISES, str(error)


def _odd_actions(env: Environment, played: Played) -> Iterator[tuple[Task, Json]]:
    """A real call of each tool, with each of its fields in turn given values seldom thought of."""
    calls = {
        name: (trial.task, arguments)
        for trial, episode in played
        for name, arguments in (env.as_tool_call(step.action) for step in episode.steps)
    }
    for name, (task, arguments) in calls.items():
        if isinstance(arguments, dict):
            for field, value in product(arguments, _ODD_VALUES):
                yield task, tool_call(name, {**arguments, field: value})


def _solutions(env: Environment, played: Played) -> Faults:
    best = {trial.place: episode.result for trial, episode in played if trial.agent == "oracle"}
    for trial, episode in played:
        if not trial.task.graded or trial.place not in best:
            continue
        if trial.agent == "oracle" and not episode.result.success:
            yield "solution fails", f"It does not solve {trial.place}. {_ending(episode)}"
        elif best[trial.place].success and _score(episode) > (best[trial.place].score or 0):
            yield "solution is beaten", (
                f"On {trial.place} the {trial.agent} agent scores {_score(episode):g}, and the "
                f"reference solution {best[trial.place].score:g}. Check the score, or improve the "
                "solution."
            )  # fmt: skip


def _ending(episode: Episode) -> str:
    if not episode.steps:
        return "It yields no action."
    last = episode.steps[-1]
    if last.found(STEP_LIMIT):
        return f"It reaches the step_limit of {episode.scenario.step_limit} first."
    kinds = ", ".join(sorted(last.kinds - {FINISHED})) or "nothing"
    return f"Its last step, number {last.index + 1}, found {kinds}, and not {SOLVED}."


def _score(episode: Episode) -> float:
    return episode.result.score or 0.0


def _free_passes(played: Played) -> Faults:
    at_once: dict[str, list[bool]] = {}
    for trial, episode in played:
        if trial.agent == "noop" and (episode.result.success or _score(episode)):
            yield "doing nothing passes", (
                f"A player who stops at once scores {_score(episode):g} on {trial.place}. Make the "
                "score depend on something done, and not only on mistakes avoided."
            )  # fmt: skip
        if trial.agent == "random":
            is_easy = bool(episode.result.success) and len(episode.steps) == 1
            at_once.setdefault(str(trial.task.task_id), []).append(is_easy)
    for task in (task for task, passes in at_once.items() if all(passes)):
        yield "any action passes", (
            f"One random action solves task {task} for every seed tried. Check the condition "
            f"under which a step finds {SOLVED}."
        )  # fmt: skip


def _prices(env: Environment, played: Played) -> Faults:
    kinds = {kind for _, episode in played for step in episode.steps for kind in step.kinds}
    if isinstance(env, GameEnvironment):
        # No agent here may reach a rare branch.
        with suppress(OSError):
            kinds.update(_NAMED_KIND.findall(inspect.getsource(env.game)))
    priced = {price.finding for rules in env.built_in_rules.values() for price in rules.prices}
    free = {FINISHED, STEP_LIMIT, UNGRADED, *env.unpriced_findings}
    if unpriced := {kind for kind in kinds - priced if kind.partition(":")[0] not in free}:
        near = [match for kind in unpriced for match in get_close_matches(kind, priced - kinds, 1)]
        hint = f" The price of {near[0]} is never paid: is one of them misspelt?" if near else ""
        yield "finding without a price", (
            f"Nothing is paid for {', '.join(sorted(unpriced))}. Give each a price in prices, "
            f"even 0.{hint}"
        )  # fmt: skip


def _seeds(env: Environment, played: Played) -> Faults:
    """A game may start alike and bring in chance later, so the solution's whole episode counts."""
    for task in env.graded_tasks:
        prints = [
            content_hash([e.scenario.hidden, e.first_observation, [s.digest for s in e.steps]])
            for trial, e in played
            if trial.task == task and trial.agent == "oracle"
        ]
        if len(prints) > 1 and len(set(prints)) == 1:
            yield "seeds are alike", (
                f"Every seed of task {task.task_id} gives the same episode, so a run of many "
                "measures only one. Use self.random in generate."
            )  # fmt: skip
