"""Episodes as training data, in the conversational shapes that TRL reads."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from envcore import registry
from envcore.annotation.gold import gold_episode_ids
from envcore.annotation.unchecked import UNCHECKED
from envcore.core.contract.environment import Environment
from envcore.core.contract.reading import RECORDED, LogReader
from envcore.core.data import Json
from envcore.core.episode import LABELLING, Episode, Step
from envcore.core.prompting import Prompting
from envcore.core.tools import is_tool_call
from envcore.formats.training_lengths import RowLengths
from envcore.formats.training_messages import acting, has_attachments, messages
from envcore.runtime.visibility import visible
from envcore.store.store import Store

WHY_EMPTY = {
    "sft": "There are no SFT conversations. Each comes from an episode that was played to an end.",
    "dpo": "There are no DPO pairs. One arises when a person corrects an agent: in Play, press "
    "Suggest and then play something else, or in Replay or Label, mark a step as wrong and give "
    "the right action, which counts once it is gold.",
}
_NO_PROMPT = "Left out, since the log lacks the prompt or the replies"
_NO_TOOLS = "Rows that call tools which their log does not define"
_OWN_PROMPT = "Rows from other tools' logs, which keep the system prompt that they had"
_TOOLS_IGNORED = (
    "The chat templates of SmolLM2, Llama 3, Phi, Gemma 3 and some of Mistral's drop or refuse "
    "tool calls. For those, export in the text style."
)
_ATTACHED = "Rows whose images or other attachments are only named"
_UNCHECKED = "Pairs marked as unchecked, since the correction could not be run"


@dataclass
class TrainingExport:
    """Writes JSON Lines, and counts what it wrote and what it held back."""

    store: Store
    include_test: bool = False
    only_successful: bool = False
    prompting: Prompting = field(default_factory=Prompting)
    per_step: bool = False
    written: int = 0
    held_back_as_test: int = 0
    cautions: Counter[str] = field(default_factory=Counter)
    lengths: RowLengths = field(default_factory=RowLengths)

    def sft(self, episode_ids: Iterable[str]) -> Iterator[str]:
        """For each episode that was played to an end, a conversation or a row for each reply."""
        for env, episode in self._episodes(episode_ids, self._is_conversation):
            # A compact prompt forgets earlier steps, so no one conversation holds them all.
            is_in_steps = self.per_step or self.prompting.compact
            if is_in_steps and isinstance(env, Environment):
                yield from self._steps(env, episode)
                continue
            said = messages(env, episode, len(episode.steps), self.prompting)
            # What follows the last reply is left off: there is no answer to it to learn.
            while said and not _is_an_answer(said[-1]):
                said.pop()
            if all(message["role"] == "assistant" for message in said):
                self.cautions[_NO_PROMPT] += 1
            elif is_in_steps:
                yield from self._replies(env, episode, said)
            else:
                yield self._line(env, episode, {"messages": said, **dict(episode.result)}, said)

    def dpo(self, episode_ids: Iterable[str]) -> Iterator[str]:
        """A pair for each correction: what the person did, over what the agent proposed."""
        for env, episode in self._episodes(episode_ids, _corrections):
            for step, proposed in _corrections(env, episode):
                if not (prompt := messages(env, episode, step.index, self.prompting)):
                    self.cautions[_NO_PROMPT] += 1
                    continue
                chosen, rejected = (
                    acting(env, action, self.prompting.style) for action in (step.action, proposed)
                )
                self.cautions.update([_UNCHECKED] * step.found(UNCHECKED))
                pair = {
                    "prompt": prompt,
                    "chosen": [chosen],
                    "rejected": [rejected],
                    "step": step.index,
                    "proposed_by": step.by.proposed_by,
                    "corrected_by": episode.actor(step),
                    "correction": UNCHECKED if step.found(UNCHECKED) else "checked",
                }
                yield self._line(env, episode, pair, [*prompt, max(chosen, rejected, key=_size)])

    def has_rows(self, kind: str) -> bool:
        """Whether the whole store gives any of "sft" or "dpo". It counts nothing as written."""
        episode_ids = self.store.listings.for_training(
            assisted=kind == "dpo", successful=self.only_successful, include_test=self.include_test
        )
        return any(self.afresh().rows(kind, episode_ids))

    def rows(self, kind: str, episode_ids: Iterable[str]) -> Iterator[str]:
        return (self.dpo if kind == "dpo" else self.sft)(episode_ids)

    def afresh(self) -> "TrainingExport":
        """The same choices, with nothing counted yet."""
        return replace(
            self, written=0, held_back_as_test=0, cautions=Counter(), lengths=RowLengths()
        )

    def report(self) -> list[str]:
        """On the rows that have been written."""
        lines = [f"{caution}: {count:,}." for caution, count in self.cautions.items()]
        lines += self.lengths.in_words()
        if self.written and self.prompting.style == "tools":
            lines.append(_TOOLS_IGNORED)
        return lines

    def _steps(self, env: Environment, episode: Episode) -> Iterator[str]:
        for step in episode.steps:
            prompt = messages(env, episode, step.index, self.prompting)
            reply = acting(env, step.action, self.prompting.style)
            yield self._completion(env, episode, [*prompt, reply], step.index)

    def _replies(self, env: LogReader, episode: Episode, said: list[Json]) -> Iterator[str]:
        """In another tool's log one reply can hold several steps, so replies are counted."""
        ends = [count for count, message in enumerate(said, 1) if _is_an_answer(message)]
        for index, count in enumerate(ends):
            if count > 1:
                yield self._completion(env, episode, said[:count], index)

    def _completion(self, env: LogReader, episode: Episode, said: list[Json], step: int) -> str:
        row = {"prompt": said[:-1], "completion": said[-1:], "step": step, **dict(episode.result)}
        return self._line(env, episode, row, said)

    def _episodes(
        self, episode_ids: Iterable[str], has_rows: Callable[[LogReader, Episode], object]
    ) -> Iterator[tuple[LogReader, Episode]]:
        """One that was played as a label counts once it is settled as gold."""
        gold = gold_episode_ids(self.store)
        for episode_id in episode_ids:
            episode = visible(self.store.episodes.get(episode_id))
            env = registry.reader(episode.scenario.env)
            if not (isinstance(env, Environment) or env.name == RECORDED):
                self.cautions[f"Left out, since {env.name} is not installed"] += 1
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

    def _is_conversation(self, env: LogReader, episode: Episode) -> bool:
        """A gold correction vouches for its one step, and not for the episode around it."""
        was_played_out = bool(episode.steps) and episode.status in ("finished", "stopped")
        return was_played_out and (bool(episode.result.success) or not self.only_successful)

    def _line(self, env: LogReader, episode: Episode, row: Json, said: list[Json]) -> str:
        self.written += 1
        scenario = episode.scenario
        tools = self.prompting.tools(env, scenario.brief)
        self.lengths.add(said, tools, is_whole="messages" in row)
        if env.name == RECORDED:
            has_calls = any(is_tool_call(step.action) for step in episode.steps)
            lacks_tools = has_calls and not env.tools(scenario.brief)
            self.cautions.update([_OWN_PROMPT] * bool(self.prompting.own_prompt))
            self.cautions.update([_NO_TOOLS] * lacks_tools + [_ATTACHED] * has_attachments(episode))
        source = {"episode_id": episode.id, "env": env.name, "task_id": str(scenario.task_id)}
        offered = {"tools": tools} if self.prompting.style == "tools" else {}
        return json.dumps({**row, **offered, **source, "split": scenario.split}) + "\n"


def _size(message: Json) -> int:
    return len(json.dumps(message))


def _is_an_answer(message: Json) -> bool:
    return message["role"] == "assistant" and bool(message["content"] or "tool_calls" in message)


def _corrections(env: LogReader, episode: Episode) -> list[tuple[Step, Json]]:
    """Each with what was proposed. A fork's first steps are its parent's, and so are theirs."""
    comparable = partial(env.comparable, episode.scenario.brief)
    return [
        (step, proposed)
        for step in episode.steps[episode.header.fork_step or 0 :]
        if (proposed := step.by.proposed_action) and comparable(proposed) != comparable(step.action)
    ]
