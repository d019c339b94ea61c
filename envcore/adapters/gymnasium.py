"""Any environment as a Gymnasium one. It needs the `gymnasium` extra."""

import json
from typing import Any

from envcore.core.data import Json, parse_json
from envcore.core.errors import InvalidInputError, needs_extra
from envcore.evaluation.agents.player import MAX_REFUSALS
from envcore.runtime.python_api import make
from envcore.runtime.reply import Reply

try:
    import gymnasium

    from envcore.adapters.json_text_space import JsonText
except ModuleNotFoundError:
    raise ModuleNotFoundError(needs_extra("GymEnv", "gymnasium"), name="gymnasium") from None

__all__ = ["GymEnv"]

_LONGEST_ACTION, _LONGEST_OBSERVATION = 2**16, 2**22


class GymEnv(gymnasium.Env[str, str]):
    """Observations and actions are JSON as ASCII text. Keywords are the options of every reset.

    A malformed action pays 0 and returns the same observation with the reason under `refused`.
    Three in a row truncate the episode, as does the step limit.
    """

    def __init__(
        self, name: str, *, store: bool = False, render_mode: None = None, **options: Any
    ) -> None:
        """With `store`, episodes are also recorded to PLAYTHROUGH_DB."""
        if render_mode is not None:
            raise InvalidInputError(
                "render_mode can only be None. With store=True, watch in Replay."
            )
        self.action_space = JsonText(_LONGEST_ACTION)
        self.observation_space = JsonText(_LONGEST_OBSERVATION)
        self._env, self._options = make(name, store=store), options
        self._observation: Json = {}
        self._refusals = 0

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[str, Json]:
        """Start an episode. `options` are reset options for this episode alone."""
        super().reset(seed=seed)
        drawn = int(self.np_random.integers(2**31)) if seed is None else seed
        reply = self._env.reset(**{"seed": drawn, **self._options, **(options or {})})
        self._observation, self._refusals = reply.observation, 0
        return json.dumps(reply.observation), reply.info

    def step(self, action: str | Json) -> tuple[str, float, bool, bool, Json]:
        """Take a step, given as JSON text or as a dictionary."""
        try:
            reply = self._env.step(parse_json(action) if isinstance(action, str) else action)
        except InvalidInputError as error:
            return self._refuse(str(error))
        self._observation, self._refusals = reply.observation, 0
        return _as_tuple(reply, truncated=reply.info.get("truncated", False))

    def _refuse(self, reason: str) -> tuple[str, float, bool, bool, Json]:
        self._refusals += 1
        if self._refusals == MAX_REFUSALS:
            return _as_tuple(self._env.stop(), truncated=True)
        return json.dumps({**self._observation, "refused": reason}), 0.0, False, False, {}


def _as_tuple(reply: Reply, *, truncated: bool) -> tuple[str, float, bool, bool, Json]:
    terminated = reply.done and not truncated
    return json.dumps(reply.observation), reply.reward or 0.0, terminated, truncated, reply.info
