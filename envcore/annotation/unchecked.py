"""A correction that cannot be run: of a recording, or on a server that does not repeat itself."""

from envcore.core import conversation
from envcore.core.data import Json, plain
from envcore.core.episode import LABELLING, Episode, Header, Score, Step
from envcore.core.rerun import inherited_steps
from envcore.core.rewards.rules import Finding

UNCHECKED = "unchecked"
"""The kind of such a step's finding."""
ONE_STEP = "It was forked to correct one step."
_OF_THE_WHOLE = ("checks", "facts")


def step(index: int, action: Json, why: str) -> Step:
    findings = [Finding(kind=UNCHECKED, reason=f"It could not be run. {why}")]
    if conversation.is_reply(action) and not action["text"].strip():
        findings.append(Finding(kind="error", reason="The reply is empty.", mistake=True))
    return Step(
        index=index,
        action=plain(action),
        observation={},
        findings=tuple(findings),
        components=(),
        reward=None,
        done=False,
        digest="",
        changes={},
    )


def fork(source: Episode, last: Step, player: str) -> Episode:
    """The source up to that step, as a recording. What was said of its ending is left out."""
    header = Header(
        player=player,
        channel=LABELLING,
        origin="foreign",
        parent_id=source.id,
        fork_step=last.index,
    )
    brief = {
        name: part for name, part in source.scenario.brief.items() if name not in _OF_THE_WHOLE
    }
    changes = {
        "header": header,
        "scenario": source.scenario.model_copy(update={"brief": brief}),
        "steps": (*inherited_steps(source, last.index), last),
        "status": "interrupted",
        "end_reason": ONE_STEP,
        "refused_at_end": (),
        "result": Score(),
    }
    return source.model_copy(update=changes)
