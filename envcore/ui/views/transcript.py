"""A recorded conversation as a conversation, with tool calls and their results folded."""

from collections.abc import Callable, Sequence

from markupsafe import Markup

from envcore.core import conversation
from envcore.core.data import Json, text_or_json
from envcore.core.episode import Episode, Step
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, tag
from envcore.ui.views.readable import attachments, folded, value

Beside = Callable[[Step], Content]
"""What stands beside a step's number."""

_SUMMARY_LENGTH = 140


def transcript(episode: Episode, steps: Sequence[Step], beside: Beside | None = None) -> Content:
    """Of some steps in a row, from what was said just before the first."""
    start, end = (steps[0].index, steps[-1].index + 1) if steps else (0, 0)
    return (
        _left_out(start, "earlier"),
        _heard(episode.observation_after(start)),
        [(_step(step, beside), _heard(step.observation)) for step in steps],
        _left_out(len(episode.steps) - end, "later"),
    )


def call_in_a_line(action: Json) -> Markup:
    arguments = action.get("arguments")
    if isinstance(arguments, dict):
        arguments = ", ".join(f"{name}={text_or_json(part)}" for name, part in arguments.items())
    brief = words.in_one_line(str(arguments), _SUMMARY_LENGTH)
    return tag("span", tag("code", str(action.get("tool_name"))), " ", tag("span.quiet", brief))


def _step(step: Step, beside: Beside | None) -> Markup:
    told, number = step.metadata or {}, str(step.index + 1)
    marks = [chip("refusal", "warn")] * bool(told.get("refusal"))
    marks += [chip("error", "bad")] * step.found("error")
    head = tag("div.row", tag("span.label", f"Step {number}"), marks, beside and beside(step))
    said = conversation.said_with(step)
    if conversation.is_reply(step.action):
        did = value(step.action["text"]) if step.action["text"] else tag("span.quiet", "No reply.")
        did = did, folded("Result", step.observation.get("result"))
    else:
        did = value(said) if said else None, _call(step)
    content = folded("Reasoning", conversation.thoughts_of(step)), did, attachments(told)
    return tag("div.speech.by-agent", head, content, **{"data-step": number})


def _call(step: Step) -> Markup:
    seen = step.observation
    result = value(seen["result"]) if "result" in seen else tag("div.quiet", "Not recorded.")
    return tag(
        "details.fold.call",
        tag("summary.clipped", call_in_a_line(step.action)),
        (tag("div.label", "Arguments"), value(step.action.get("arguments"))),
        (tag("div.label", "Result"), result, attachments(seen)),
    )


def _heard(observation: Json) -> Content:
    return [_message(said) for said in conversation.messages_in(observation)]


def _message(said: Json) -> Markup:
    role = tag("span.label", said["role"] + ", unseen by the agent" * bool(said.get("unseen")))
    content = value(said["text"]), attachments(said), folded("More", said.get("more"))
    if said["role"] in ("user", "assistant"):
        return tag(
            f"div.speech.{'by-user' if said['role'] == 'user' else 'by-agent'}", role, content
        )
    opening = words.in_one_line(said["text"][:1000], _SUMMARY_LENGTH)
    return tag("details.fold.by-others", tag("summary.clipped", role, " ", opening), content)


def _left_out(count: int, which: str) -> Content:
    return (
        tag("div.quiet", f"{words.counted(count, f'{which} step')} not shown.") if count else None
    )
