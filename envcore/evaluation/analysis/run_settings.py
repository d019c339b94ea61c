"""How a run was set up, in words, so that two can be laid side by side."""

from contextlib import suppress
from dataclasses import dataclass

from envcore import registry
from envcore.core.data import Json, text_or_json, validated
from envcore.core.errors import NotFoundError
from envcore.core.model_calls import messages_of
from envcore.evaluation.runs.batch import Plan
from envcore.store.episodes.runs import Outline
from envcore.store.store import Store

_NAMED_OPTIONS = ("split", "collection", "rules")
_APIS = {"chat": "chat completions", "responses": "Responses", "auto": "as the endpoint asks"}
_EPISODES_TRIED = 5


@dataclass(frozen=True)
class RunSettings:
    facts: dict[str, str]
    """Only what is set."""
    system_prompt: str | None = None
    """As it was sent in the run's first episode."""


def settings_of(store: Store, run: Outline) -> RunSettings:
    task = None if run.task_id is None else registry.reader(run.env).task_name(run.task_id)
    facts: Json = {"Agent": run.agent, "Task": task, "Split": run.split}
    facts |= {"Collection": run.collection, "Rules": run.rules}
    prompt = None
    with suppress(NotFoundError):
        plan = validated(Plan, store.runs.plan(run.id))
        facts |= {"Task": task or "all", "Split": run.split or "train", **_planned(plan)}
        prompt = _first_system_prompt(store, run.id) if plan.model else None
    given = {name: text_or_json(value) for name, value in facts.items() if value is not None}
    return RunSettings(given, prompt)


def differences(
    first: RunSettings, second: RunSettings
) -> dict[str, tuple[str | None, str | None]]:
    both = {
        name: (first.facts.get(name), second.facts.get(name)) for name in first.facts | second.facts
    }
    return {name: values for name, values in both.items() if values[0] != values[1]}


def _planned(plan: Plan) -> Json:
    facts: Json = {"Scenarios": plan.episodes, "First seed": plan.seed}
    facts |= {"Tries at each": plan.repeats, "Steps at most": plan.max_steps}
    others = {name: value for name, value in plan.options.items() if name not in _NAMED_OPTIONS}
    facts |= {f"Reset option {name}": value for name, value in others.items()}
    if model := plan.model:
        facts |= {"Endpoint": model.address, "API": _APIS[model.api], "Style": model.style}
        facts["Prompt"] = (
            "its own" if model.own_prompt else "the task's"
        ) + ", compact" * model.compact
        facts |= {f"Request option {name}": value for name, value in model.request_options.items()}
        facts["Changed on resuming"] = "; ".join(model.changes) or None
    return facts


def _first_system_prompt(store: Store, run_id: str) -> str | None:
    for found in store.runs.episodes(run_id, limit=_EPISODES_TRIED):
        for call in (
            c for attempt in store.episodes.get(found.id).attempts() for c in attempt.calls
        ):
            said = messages_of(call.request)
            return text_or_json(said[0].get("content")) if said else None
    return None
