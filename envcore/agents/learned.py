"""The player of a learned policy."""

from collections.abc import Sequence
from pathlib import Path

from envcore.agents.player import AgentError, Player, Proposal
from envcore.core.data import parse_json, validated
from envcore.core.episode import Episode, Refusal
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.learning.policy import Policy
from envcore.store.store import Store

LEARNED = "learned"
PLAYS = "email"


class LearnedPlayer(Player):
    def __init__(self, name: str, policy: Policy) -> None:
        self.name, self._policy = name, policy

    def propose(self, episode: Episode, refused: Sequence[Refusal]) -> Proposal:
        if episode.scenario.env != PLAYS:
            raise AgentError(f"{self.name} plays only {PLAYS}.")
        return Proposal(self._policy.act(episode.observation_after(len(episode.steps))))


def stored_policy(store: Store) -> Policy:
    if (body := store.policies.latest()) is None:
        raise NotFoundError("No policy has been learned yet. Run: playthrough train")
    return validated(Policy, body)


def policy_in(path: Path) -> Policy:
    try:
        return validated(Policy, parse_json(path.read_bytes()))
    except InvalidInputError as error:
        raise InvalidInputError(f"{path} is not a policy from playthrough train. {error}") from None
