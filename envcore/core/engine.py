"""Running actions on a scenario: the one place where a step is made and priced."""

from collections.abc import Callable

from envcore.core.contract.connection import Connection, DisconnectedError, Judged, Outcome, Servers
from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.episode import BY_PLAYER, Attribution, Episode, Header, Refusal, Status, Step
from envcore.core.errors import ConflictError
from envcore.core.rewards.pricing import prices_of
from envcore.core.rewards.rules import (
    FINISHED,
    STEP_LIMIT,
    Finding,
    Rules,
    sparse_balance,
    total,
)
from envcore.core.scenario import Scenario
from envcore.core.world import World

SNAPSHOT_EVERY = 100

Recorder = Callable[[Episode], None]
"""Told of the episode as it is about to be. If it raises, the change does not happen."""

_FINISHED = Finding(kind=FINISHED, reason="The episode reached its end.")


class Engine:
    """One episode in play."""

    def __init__(
        self, env: Environment, scenario: Scenario, rules: Rules, header: Header | None = None
    ) -> None:
        self.env, self._logic = env, env.logic(scenario.task_id)
        self.world = World(scenario.world)
        self._connection: Connection | None = None
        self.tags: tuple[str, ...] = ()
        """Those that the episode is to be stored with."""
        self.episode = Episode(
            header=header or Header(),
            engine_version=env.version,
            scenario=scenario,
            rules=rules,
            first_observation=self._logic.first_observation(scenario, self.world),
        )

    def begin(self, servers: Servers) -> None:
        """Set the episode up on its server, if it is played on one."""
        if connection := self.env.connection(self.episode, servers):
            self.episode, self._connection = connection.begin(self.episode), connection

    def carry_on(self, episode: Episode, servers: Servers) -> None:
        """Stand where a log ends without running it, for an episode on a real server."""
        self.episode, self.world = episode, World(episode.world_after(len(episode.steps)))
        self._connection = self.env.connection(episode, servers)

    def close(self, *, clears_away: bool) -> None:
        if self._connection:
            (self._connection.end if clears_away else self._connection.release)()

    @property
    def observation(self) -> Json:
        return self.episode.observation_after(len(self.episode.steps))

    def parse(self, action: object) -> Json:
        return self.env.checked(self.episode.scenario, action)

    def step(
        self, action: object, by: Attribution = BY_PLAYER, record: Recorder | None = None
    ) -> Step:
        require_open(self.episode)
        parsed, outcome = self.parse(action), None
        try:
            index, player = len(self.episode.steps), self._connection or self._logic
            outcome = player.step(self.episode.scenario, self.world, parsed, index)
            step = self._step_of(parsed, outcome, by, index)
            if outcome.judged:
                episode = _as_judged(self.env, self.episode, step, outcome.judged)
            else:
                episode = _with_priced(self.env, self.episode, step)
            if episode.refused_at_end:
                # Those of an errored episode that is played on now stand with their step.
                episode = episode.model_copy(update={"refused_at_end": ()})
            if record:
                record(episode)
        except DisconnectedError as error:
            self.stop("interrupted", str(error), record=record)
            raise
        except BaseException:
            self.world.rollback()
            if outcome and outcome.judged:
                # The server has taken a step that the log lacks, so the two cannot go on together.
                self.close(clears_away=True)
            raise
        self.world.commit()
        self._become(episode)
        return episode.steps[-1]

    def stop(
        self,
        status: Status = "stopped",
        reason: str | None = None,
        refused: tuple[Refusal, ...] = (),
        record: Recorder | None = None,
    ) -> None:
        require_open(self.episode)
        episode = ended(self.env, self.episode, status, reason)
        episode = episode.model_copy(update={"refused_at_end": refused})
        if record:
            record(episode)
        self._become(episode)

    def _become(self, episode: Episode) -> None:
        self.episode = episode
        if not episode.is_open:
            self.close(clears_away=True)

    def _step_of(self, action: Json, outcome: Outcome, by: Attribution, index: int) -> Step:
        episode, world, findings = self.episode, self.world, tuple(outcome.findings)
        if outcome.finished:
            findings += (_FINISHED,)
        elif index + 1 >= (limit := episode.scenario.step_limit):
            reason = f"The limit of {limit} steps was reached."
            findings += (Finding(kind=STEP_LIMIT, reason=reason, mistake=True),)
        return Step(
            index=index,
            action=action,
            observation=outcome.observation,
            findings=findings,
            digest=world.digest,
            changes=world.changes(),
            snapshot=world.snapshot() if (index + 1) % SNAPSHOT_EVERY == 0 else None,
            traffic=outcome.traffic,
            by=by,
            **_payment(episode, findings),
        )


def require_open(episode: Episode) -> None:
    if not episode.is_open:
        why = f"{episode.end_reason} " if episode.end_reason else ""
        raise ConflictError(
            f"This episode has ended ({episode.status}). {why}Reset to start another."
        )


def _payment(episode: Episode, findings: tuple[Finding, ...]) -> Json:
    return prices_of(episode.rules, episode.scenario.task_id).payment(findings)._asdict()


def _as_judged(env: Environment, episode: Episode, step: Step, judged: Judged) -> Episode:
    paid = {"components": judged.components, "reward": judged.reward}
    step = step.model_copy(update={**paid, "metadata": judged.metadata})
    longer = episode.followed_by(step)
    if not step.done:
        return longer
    return ended(env, longer.model_copy(update={"result": judged.result}), "finished")


def with_step(env: Environment, episode: Episode, step: Step) -> Episode:
    """The episode one step longer, with that step's findings priced under the episode's rules."""
    return _with_priced(env, episode, step.model_copy(update=_payment(episode, step.findings)))


def _with_priced(env: Environment, episode: Episode, step: Step) -> Episode:
    longer = episode.followed_by(step)
    if step.done:
        longer = ended(env, longer, "finished")
    if episode.rules.sparse:
        balance = sparse_balance(step.earned, longer.result.score, last=step.done)
        components = (*step.components, balance)
        step = step.model_copy(update={"components": components, "reward": total(components)})
        if not step.done:
            return episode.followed_by(step)
        longer = longer.model_copy(update={"steps": (*episode.steps, step)})
    return longer


def ended(env: Environment, episode: Episode, status: Status, reason: str | None = None) -> Episode:
    """An episode that broke off through no fault of its player's gets no score."""
    update: Json = {"status": status, "end_reason": reason}
    if status in ("finished", "stopped"):
        update["result"] = env.result_of(episode)
    return episode.model_copy(update=update)
