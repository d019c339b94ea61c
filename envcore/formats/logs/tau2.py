"""The results of tau2-bench. A simulation is an episode."""

from envcore.core.contract.recorded import LEFT_UNSAID, MISSED_ACTION
from envcore.core.data import Json, object_or_empty
from envcore.core.rewards.given import number
from envcore.formats.inputs.json_records import Wrapper
from envcore.formats.logs.common.fields import (
    first_in,
    moment,
    object_in,
    objects_in,
    others_in,
    written,
)
from envcore.formats.logs.common.messages import Conversation
from envcore.formats.logs.common.recording import Recording

WRAPPER = Wrapper(("simulations",))

# The benchmark's own tolerance, in its pass^k.
_NEARLY_ONE = 1 - 1e-6
_READ = ("messages", "reward_info", "task_id", "trial", "start_time", "end_time", "timestamp")
_OF_A_MESSAGE = ("role", "id", "content", "tool_calls", "usage", "timestamp", "error")
_ENDINGS = ("user_stop", "agent_stop")
_MISNAMED = "Its checks are those of another task than its id names. It keeps that id."


def is_simulation(fields: Json) -> bool:
    return "reward_info" in fields and "task_id" in fields


def is_description(fields: Json) -> bool:
    """Of a run that keeps each simulation in a file of its own."""
    return "agent_info" in object_in(fields, "info") and "tasks" in fields


def read_simulation(fields: Json, header: Json) -> Recording:
    info, rewarded = object_in(header, "info"), object_in(fields, "reward_info")
    agent, environment = object_in(info, "agent_info"), object_in(info, "environment_info")
    task = _task_of(fields, objects_in(header, "tasks"))
    reward, ending = number(rewarded.get("reward")), fields.get("termination_reason")
    recording = Recording(
        "tau2-bench",
        player=first_in(agent, "llm", "implementation"),
        task=fields["task_id"],
        benchmark=environment.get("domain_name"),
        tools=list(object_in(environment, "tool_defs").values()),
        reward=reward,
        components=_components(reward, object_in(rewarded, "reward_breakdown")),
        success=None if reward is None else reward >= _NEARLY_ONE,
        checks=_checks(rewarded),
        metadata={"trial": fields.get("trial")},
        facts={
            **others_in(task, ("id", "evaluation_criteria", "initial_state")),
            **others_in(fields, _READ),
            "counts_towards_the_reward": rewarded.get("reward_basis"),
            "notes_on_the_reward": others_in(object_in(rewarded, "info")),
            "agent_settings": agent.get("llm_args"),
            "user_played_by": object_in(info, "user_info").get("llm"),
        },
        at=moment(fields.get("start_time")),
        error=None if ending in (None, *_ENDINGS) else f"It ended with {written(ending)}.",
    )
    if task.get("id", fields["task_id"]) != fields["task_id"]:
        recording.real_task = task["id"]
        recording.warn(_MISNAMED, f"task {fields['task_id']} has those of {task['id']}")
    if policy := environment.get("policy") or recording.facts.pop("policy", None):
        recording.hear("system", written(policy))
    _converse(recording, objects_in(fields, "messages"))
    if fields.get("ticks"):
        recording.warn("The ticks of a voice simulation are kept as they came, and are not steps.")
    for check in recording.checks:
        if (kind := check.pop("kind", None)) and check["passed"] is False and recording.turns:
            recording.turns[-1].findings.append({"kind": kind, "reason": check["name"]})
    return recording


def _task_of(simulation: Json, tasks: list[Json]) -> Json:
    """The one that it names, unless its checks are those of just one other, as happens."""
    rewarded = object_in(simulation, "reward_info")
    actions = [
        object_in(c, "action").get("action_id") for c in objects_in(rewarded, "action_checks")
    ]
    claims = [check.get("nl_assertion") for check in objects_in(rewarded, "nl_assertions")]

    def has_its_checks(task: Json) -> bool:
        wanted = object_in(task, "evaluation_criteria")
        expected = [action.get("action_id") for action in objects_in(wanted, "actions")]
        return actions in ([], expected) and claims in ([], wanted.get("nl_assertions"))

    named = next((task for task in tasks if task.get("id") == simulation["task_id"]), {})
    others = [] if has_its_checks(named) else list(filter(has_its_checks, tasks))
    return others[0] if len(others) == 1 else named


def _converse(recording: Recording, messages: list[Json]) -> None:
    talk = Conversation(recording)
    for said in (one for m in messages for one in objects_in(m, "tool_messages") or [m]):
        if said.get("requestor") == "user":
            recording.hear("user's tool", written(said.get("content")), unseen=True)
        elif said.get("role") == "user":
            if said.get("content") or not said.get("tool_calls"):
                talk.add({"role": "user", "content": said.get("content")})
            # In some domains the user has tools too, of which the agent sees nothing.
            for call in objects_in(said, "tool_calls"):
                text = f"{written(call.get('name'))}({written(call.get('arguments'))})"
                recording.hear("user's call", text, unseen=True)
        else:
            talk.add(_with_its_reasoning(said))


def _with_its_reasoning(said: Json) -> Json:
    """The provider's raw reply repeats the message, but for the reasoning and why it stopped."""
    raw = object_in(said, "raw_data")
    choices = raw.get("choices")
    raw = object_or_empty(choices[0]) if isinstance(choices, list) and choices else raw
    reply = object_in(raw, "message") or raw
    return {
        **{name: reply.get(name) for name in ("reasoning_content", "thinking_blocks")},
        **{name: said.get(name) for name in _OF_A_MESSAGE},
        "tool_call_id": said.get("id"),
        "cost": said.get("cost") or None,
        "finish_reason": first_in(raw, "finish_reason", "stop_reason"),
    }


def _components(reward: float | None, breakdown: Json) -> list[Json]:
    """Its reward is the product of the parts, and components add up."""
    given = {name: value for name in breakdown if (value := number(breakdown[name])) is not None}
    parts = [
        {"name": name, "value": value / len(given), "reason": f"{value:g}, as one of {len(given)}."}
        for name, value in given.items()
    ]
    if (
        given
        and reward is not None
        and abs(rest := reward - sum(given.values()) / len(given)) > 1e-6
    ):
        reason = "The parts are multiplied, so one that fails takes all."
        parts.append({"name": "not all parts passed", "value": rest, "reason": reason})
    return parts


def _checks(rewarded: Json) -> list[Json]:
    def check(name: str, passed: object, explanation: object = None, kind: str = "") -> Json:
        met = passed if isinstance(passed, bool) else None
        return {"name": name, "passed": met, "explanation": written(explanation), "kind": kind}

    database = object_in(rewarded, "db_check")
    return [
        *[check("The database ends as it should", database.get("db_match"))] * bool(database),
        *(
            check(
                f"Calls {written(a.get('name'))}",
                c.get("action_match"),
                a.get("arguments"),
                MISSED_ACTION,
            )
            for c in objects_in(rewarded, "action_checks")
            for a in [object_in(c, "action")]
        ),
        *(
            check(written(a.get("func_name")), c.get("met"), a.get("arguments"))
            for c in objects_in(rewarded, "env_assertions")
            for a in [object_in(c, "env_assertion")]
        ),
        *(
            check(
                f"Says {written(c.get('info'))}", c.get("met"), c.get("justification"), LEFT_UNSAID
            )
            for c in objects_in(rewarded, "communicate_checks")
        ),
        *(
            check(written(c.get("nl_assertion")), c.get("met"), c.get("justification"))
            for c in objects_in(rewarded, "nl_assertions")
        ),
    ]
