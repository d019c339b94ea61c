"""How long training rows are, since trainers cut what is too long without a word."""

import json
import math
import re
from dataclasses import dataclass, field
from statistics import median_low

from envcore.core.data import Json

TRL_MAX_LENGTH, TRL_MAX_COMPLETION_LENGTH = 1024, 512

# About what a tokenizer with a small vocabulary makes one token of.
_TOKEN = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,2}|[!-/:-@\[-`{-~]{1,2}|[^ ]")
_FOR_A_MESSAGE = 8
_MARGIN, _ROUNDED_TO = 1.1, 64


def estimated_tokens(text: str) -> int:
    """Beyond ASCII, such a tokenizer may need a token for every byte."""
    return len(_TOKEN.findall(text)) + len(text.encode()) - len(text)


@dataclass
class RowLengths:
    rows: list[int] = field(default_factory=list)
    longest_rollout: int = 0
    """All that follows the first prompt, in a row that holds a whole episode."""

    def add(self, said: list[Json], tools: list[Json], *, is_whole: bool) -> None:
        sizes = [_FOR_A_MESSAGE + estimated_tokens(_text_of(message)) for message in said]
        self.rows.append(sum(sizes) + (estimated_tokens(json.dumps(tools)) if tools else 0))
        if is_whole:
            first_reply = [message["role"] for message in said].index("assistant")
            self.longest_rollout = max(self.longest_rollout, sum(sizes[first_reply:]))

    @property
    def max_length(self) -> int:
        return _with_room(max(self.rows))

    def in_words(self) -> list[str]:
        if not self.rows:
            return []
        lines = [
            f"Row lengths in tokens, estimated: median {median_low(self.rows):,}, longest "
            f"{max(self.rows):,}. They need max_length={self.max_length}."
        ]
        if cut := sum(size > TRL_MAX_LENGTH for size in self.rows):
            lines.append(
                f"TRL's default of {TRL_MAX_LENGTH:,} would cut the end, where the answer is, off "
                f"{cut:,} of them."
            )
        if (needed := _with_room(self.longest_rollout)) > TRL_MAX_COMPLETION_LENGTH:
            lines.append(
                f"In GRPO, rollouts like these need max_completion_length={needed}; TRL's default "
                f"is {TRL_MAX_COMPLETION_LENGTH}."
            )
        return lines


def _text_of(message: Json) -> str:
    calls = message.get("tool_calls")
    return str(message["content"]) + (json.dumps(calls, ensure_ascii=False) if calls else "")


def _with_room(tokens: int) -> int:
    return math.ceil(tokens * _MARGIN / _ROUNDED_TO) * _ROUNDED_TO
