"""What verifiers saves: results.jsonl, with a rollout a row, and the later traces.jsonl."""

from pathlib import Path

from envcore.core.data import Json, object_or_empty
from envcore.core.errors import InvalidInputError, TooLargeError
from envcore.core.rewards.given import number
from envcore.formats.inputs.json_limits import parse_item
from envcore.formats.inputs.json_records import Wrapper
from envcore.formats.inputs.sources import MAX_DOCUMENT_BYTES, source_at
from envcore.formats.logs.common import rollouts
from envcore.formats.logs.common.fields import (
    decoded,
    error_in,
    first_in,
    moment,
    object_in,
    objects_in,
    others_in,
    usage_of,
)
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording

WRAPPERS = (Wrapper(("traces",), beside="task"), Wrapper(("outputs",), beside="metadata"))

_READ = ("prompt", "completion", "reward", "example_id", "id", "error", "tool_defs", "metrics")
_NO_REWARDS = (*_READ, "answer", "task", "generation_ms", "scoring_ms", "total_ms", "advantage")
_OF_A_TRACE = ("nodes", "calls", "rewards", "tools", "errors", "task", "agent")


def with_descriptions(paths: list[Path]) -> list[Path]:
    """A results.jsonl names no model. The metadata.json beside it does."""
    beside = (path.with_name("metadata.json") for path in paths if path.name == "results.jsonl")
    return list(dict.fromkeys([*paths, *filter(_describes_a_run, beside)]))


def _describes_a_run(path: Path) -> bool:
    try:
        source_at(path).require_at_most(MAX_DOCUMENT_BYTES)
        return is_description(object_or_empty(parse_item(path.read_text("utf-8-sig", "replace"))))
    except TooLargeError as error:
        raise TooLargeError(f"{path}: {error} Move it away from results.jsonl.") from None
    except (OSError, InvalidInputError):
        return False


def is_rollout(fields: Json) -> bool:
    return fields.keys() >= {"prompt", "completion"}


def is_trace(fields: Json) -> bool:
    return fields.keys() >= {"nodes", "task"}


def is_description(fields: Json) -> bool:
    return fields.keys() >= {"model", "num_examples", "rollouts_per_example"}


def read_rollout(fields: Json, header: Json) -> Recording:
    about, info = (
        object_in(header, "metadata") or header,
        object_or_empty(decoded(fields.get("info"))),
    )
    measures = rollouts.figures_in(object_in(fields, "metrics") or fields, _NO_REWARDS)
    recording = Recording(
        "verifiers" if "reward" in fields else "prompts and completions",
        player=about.get("model") or fields.get("model"),
        task=first_in(fields, "example_id", "id", "task_id"),
        benchmark=first_in(about, "env_id", "env"),
        tools=decoded(fields.get("tool_defs") or info.get("oai_tools") or about.get("tools")),
        reward=number(fields.get("reward")),
        measures=measures,
        usage=usage_of(object_in(fields, "token_usage")),
        facts=others_in(fields, _READ) | {"info": others_in(info, ("oai_tools",))} | measures,
        error=error_in(fields.get("error")),
    )
    recording.facts["sampling"] = others_in(object_in(about, "sampling_args"))
    rollouts.converse(recording, fields)
    return recording


def read_trace(fields: Json, header: Json) -> Recording:
    task, calls = object_in(fields, "task", "data"), objects_in(fields, "calls")
    parts = [
        {"name": name, "value": score * weight, "reason": f"{score:g} at a weight of {weight:g}."}
        for name, given in object_in(fields, "rewards").items()
        for part in [given if isinstance(given, dict) else {"score": given}]
        if (score := number(part.get("score"))) is not None
        if (weight := number(part.get("weight", 1))) is not None
    ]
    errors = objects_in(fields, "errors") or objects_in(header, "errors")
    model = object_in(fields, "agent", "config").get("model") or (calls and calls[0].get("model"))
    recording = Recording(
        "verifiers",
        player=model,
        task=first_in(task, "id", "idx", "name"),
        benchmark=object_in(header, "env").get("id") or object_in(fields, "task").get("type"),
        tools=fields.get("tools"),
        reward=number(sum(number(part["value"]) or 0.0 for part in parts)) if parts else None,
        components=parts,
        metadata={"training_step": object_in(header, "run", "work").get("step")},
        facts=others_in(fields, _OF_A_TRACE)
        | {"task": others_in(task, ("prompt", "system_prompt"))},
        error=error_in(errors[-1]) if errors else None,
    )
    nodes, talk = objects_in(fields, "nodes"), Conversation(recording)
    by_node = {number(call.get("node")): call for call in calls}
    branch = _last_branch(nodes)
    for position in branch:
        node, call = nodes[position], by_node.get(position, {})
        said = others_in(object_in(node, "message"), ("provider_state",))
        said |= {"usage": call.get("usage"), "finish_reason": call.get("finish_reason")}
        for turn in talk.add(said, is_prompt=node.get("sampled") is False):
            turn.at = moment(node.get("timestamp"))
    if aside := [nodes[n].get("message") for n in sorted(set(range(len(nodes))) - set(branch))]:
        recording.facts["messages_on_other_branches"] = aside
        recording.warn(
            "Of a trace that branches, the last branch gives the steps. The rest is kept."
        )
    return recording


def _last_branch(nodes: list[Json]) -> list[int]:
    branch = [len(nodes) - 1] if nodes else []
    while (
        branch
        and type(parent := nodes[branch[-1]].get("parent")) is int
        and 0 <= parent < branch[-1]
    ):
        branch.append(parent)
    return branch[::-1]
