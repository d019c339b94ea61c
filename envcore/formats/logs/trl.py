"""The tables of completions that TRL's trainers log, one file for each training step."""

import re

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.given import number
from envcore.formats.logs.common import rollouts
from envcore.formats.logs.common.fields import others_in
from envcore.formats.logs.common.recording import NO_NUMBER, Recording

FILE_NAME = re.compile(r"completions_\d+")

_READ = ("step", "prompt", "completion", "reward")
# A spreadsheet's first column may be pandas's unnamed index.
_NO_REWARDS = (*_READ, "advantage", "answer", "solution", "column 1")


def is_completion(fields: Json) -> bool:
    has_mark = "step" in fields or ("advantage" in fields and "example_id" not in fields)
    return has_mark and fields.keys() >= {"prompt", "completion"}


def read_completion(fields: Json, header: Json) -> Recording:
    if not (fields["prompt"] or fields["completion"]):
        raise InvalidInputError("The row has neither a prompt nor a completion.")
    figures = rollouts.figures_in(fields, _NO_REWARDS)
    step = number(fields.get("step"))
    recording = Recording(
        "TRL",
        reward=number(fields.get("reward")),
        measures=figures,
        metadata={"training_step": None if step is None else int(step)},
        facts=others_in(fields, _READ),
    )
    if recording.reward is None and figures:
        recording.reward, recording.components, recording.measures = (
            sum(figures.values()),
            figures,
            {},
        )
        if len(figures) > 1:
            reason = "TRL logs no total and no weights, so the reward is the sum of these columns."
            recording.warn(reason, ", ".join(figures))
    if "reward" not in fields:
        for name, cell in others_in(fields, (*_NO_REWARDS, *figures)).items():
            if isinstance(cell, str):
                recording.warn(NO_NUMBER, name)
    rollouts.converse(recording, fields)
    return recording
