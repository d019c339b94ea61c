"""A chat model as a player."""

from collections.abc import Sequence

from envcore import registry
from envcore.core.episode import Episode, Refusal
from envcore.evaluation.agents.llm.conversation import SHORTENINGS, conversation
from envcore.evaluation.agents.llm.model import Attempt, ContextFullError, Model
from envcore.evaluation.agents.llm.proposals import proposals_in
from envcore.evaluation.agents.player import Player, Proposal

_LACKING = {"tools": "The reply has no tool call.", "text": "The reply has no JSON object."}


class ModelPlayer(Player):
    def __init__(self, model: Model) -> None:
        self.name, self._model = str(model.name), model
        self._shortening = 0
        self._in_hand: list[Proposal] = []
        self._in_hand_for = 0

    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        """Several calls in one reply are played in order, as long as nobody steps in."""
        count = len(episode.steps)
        undisturbed = (
            count == self._in_hand_for and count and episode.steps[-1].by.actor == self.name
        )
        if refused or not (undisturbed and self._in_hand):
            self._in_hand = self._ask(episode, refused)
        self._in_hand_for = count + 1
        return self._in_hand.pop(0)

    def has_more_in_hand(self) -> bool:
        return bool(self._in_hand)

    def _ask(self, episode: Episode, refused: Sequence[Refusal]) -> list[Proposal]:
        env, brief = registry.environment(episode.scenario.env), episode.scenario.brief
        settings = self._model.settings
        logged = (one for index in range(len(episode.steps)) for one in episode.attempts_at(index))
        attempt = Attempt([call for one in (*logged, *refused) for call in one.calls])
        while True:
            try:
                said = conversation(env, episode, refused, self.name, settings, self._shortening)
                reply = self._model.answer(attempt, said, settings.tools(env, brief))
            except ContextFullError:
                if self._shortening == len(SHORTENINGS) - 1:
                    raise
                self._shortening += 1
            else:
                names = [tool["name"] for tool in env.tools(brief)]
                return proposals_in(reply, attempt.spent(), names, _LACKING[settings.style])
