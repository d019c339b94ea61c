"""Episodes as training data, in the conversational shapes that TRL reads."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from envcore import registry
from envcore.annotation.gold import gold_episode_ids
from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.episode import LABELLING, Episode, Step
from envcore.core.tools import function_tools
from envcore.runtime.visibility import visible
from envcore.store.store import Store

WHY_EMPTY = {
    "sft": "There are no SFT conversations. Each comes from an episode that was played to an end "
    "here, not from another tool's log.",
    "dpo": "There are no DPO pairs. One arises when a person corrects an agent: in Play, press "
    "Suggest and then play something else, or in Label, mark a step as wrong and give the right "
    "action, which counts once it is gold.",
}


@dataclass
class TrainingExport:
    """Writes JSON Lines, and counts what it wrote and what it held back."""

    store: Store
    include_test: bool = False
    only_successful: bool = False
    written: int = 0
    held_back_as_test: int = 0

    def sft(self, episode_ids: Iterable[str]) -> Iterator[str]:
        """A conversation for each episode that was played to an end."""
        for env, episode in self._episodes(episode_ids, self._is_conversation):
            # The last result is left off: there is no reply to it to learn.
            messages = _messages(env, episode, len(episode.steps))[:-1]
            yield self._line(env, episode, {"messages": messages, **dict(episode.result)})

    def dpo(self, episode_ids: Iterable[str]) -> Iterator[str]:
        """A pair for each correction: what the person did, over what the agent proposed."""
        for env, episode in self._episodes(episode_ids, _corrections):
            for step, proposed in _corrections(env, episode):
                pair = {
                    "prompt": _messages(env, episode, step.index),
                    "chosen": [_calling(env, step.action)],
                    "rejected": [_calling(env, proposed)],
                    "step": step.index,
                    "proposed_by": step.by.proposed_by,
                    "corrected_by": episode.actor(step),
                }
                yield self._line(env, episode, pair)

    def has_rows(self, kind: str) -> bool:
        """Whether the whole store gives any of "sft" or "dpo". It counts nothing as written."""
        episode_ids = self.store.listings.for_training(
            assisted=kind == "dpo", successful=self.only_successful, include_test=self.include_test
        )
        trial = replace(self)
        return any((trial.dpo if kind == "dpo" else trial.sft)(episode_ids))

    def _episodes(
        self, episode_ids: Iterable[str], has_rows: Callable[[Environment, Episode], object]
    ) -> Iterator[tuple[Environment, Episode]]:
        """Not foreign logs. One that was played as a label counts once it is settled as gold."""
        gold = gold_episode_ids(self.store)
        for episode_id in episode_ids:
            episode = visible(self.store.episodes.get(episode_id))
            if not isinstance(env := registry.reader(episode.scenario.env), Environment):
                continue
            if episode.header.channel == LABELLING and episode.id not in gold:
                continue
            is_wanted = episode.result.success or episode.id in gold or not self.only_successful
            if not (is_wanted and has_rows(env, episode)):
                continue
            if episode.scenario.split == "test" and not self.include_test:
                self.held_back_as_test += 1
            else:
                yield env, episode

    def _is_conversation(self, env: Environment, episode: Episode) -> bool:
        """A gold correction vouches for its one step, and not for the episode around it."""
        was_played_out = bool(episode.steps) and episode.status in ("finished", "stopped")
        return was_played_out and (bool(episode.result.success) or not self.only_successful)

    def _line(self, env: Environment, episode: Episode, row: Json) -> str:
        self.written += 1
        scenario = episode.scenario
        tools = function_tools(env.tools(scenario.brief))
        source = {"episode_id": episode.id, "env": env.name, "task_id": str(scenario.task_id)}
        return json.dumps({**row, "tools": tools, **source, "split": scenario.split}) + "\n"


def _corrections(env: Environment, episode: Episode) -> list[tuple[Step, Json]]:
    """Each with what was proposed. A fork's first steps are its parent's, and so are theirs."""
    comparable = partial(env.comparable, episode.scenario.brief)
    return [
        (step, proposed)
        for step in episode.steps[episode.header.fork_step or 0 :]
        if (proposed := step.by.proposed_action) and comparable(proposed) != comparable(step.action)
    ]


def _messages(env: Environment, episode: Episode, count: int) -> list[Json]:
    """The conversation up to the result of step `count`."""
    messages = [
        {"role": "system", "content": env.instructions(episode.scenario.brief)},
        {"role": "user", "content": json.dumps(episode.first_observation, ensure_ascii=False)},
    ]
    for step in episode.steps[:count]:
        result = json.dumps(step.observation, ensure_ascii=False)
        name = env.as_tool_call(step.action)[0]
        messages += [_calling(env, step.action), {"role": "tool", "name": name, "content": result}]
    return messages


def _calling(env: Environment, action: Json) -> Json:
    name, arguments = env.as_tool_call(action)
    call = {"type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}
