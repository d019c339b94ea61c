"""Verify, resume, fork, regrade and re-score: a log run or priced again, for any environment."""

from dataclasses import dataclass
from typing import Literal

from envcore.core.contract.connection import DisconnectedError, Servers
from envcore.core.contract.environment import Environment
from envcore.core.data import Json, quoted
from envcore.core.engine import Engine, ended, with_step
from envcore.core.episode import Episode, Header, Score, Step
from envcore.core.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    PlaythroughError,
    ServerError,
)
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Collection

_COMPARED = (
    "index", "action", "reward", "components", "findings",
    "observation", "done", "changes", "digest", "snapshot",
)  # fmt: skip
_NOT_DETERMINISTIC = (
    " The server gave another result for the same seed and actions, so it is not deterministic, "
    "or it has changed."
)


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["verified", "diverged", "skipped"]
    message: str
    step: int | None = None
    """The first step that differs, counted from 1; 0 is the start."""


class DivergedError(ConflictError):
    def __init__(self, step: int, message: str) -> None:
        super().__init__(message)
        self.step = step


def why_not_runnable(episode: Episode) -> str | None:
    if episode.header.origin in ("live", "foreign"):
        return "This episode is a recording, so it cannot be run again."
    if episode.scenario.withheld:
        return "This copy was saved unfinished, without its answers, so it cannot be run again."
    return None


def verify(env: Environment, episode: Episode, servers: Servers | None = None) -> Verdict:
    """Run the actions again and name the first step that differs from the log."""
    if reason := why_not_runnable(episode):
        return Verdict("skipped", reason)
    try:
        engine = _rerun(env, episode, len(episode.steps), servers)
        engine.close(clears_away=True)
        _check_ending(engine, episode)
    except (ServerError, ForbiddenError) as error:
        return Verdict("skipped", str(error))
    except DivergedError as error:
        message = str(error)
        if episode.engine_version != env.version:
            message += f" It was played on engine {episode.engine_version}; this is {env.version}."
        return Verdict("diverged", message, error.step)
    return Verdict("verified", "Every step gives the logged result when it is run again.")


def resume(env: Environment, episode: Episode, servers: Servers | None = None) -> Engine:
    """An engine that stands where the log ends."""
    if episode.header.origin in ("live", "remote") and servers:
        engine = Engine(env.at_version(episode.engine_version), episode.scenario, episode.rules)
        engine.carry_on(episode, servers)
        return engine
    engine = _rerun(env, episode, len(episode.steps), None)
    engine.episode = episode
    return engine


def fork(
    env: Environment, parent: Episode, count: int, header: Header, servers: Servers | None = None
) -> Engine:
    """A new episode that starts with the parent's first `count` steps."""
    if not 0 <= count <= len(parent.steps):
        raise InvalidInputError(f"A fork keeps from 0 to {len(parent.steps)} steps, not {count}.")
    if count and parent.steps[count - 1].done:
        raise ConflictError("That step ended the episode. Fork from an earlier one.")
    engine = _rerun(env, parent, count, servers)
    inherited = inherited_steps(parent, count)
    header = header.model_copy(
        update={"parent_id": parent.id, "fork_step": count, "origin": parent.header.origin}
    )
    engine.episode = engine.episode.model_copy(update={"header": header, "steps": inherited})
    return engine


def inherited_steps(parent: Episode, count: int) -> tuple[Step, ...]:
    """Each names who took it, since a fork has another player."""
    return tuple(
        step.model_copy(update={"by": step.by.model_copy(update={"actor": parent.actor(step)})})
        for step in parent.steps[:count]
    )


def regrade(env: Environment, episode: Episode, collection: Collection | None) -> Episode:
    """The same actions against the gold that `collection` has now, or against none."""
    if reason := why_not_runnable(episode):
        raise ConflictError(reason)
    if episode.header.origin == "remote":
        return episode
    scenario = env.logic(episode.scenario.task_id).with_gold(episode.scenario, collection)
    engine = Engine(env.at_version(episode.engine_version), scenario, episode.rules, episode.header)
    for step in episode.steps:
        if engine.episode.is_open:
            engine.step(step.action, step.by)
    if engine.episode.is_open and not episode.is_open:
        engine.stop("stopped" if episode.status == "finished" else episode.status)
    return engine.episode


def rescore(env: Environment, episode: Episode, rules: Rules) -> Episode:
    """Price the logged findings under other rules. It may end sooner, never later."""
    fresh: Json = {"rules": rules, "steps": (), "status": "open", "result": Score()}
    priced = episode.model_copy(update=fresh)
    for step in episode.steps:
        priced = with_step(env, priced, step)
        if not priced.is_open:
            return priced
    if episode.is_open:
        return priced
    status = "stopped" if episode.status == "finished" else episode.status
    return ended(env, priced, status, episode.end_reason)


def _rerun(env: Environment, episode: Episode, count: int, servers: Servers | None) -> Engine:
    if reason := why_not_runnable(episode):
        raise ConflictError(reason)
    env = env.at_version(episode.engine_version)
    engine, number, is_remote = None, 0, episode.header.origin == "remote"
    try:
        engine = Engine(env, episode.scenario, episode.rules, episode.header)
        if is_remote and servers:
            engine.begin(servers)
        if engine.observation != episode.first_observation:
            raise DivergedError(0, "The first observation differs from the log.")
        for number, logged in enumerate(episode.steps[:count], start=1):
            _check_step(number, logged, engine.step(logged.action))
    except (PlaythroughError, LookupError, TypeError, ValueError, AttributeError) as error:
        if engine:
            engine.close(clears_away=True)
        if isinstance(error, DivergedError):
            raise DivergedError(error.step, str(error) + _NOT_DETERMINISTIC * is_remote) from None
        if isinstance(error, ForbiddenError):
            raise
        if is_remote and isinstance(error, ServerError | DisconnectedError | NotFoundError):
            raise ServerError(str(error)) from None
        # An uploaded log can hold any scenario, not only those that an environment generates.
        raise DivergedError(number, f"Step {number} cannot be run again: {error}") from error
    return engine


def _check_step(number: int, logged: Step, fresh: Step) -> None:
    for field in _COMPARED:
        was, now = getattr(logged, field), getattr(fresh, field)
        if was != now:
            values = f": the log has {quoted(was)}, running it gives {quoted(now)}"
            detail = values if field in ("index", "reward", "done") else ""
            raise DivergedError(number, f"Step {number} differs in its {field}{detail}.")


def _check_ending(engine: Engine, logged: Episode) -> None:
    count = len(logged.steps)
    if engine.episode.is_open and not logged.is_open:
        if logged.status == "finished":
            raise DivergedError(count + 1, f"Step {count + 1} is missing from the log.")
        engine.stop(logged.status)
    fresh = engine.episode
    if (fresh.status, fresh.result) != (logged.status, logged.result):
        raise DivergedError(
            count,
            f"The ending after step {count} differs: the log has {logged.status} with "
            f"{logged.result}, running it gives {fresh.status} with {fresh.result}.",
        )
