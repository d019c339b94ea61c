"""Letting a player play: in a stored episode, or on the side for comparison."""

from collections.abc import Callable

from envcore import registry
from envcore.core.contract.environment import Agent
from envcore.core.data import storable
from envcore.core.engine import Engine
from envcore.core.episode import STOPPED_AT_LIMIT, Episode, Refusal
from envcore.core.errors import ConflictError, PluginError
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Scenario
from envcore.evaluation.agents.callables import built_in_agent
from envcore.evaluation.agents.player import MAX_REFUSALS, AgentError, Player, Turn, ask
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import Session

ALL_REFUSED = f"{MAX_REFUSALS} attempts in a row were refused."


def play_on(
    service: EpisodeService,
    episode_id: str,
    player: Player,
    should_pause: Callable[[], bool] = lambda: False,
    max_steps: int | None = None,
) -> Episode:
    """Play to the end, or until a pause. If the agent or a plug-in fails, it is errored."""
    episode = service.episode(episode_id)
    while episode.is_open:
        if max_steps and len(episode.steps) >= max_steps:
            return service.stop(episode_id, "stopped", STOPPED_AT_LIMIT)
        if should_pause() and player.can_resume and not player.has_more_in_hand():
            break
        turn = None
        try:
            turn = ask(player, episode)
            episode = take_turn(service, episode_id, turn, len(episode.steps))
        except (AgentError, PluginError) as error:
            return service.stop(episode_id, "errored", *_why_it_errored(error, turn))
        except ConflictError:
            if (episode := service.episode(episode_id)).status != "interrupted":
                raise
    return episode


def take_turn(service: EpisodeService, episode_id: str, turn: Turn, expected: int) -> Episode:
    if turn.action is not None:
        return service.step(episode_id, turn.action, expected, turn.by)
    return service.stop(episode_id, "stopped", _why_it_stopped(turn), turn.by.refused)


def _why_it_stopped(turn: Turn) -> str | None:
    return ALL_REFUSED if turn.gave_up else None


def _why_it_errored(error: Exception, turn: Turn | None) -> tuple[str, tuple[Refusal, ...]]:
    """With the attempts at the step, so that no reply that was paid for is lost."""
    reason = storable(str(error))
    if turn and turn.by.calls:
        return reason, turn.not_played(reason, is_error=True)
    return reason, error.attempts if isinstance(error, AgentError) else ()


def play_in_memory(engine: Engine, player: Player, max_steps: int | None = None) -> Episode:
    """As `play_on` would, with no store."""
    while engine.episode.is_open:
        turn = None
        try:
            if max_steps and len(engine.episode.steps) >= max_steps:
                engine.stop("stopped", STOPPED_AT_LIMIT)
            elif (turn := ask(player, engine.episode)).action is None:
                engine.stop("stopped", _why_it_stopped(turn), turn.by.refused)
            else:
                engine.step(turn.action, turn.by)
        except (AgentError, PluginError) as error:
            engine.stop("errored", *_why_it_errored(error, turn))
    return engine.episode


def dry_run(agent_name: str, scenario: Scenario, rules: Rules) -> Episode:
    """A whole episode by a built-in agent, in memory. Nothing is stored."""
    return dry_run_with(built_in_agent(agent_name, scenario), scenario, rules)


def dry_run_with(agent: Agent, scenario: Scenario, rules: Rules) -> Episode:
    engine = Engine(registry.environment(scenario.env), scenario, rules)
    session = Session(engine)
    while session.episode.is_open and (action := agent(engine.observation)) is not None:
        session.step(action)
    return session.stop()
